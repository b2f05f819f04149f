#pragma once

// What `--only-affected` stores beside suite.json, and what the suite concludes from it.

#include <set>

#include "evidence/base/json/value.hpp"
#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/metric.hpp"
#include "evidence/observation/source.hpp"
#include "evidence/sections/reach/affected_cases.hpp"

namespace assay {

inline constexpr std::string_view kReachFile = "reach.json";

// What a case would have been judged by.
struct CaseGate {
  std::string metric{kWallTime};
  Unit unit = Unit::nanoseconds;
  bool higher_is_better = false;
  double max_slowdown = 0;

  void describe(auto& field) {
    field("metric", metric, "What the arms would have been compared by.");
    field("unit", unit, "The metric's unit.");
    field("higher_is_better", higher_is_better, "The metric's direction.");
    field("max_slowdown", max_slowdown, "The gate's tolerance, as a fraction.");
  }
};

// One look at what a run's cases reach in one pair of builds.
struct Survey : ReachFacts {
  std::string run_id;
  std::string started_at;
  SourceFacts source;
  std::vector<CaseGate> gates;

  void describe(auto& field) {
    field("run_id", run_id, "The run, or the shard's.");
    field("started_at", started_at, "When it started: UTC, ISO 8601, in milliseconds.");
    field("source", source, "What the two arms were built from.");
    ReachFacts::describe(field);
    field("gates", gates, "One for each of `cases`.");
  }
};

struct ReachLog {
  std::string schema = "assay.reach/1";
  std::vector<Survey> surveys;

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("surveys", surveys, "One for each shard and pair of builds.");
  }
};

struct UnaffectedRow : UnaffectedCase {
  std::string grounds;
  CaseGate gate;

  void describe(auto& field) {
    UnaffectedCase::describe(field);
    field("grounds", grounds, "The same in words.");
    gate.describe(field);
  }
};

struct ReachSummary {
  std::string sha256;
  std::string started_at;
  SourceFacts source;
  std::vector<AffectedCase> affected;
  std::vector<UnrunEdit> unrun_edits;
  std::int64_t untraced = 0;
  Limitations limitations;

  void describe(auto& field) {
    field("sha256", sha256, "SHA-256 of reach.json, from which the rest and `unaffected` follow.");
    field("started_at", started_at, "When its last survey started: UTC, ISO 8601, in milliseconds.");
    field("source", source, "What the two arms were built from.");
    field("affected", affected, "Why each of the other cases had to be measured.");
    field("unrun_edits", unrun_edits, "The edited functions that no case was seen to run.");
    field("untraced", untraced, "How many cases may run one of them unseen.");
    field("limitations", limitations, "What the grounds of the unaffected cases do not show.");
  }
};

struct ReachConclusion {
  std::vector<UnaffectedRow> unaffected;  // by name
  ReachSummary summary;                   // without its hash
};

// What became of a run's cases apart from the log.
struct CasesOfRun {
  std::set<std::string> tried;  // they have a record, or lack one that they owe
  std::set<std::string> left_out;
};

// A case is unaffected only if every survey of it says so, and it was not tried. Throws Error if the log is
// empty or contradicts itself.
ReachConclusion conclude_reach(const ReachLog& log, const CasesOfRun& run = {},
                               const Edition& edition = kNewestEdition);

// The edits that no case of any survey runs, each once. Throws Error likewise.
std::vector<UnrunEdit> unrun_edits_of(const std::vector<Survey>& surveys);

// The size of suite by which the `affected` among a run's `share` of records divide the chance of a false
// alarm. They get what the whole share had, so shards and filtered runs need not know of each other.
std::int64_t suite_size_of_affected(std::int64_t suite_size, std::int64_t share, std::int64_t affected);

// Cuts the names that a suite repeats for each case to a length that `parse_reach_log` accepts.
void shorten_names(ReachFacts& facts);

// The bytes of reach.json.
std::string reach_file_of(const ReachLog& log);

// Throws Error if it is malformed or beyond the limits, and NewerEvidence.
ReachLog parse_reach_log(std::string_view text);

}  // namespace assay
