#pragma once

#include "evidence/archive/case_audit.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/studies/ranking/ranking.hpp"

namespace assay {

struct SuiteAudit : DocumentAudit {
  std::optional<Suite> suite;     // as stored; absent if it breaks the schema
  std::optional<ReachLog> reach;  // once the suite is recomputed, if it has a log that is its own
  // Once the suite is recomputed, if it is the run of a ranking. As stored, also if the findings refute it.
  std::optional<Ranking> ranking;

  // Where the record of one of its rows should be.
  std::string record_path(const SuiteCase& row) const;
  std::string reach_path() const;
  std::string ranking_path() const;

  // Whether it names shards, a reach.json, or cases that have no record. If not, everything in it follows
  // from the records.
  bool adds_to_records() const;
};

// Reads the suite and checks it against the schema.
SuiteAudit read_suite(const FileTree& files, const std::string& path);

using CasesByPath = std::map<std::string, const CaseAudit*>;

// Derives the suite again from the records and the reach.json that it names, and checks that it leaves out
// none of its run. The same for the ranking.json of a ranking's run.
void recompute_suite(const FileTree& files, SuiteAudit& audit, const CasesByPath& cases);

}  // namespace assay
