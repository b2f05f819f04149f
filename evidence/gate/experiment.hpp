#pragma once

#include "evidence/gate/limitation.hpp"
#include "evidence/gate/verdict.hpp"
#include "evidence/observation/plan.hpp"
#include "evidence/observation/workload.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

struct PerCall {
  std::int64_t n = 0;
  double batch_size = 1;
  double median_ns = 0;
  double mean_ns = 0;
  double min_ns = 0;
  double max_ns = 0;
  double range_width_ns = 0;
  double p90_ns = 0;
  double p95_ns = 0;
  double p99_ns = 0;

  void describe(auto& field) {
    field("n", n, "Timed calls in solo processes. A command's process is one call.");
    field("batch_size", batch_size,
          "Calls timed together, on average. Above 1, the spread is that of batch means.");
    field("median_ns", median_ns, "The median wall time of a call, in nanoseconds.");
    field("mean_ns", mean_ns, "The mean, in nanoseconds.");
    field("min_ns", min_ns, "The shortest, in nanoseconds.");
    field("max_ns", max_ns, "The longest, in nanoseconds.");
    field("range_width_ns", range_width_ns, "The longest less the shortest, in nanoseconds.");
    field("p90_ns", p90_ns, "The 90th percentile, interpolated linearly, in nanoseconds.");
    field("p95_ns", p95_ns, "The 95th percentile, in nanoseconds.");
    field("p99_ns", p99_ns, "The 99th percentile, in nanoseconds.");
  }
};

// One arm's absolute figures. They come from its solo processes only.
struct ArmSummary {
  Command command;
  std::int64_t processes = 0;
  std::optional<int> exit_code;
  std::optional<int> signal;
  std::optional<double> wall_ms;
  std::optional<double> cpu_ms;
  std::optional<double> peak_rss_bytes;
  std::optional<double> setup_ms;
  std::optional<std::int64_t> stdout_bytes;
  std::optional<std::int64_t> stderr_bytes;
  std::optional<std::string> stdout_sha256;
  std::optional<bool> stdout_varies;
  std::optional<PerCall> per_call;
  std::optional<double> metric_median;
  std::map<std::string, double> values;
  std::optional<std::string> label;

  void describe(auto& field) {
    field("command", command, "The program and its arguments.");
    field("processes", processes, "The solo processes that these figures come from.");
    field("exit_code", exit_code, "The last process's exit code; absent if a signal ended it.");
    field("signal", signal, "The signal that ended the last process.");
    field("wall_ms", wall_ms, "The median wall time of a whole process, in milliseconds.");
    field("cpu_ms", cpu_ms, "The median user and system time of a whole process, in milliseconds.");
    field("peak_rss_bytes", peak_rss_bytes, "The median of the processes' peak resident memory, in bytes.");
    field("setup_ms", setup_ms, "The median time from launch to the first timed call, in milliseconds.");
    field("stdout_bytes", stdout_bytes, "Bytes that the last process wrote to standard output.");
    field("stderr_bytes", stderr_bytes, "Bytes that the last process wrote to standard error.");
    field("stdout_sha256", stdout_sha256, "SHA-256 of the last process's standard output.");
    field("stdout_varies", stdout_varies, "Whether standard output differed between this arm's processes.");
    field("per_call", per_call, "The wall time of one call.");
    field("metric_median", metric_median,
          "The median over processes of the experiment's metric, in its unit.");
    field("values", values, "The median of each counter and other named metric.");
    field("label", label, "The label that the benchmark set.");
  }
};

enum class Scale { ratio, difference };
constexpr auto names_of(Scale) { return enum_names("ratio", "difference"); }

struct Ratio : Estimate {
  Scale scale = Scale::ratio;
  double low_level = 0;
  double high_level = 0;
  std::string method;
  Explanation estimates;
  std::optional<double> clip;
  std::optional<double> of_totals;

  void describe(auto& field) {
    Estimate::describe(field);
    field("scale", scale,
          "A ratio, or a difference in the metric's unit where the metric is not always positive.");
    field("low_level", low_level, "The chance that `low` is not too high, whenever the experiment stops.");
    field("high_level", high_level, "The chance that `high` is not too low, whenever the experiment stops.");
    field("method", method, "The method and its version.");
    field("estimates", estimates.text, "The quantity that the interval is for.");
    field("clip", clip, "How far one pair's log ratio may pull from the centre.");
    field("of_totals", of_totals,
          "The plain ratio or difference of the arms' totals, which no stall escapes.");
  }
};

// `slower` means worse, whatever the metric.
enum class Change { none_shown, faster, slower };
constexpr auto names_of(Change) { return enum_names("none_shown", "faster", "slower"); }

// What one experiment gives its ranking, besides an interval.
struct RankedFindings {
  std::optional<double> odds_against_candidate;
  std::optional<Estimate> unbroken_ratio;
  bool lacks_only_loop_check = false;

