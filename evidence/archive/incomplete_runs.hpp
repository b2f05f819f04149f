#pragma once

// A run writes its suite.json when it opens, and again when it ends. So its records prove nothing about the
// run unless a finished suite lies beside them.

#include "evidence/archive/suite_audit.hpp"

namespace assay {

struct IncompleteRun {
  enum class Cause { never_ended, suite_is_missing };

  std::string folder;  // in its collection
  Cause cause = Cause::never_ended;
  std::vector<std::string> owed;  // the cases without a record, if the suite says
};

// The folder above a record's own. Absent if the collection holds no more than that record.
std::optional<std::string> run_folder_of(const CaseAudit& audit);

// Whether the Assay that wrote the record gave every run a suite.
bool promises_suite(const Record& record);

// Among the runs of these records and suites.
std::vector<IncompleteRun> find_incomplete_runs(const Collection& collection,
                                                const std::vector<CaseAudit>& cases,
                                                const std::vector<SuiteAudit>& suites);

}  // namespace assay
