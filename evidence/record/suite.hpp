#pragma once

#include <span>

#include "evidence/record/record.hpp"
#include "evidence/record/survey.hpp"

namespace assay {

inline constexpr std::string_view kSuiteFile = "suite.json";

// One machine's run of its share of a suite.
struct ShardRun {
  std::int64_t index = 1;
  std::string run_id;
  std::string started_at;

  void describe(auto& field) {
    field("index", index, "Which shard, from 1.");
    field("run_id", run_id, "The run id that its records have.");
    field("started_at", started_at, "When it started: UTC, ISO 8601, in milliseconds.");
  }
};

// What the CMake keywords and variables let pass, so that a merge can judge as CTest would have.
struct CtestPolicy {
  std::vector<std::string> tolerated;
  bool needs_decision = true;

  void describe(auto& field) {
    field("tolerated", tolerated, "The inconclusive or removed cases that did not fail their test.");
    field("needs_decision", needs_decision, "Whether a gate that decided no case at all fails.");
  }
};

// How a suite was split. The shards of one suite differ in `shards` and `ctest` alone.
struct Sharding {
  std::int64_t count = 1;
  std::vector<ShardRun> shards;
  std::optional<std::string> source_commit;
  std::optional<std::string> diff_sha256;
  bool compares = false;
  std::optional<std::string> baseline_commit;
  std::vector<std::string> cases;
  std::optional<CtestPolicy> ctest;

  bool is_whole() const { return std::ssize(shards) == count; }

  void describe(auto& field) {
    field("count", count, "The number of shards that the suite was split into.");
    field("shards", shards, "Those that this file covers: one, or all of them once they are merged.");
    field("source_commit", source_commit, "The commit that was checked out.");
    field("diff_sha256", diff_sha256, "SHA-256 of the uncommitted changes, if there were any.");
    field("compares", compares, "Whether there was a baseline.");
    field("baseline_commit", baseline_commit, "The commit that the baseline was built from.");
    field("cases", cases, "The names of the cases of all shards, sorted.");
    field("ctest", ctest, "Present if CTest ran the shards.");
  }
};

// What the harness knows about a run beyond its records.
struct SuiteListing {
  std::string run_id;
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> skipped;
  std::vector<std::string> unmeasured;
  std::optional<Sharding> sharding;
  std::optional<std::string> started_at;
  std::optional<bool> open;
  std::optional<std::vector<UnaffectedRow>> unaffected;  // both or neither; see `add_reach`
  std::optional<ReachSummary> reach;
  std::optional<Review> review;

  bool is_open() const { return open.value_or(false); }
  std::span<const UnaffectedRow> unaffected_rows() const {
    return unaffected ? std::span(*unaffected) : std::span<const UnaffectedRow>();
  }
  // Whether it is a shard that has yet to be merged with others.
  bool is_partial() const { return sharding && !sharding->is_whole(); }

  void describe(auto& field) {
    field("run_id", run_id,
          "The run that the records belong to. In a merged suite they keep their shards' ids.");
    field("added", added, "Cases that the baseline lacks or skips; they were measured alone.");
    field("removed", removed,
          "Cases that only the baseline has or runs. They keep the suite from passing, unless `review` "
          "accepts them.");
    field("skipped", skipped,
          "Cases that skipped themselves, or that a filter or CTest's selection left out.");
    field("unmeasured", unmeasured,
          "Cases that an interruption or an unsuitable option left out. They keep the suite from passing.");
    field("sharding", sharding, "Present if this is a shard, or was merged from shards.");
    field("started_at", started_at, "When the run opened: UTC, ISO 8601, in milliseconds.");
    field("open", open,
          "True until the run ends. Such a file has no `cases`, and lists all that the run owes as "
          "`unmeasured`, whatever records lie beside it.");
    field("unaffected", unaffected,
          "With --only-affected: the cases that reach no change, by name. They pass without a record.");
    field("reach", reach, "With --only-affected: what else follows from reach.json.");
    field("review", review,
          "What the change accepts, and how it weakens the gate; absent if there is nothing to say.");
  }
};

// What a case that passed is shown to be. It is `better` in a metric that is no time and no rate.
enum class Gain { faster, better };
constexpr auto names_of(Gain) { return enum_names("faster", "better"); }

// Absent unless the case passed, and both its interval and its totals are on the better side.
std::optional<Gain> gain_of(const Record& record);

// A trailer needs arms of known commits. Nothing can be accepted of an import, a replay or a run of one arm.
enum class WayToAccept { none, option, trailer };

struct SuiteCase {
  std::string name;
  Verdict verdict = Verdict::failed;
  std::string folder;
  std::string observations_sha256;
  std::optional<Ratio> ratio;
  std::optional<double> worsening;
  std::optional<double> median_ns;
  std::optional<double> min_speedup;
  std::optional<Gain> gain;  // not stored, like all that follow
  std::optional<AcceptedCase> accepted;
  std::optional<double> limit_to_pass;  // the tolerance to accept, if that is all that it fails by
  WayToAccept way_to_accept = WayToAccept::none;

