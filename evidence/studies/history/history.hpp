#pragma once

// Each workload over commits: what `assay history` shows.

#include "evidence/base/json/value.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/observation/acceptance.hpp"

namespace assay {

// Why a comparison is no step of a chain.
enum class Unchained { unpaired, no_baseline_commit, same_commit, newer_baseline, no_interval, failed_check };
constexpr auto names_of(Unchained) {
  return enum_names("unpaired", "no_baseline_commit", "same_commit", "newer_baseline", "no_interval",
                    "failed_check");
}

// One state of the source. A commit that only served as a baseline has no record.
struct HistoryPoint {
  std::optional<std::string> commit;
  std::optional<std::string> diff_sha256;
  std::optional<std::string> title;
  std::optional<std::string> record;
  std::optional<std::string> measured_at;
  std::optional<std::string> machine;
  std::optional<Verdict> verdict;
  std::optional<double> median;
  std::optional<Estimate> step;
  std::optional<Unchained> unchained;
  std::optional<std::int64_t> baseline;
  std::optional<std::int64_t> origin;
  std::optional<Estimate> total;
  std::optional<bool> unaffected;
  std::optional<Acceptance> accepted;

  void describe(auto& field) {
    field("commit", commit, "The commit that was checked out; absent outside a repository.");
    field("diff_sha256", diff_sha256, "SHA-256 of the uncommitted changes, if there were any.");
    field("title", title, "The commit's subject, if git gave the order.");
    field("record", record, "The record that the next five fields come from, relative to its PATH.");
    field("measured_at", measured_at, "When it started: UTC, ISO 8601.");
    field("machine", machine, "Its processor and number of cores.");
    field("verdict", verdict, "Its verdict.");
    field("median", median, "The metric in solo processes, in `unit`. It holds for that machine alone.");
    field("step", step, "Its ratio of candidate over baseline.");
    field("unchained", unchained, "Why that ratio is no step of a chain.");
    field("baseline", baseline, "The index of the point that the step starts from.");
    field("origin", origin, "The index of the point that its chain starts from.");
    field("total", total, "This point over the origin. Each bound errs about 1% of the time at most.");
    field("unaffected", unaffected,
          "True if the case reached no change and was not measured: `step` is 1, and `record` is a "
          "suite.json.");
    field("accepted", accepted, "What raised the gate's tolerance for this step.");
  }
};

struct Drift {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t steps = 0;
  std::int64_t caught_steps = 0;
  Estimate change;
  std::optional<std::int64_t> accepted_steps;

  void describe(auto& field) {
    field("from", from, "The index of the last point before the drift.");
    field("to", to, "The index of its last point.");
    field("steps", steps, "The measured steps between them that no gate called a regression or accepted.");
    field("caught_steps", caught_steps,
          "Those that were called a regression. They are left out of `change`.");
    field("accepted_steps", accepted_steps,
          "The accepted slowdowns, left out too; absent if there are none.");
    field("change", change,
          "The product of the steps. The interval allows for every stretch that was tried.");
  }
};

struct WorkloadHistory {
  std::string name;
  std::string metric;
  Unit unit = Unit::nanoseconds;
  bool higher_is_better = false;
  std::optional<double> max_slowdown;
  std::vector<Drift> drifts;
  std::vector<HistoryPoint> points;

  // The newest point that a chain leads to; null if there is no step.
  const HistoryPoint* latest_step() const;
  // Whether its newest verdict is `regression`.
  bool has_regressed() const;

  void describe(auto& field) {
    field("name", name, "The case's name.");
    field("metric", metric, "What it is compared by. A case has a history for each metric.");
    field("unit", unit, "The metric's unit.");
    field("higher_is_better", higher_is_better, "The metric's direction.");
    field("max_slowdown", max_slowdown, "The drift that is tolerated, as a fraction; absent without a gate.");
    field("drifts", drifts, "For each chain that drifted, the stretch that shows it most clearly.");
    field("points", points, "Oldest first.");
  }
};

struct History {
  std::string schema = "assay.history/1";
  std::optional<std::string> commits;
  std::int64_t records = 0;
  std::int64_t failed_records = 0;
  std::int64_t records_of_other_commits = 0;
  std::int64_t unreadable_records = 0;
  std::vector<WorkloadHistory> workloads;
  std::optional<std::int64_t> unaffected;

  std::int64_t drifted_workloads() const;
  std::int64_t regressed_workloads() const;

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("commits", commits, "The revision or range that gave the order; absent if the evidence gave it.");
    field("records", records, "The distinct records that were used.");
    field("failed_records", failed_records, "Records left out because they measured nothing.");
    field("records_of_other_commits", records_of_other_commits, "Records left out by `commits`.");
    field("unreadable_records", unreadable_records, "Files left out because they are no valid records.");
    field("unaffected", unaffected, "How often a suite's unaffected case was used in place of a record.");
    field("workloads", workloads,
          "Those that drifted first, then those whose newest verdict is `regression`, then by name.");
  }
};

json::Value to_json(const History& history);

}  // namespace assay