  void describe(auto& field) {
    field(
        "odds_against_candidate", odds_against_candidate,
        "Where only the winner is asked for: what betting on each pair that the candidate is worse has made "
        "of a stake of 1. At most 1 unless the totals and the checks back that.");
    field("unbroken_ratio", unbroken_ratio,
          "The ratio in unbroken loops, if they bear the experiment out. A check's bounds are its noise.");
    field("lacks_only_loop_check", lacks_only_loop_check,
          "True if it has an interval that all other checks bear out, and has run no unbroken loops.");
  }
};

struct Experiment {
  Pairing pairing = Pairing::alternate;
  Explanation pairing_reason;
  std::string metric;
  Explanation measured_as;
  Unit unit = Unit::nanoseconds;
  bool higher_is_better = false;
  std::int64_t pairs = 0;
  std::int64_t solo_pairs = 0;
  std::int64_t seed = 0;
  std::vector<std::string> order;
  std::optional<double> max_slowdown;
  std::optional<double> min_speedup;
  std::optional<double> precision;
  std::optional<double> reached_precision;
  std::optional<Ratio> ratio;
  Change change = Change::none_shown;
  std::optional<RankedFindings> ranked;
  Verdict assessment = Verdict::inconclusive;
  double duration_s = 0;
  std::optional<double> causal_experiments_s;
  std::optional<double> more_time_to_decide_s;
  std::optional<ArmSummary> reference;
  std::optional<ArmSummary> subject;

  bool is_of_wall_time() const { return metric == kWallTime; }
  // As the plan's.
  double allowed_worsening() const { return min_speedup ? -*min_speedup : max_slowdown.value_or(0); }

  void describe(auto& field, const char* reference_name, const char* subject_name) {
    field("pairing", pairing, "How the pairs behind the ratio shared the machine.");
    field("pairing_reason", pairing_reason.text, "Why that pairing was used.");
    field("metric", metric, "What the arms are compared by.");
    field("measured_as", measured_as.text, "What was really read to get the metric.");
    field("unit", unit, "The metric's unit.");
    field("higher_is_better", higher_is_better, "The metric's direction.");
    field("pairs", pairs, "The pairs of fresh processes behind the ratio.");
    field("solo_pairs", solo_pairs, "The pairs whose processes ran alone; they give the absolute figures.");
    field("seed", seed, "The seed of the schedule.");
    field("order", order, "For each pair behind the ratio, the name of the arm that went first.");
    field("max_slowdown", max_slowdown,
          "The gate's tolerance, as a fraction; absent where nothing is gated.");
    field("min_speedup", min_speedup,
          "The claimed gain, as the fraction of the baseline's time that is to be saved. The verdict is "
          "then about it, and not about the tolerance.");
    field("precision", precision,
          "How near to the estimate the user asked each bound to come, as a fraction of it. Without a "
          "baseline, the estimate is the median of the solo processes.");
    field("reached_precision", reached_precision, "How near the further bound came, if there are two.");
    field("ratio", ratio, "Candidate over baseline, or profiled over unprofiled.");
    field(
        "change", change,
        "What the interval shows. `slower` means worse, whatever the metric. From paired/2, a gain that was "
        "not claimed must also hold with the 1% shared among the suite's cases.");
    field("ranked", ranked, "Present in an experiment of a ranking.");
    field("assessment", assessment,
          "This experiment's own verdict. Overhead is `measured` or `inconclusive`.");
    field("duration_s", duration_s, "The time that the experiment took, in seconds.");
    field("causal_experiments_s", causal_experiments_s,
          "The time of the further processes that ran causal experiments, in seconds.");
    field("more_time_to_decide_s", more_time_to_decide_s, "About how much longer would decide, in seconds.");
    field(reference_name, reference, "The arm that the ratio is divided by.");
    field(subject_name, subject, "The arm that is compared with it.");
  }
};

struct Comparison : Experiment {
  void describe(auto& field) { Experiment::describe(field, "baseline", "candidate"); }
};

struct PairedExecution : Experiment {
  void describe(auto& field) { Experiment::describe(field, "unprofiled", "profiled"); }
};

struct BudgetResult {
  std::string budget;
  double limit = 0;
  Unit unit = Unit::nanoseconds;
  std::optional<Estimate> value;
  Explanation estimates;
  Verdict assessment = Verdict::inconclusive;
  bool needs_single_calls = false;  // batch means leave it open, however many there are. Not stored

  void describe(auto& field) {
    field("budget", budget, "The budget as written.");
    field("limit", limit, "Its limit, in `unit`.");
    field("unit", unit, "The unit of the limit and the value.");
    field("value", value, "What solo, unprofiled processes measured; absent if nothing was.");
    field("estimates", estimates.text, "The quantity that the interval is for.");
    field("assessment", assessment, "pass, regression or inconclusive.");
  }
};

}  // namespace assay