  void describe(auto& field) {
    field("name", name, "The case's name.");
    field("verdict", verdict, "Its record's verdict.");
    field("folder", folder, "Its record's folder, relative to this file.");
    field("observations_sha256", observations_sha256, "SHA-256 of its observations.json.");
    field("ratio", ratio, "Candidate over baseline.");
    field("worsening", worsening, "The ratio's estimate, inverted where higher is better.");
    field("median_ns", median_ns, "The median time of a call, in nanoseconds.");
    field("min_speedup", min_speedup, "The claimed gain that the verdict is about, as a fraction.");
  }
};

struct Suite : SuiteListing {
  std::string schema = "assay.suite/1";
  Verdict verdict = Verdict::failed;
  std::optional<double> geometric_mean;
  std::vector<SuiteCase> cases;
  std::optional<Methods> methods;

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("verdict", verdict,
          "The worst of the cases' verdicts, an unaffected case's being pass; at best inconclusive if a case "
          "is unmeasured or removed unaccepted, or the run is open.");
    field("geometric_mean", geometric_mean,
          "Of `worsening`, over the cases in both arms. It has no interval.");
    SuiteListing::describe(field);
    field("cases", cases, "Worst first.");
    field("methods", methods,
          "The rules that derived this file; each record names its own. Absent before paired/2.");
  }
};

// Absent unless the suite passed, and every one of its records has that gain.
std::optional<Gain> gain_of(const Suite& suite);

// `folder` is the name of the record's folder.
SuiteCase suite_case_of(const Record& record, std::string folder);

// Gives a listing that is otherwise complete its `unaffected` and `reach`. `sha256` is that of the log's
// file. Throws as `conclude_reach` does.
void add_reach(const ReachLog& log, std::string sha256, const std::vector<SuiteCase>& cases,
               SuiteListing& listing, const Edition& edition = kNewestEdition);

// A pure function of its arguments, in whatever order the cases come.
Suite make_suite(SuiteListing listing, std::vector<SuiteCase> cases, const Edition& edition = kNewestEdition);

// The cases of which it says what became of them. They point into the arguments.
std::set<std::string_view> accounted_cases(const SuiteListing& listing, const std::vector<SuiteCase>& cases);
inline std::set<std::string_view> accounted_cases(const Suite& suite) {
  return accounted_cases(suite, suite.cases);
}

// The ids that its records and surveys may have.
std::set<std::string_view> run_ids_of(const Suite& suite);

// What stands for the identity of an unaffected case, which has no record. Needs `reach`.
Identity identity_of_survey(const SuiteListing& listing);

// Whether the record is of another run, which came after that of the listing.
bool is_of_later_run(const Identity& identity, const SuiteListing& listing);

// Throws as `edition_named` does.
const Edition& edition_of(const Suite& suite);

// The shard, from 1, that measures the case whose record has this name. It depends on nothing else, so a case
// stays in its shard when others come and go.
std::int64_t shard_of_case(std::string_view name, std::int64_t count);

// Whether a record or survey is of the source and the baseline that the shards name.
bool has_source_of(const Sharding& sharding, const SourceFacts& source);

json::Value to_json(const Suite& suite);
Suite suite_from_json(const json::Value& value);

}  // namespace assay
