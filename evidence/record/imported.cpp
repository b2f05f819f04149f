#include "evidence/record/imported.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/gate.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/sections/timeline/timeline_text.hpp"
#include "evidence/stats/unpaired.hpp"

namespace assay {
namespace {

// How far one machine's speed is assumed to move between two runs. No file of samples can show it.
constexpr double kDriftAllowance = 0.35;
constexpr std::size_t kFewestImportedSamples = 3;

const char* tool_name(const ImportFacts& facts) {
  if (facts.tool == ImportedTool::marks) return "The program's own timeline";
  return facts.tool == ImportedTool::gbench ? "Google Benchmark" : "hyperfine";
}

stats::Values imported_samples(const Observations& observations, const Metric& metric, Arm arm) {
  stats::Values values;
  for (const Process* process : solo_processes(observations.experiment()->pairs, arm)) {
    if (const auto value = metric_value(*process, metric, Pairing::alternate)) values.push_back(*value);
  }
  return values;
}

// The mean of the samples or, without any, the tool's own.
std::optional<double> imported_mean(const stats::Values& samples, const ImportedResults& results,
                                    const Metric& metric) {
  if (!samples.empty()) return stats::mean(samples);
  if (!metric.is_time()) return std::nullopt;
  return metric.kind == MetricKind::cpu_time ? results.mean_cpu_ns : results.mean_ns;
}

// Empty unless every value is positive.
stats::Values logarithms_of(stats::Values values) {
  if (std::any_of(values.begin(), values.end(), [](double value) { return value <= 0; })) return {};
  for (double& value : values) value = std::log(value);
  return values;
}

void estimate_from_samples(const stats::Values& reference, const stats::Values& subject, bool with_bounds,
                           Ratio& ratio) {
  Estimate logarithm{stats::unpaired_difference(reference, subject, kErrorRate).estimate};
  if (with_bounds && std::min(reference.size(), subject.size()) >= kFewestImportedSamples) {
    const double drift = std::log1p(kDriftAllowance);
    logarithm.low = *stats::unpaired_difference(reference, subject, 1 - ratio.low_level).low - drift;
    logarithm.high = *stats::unpaired_difference(reference, subject, 1 - ratio.high_level).high + drift;
  }
  static_cast<Estimate&>(ratio) = stats::exponential_of(logarithm);
  ratio.method = "unpaired-yuen/1";
  ratio.estimates = fmt::format(
      "the ratio of the arms' 20% trimmed geometric means, if the machine's speed moved by at most {:g}% "
      "between them",
      kDriftAllowance * 100);
}

std::optional<Ratio> imported_ratio(const Observations& observations, const Metric& metric) {
  const ImportFacts& facts = *observations.imported;
  if (!observations.comparison || !facts.baseline || observations.failure) return std::nullopt;
  const stats::Values reference = imported_samples(observations, metric, Arm::reference);
  const stats::Values subject = imported_samples(observations, metric, Arm::subject);
  const auto reference_mean = imported_mean(reference, *facts.baseline, metric);
  const auto subject_mean = imported_mean(subject, facts.main, metric);
  if (!reference_mean || !subject_mean) return std::nullopt;

  const stats::ErrorRates errors = gate_error_rates(observations, metric.higher_is_better());
  Ratio ratio;
  ratio.low_level = 1 - errors.low;
  ratio.high_level = 1 - errors.high;
  ratio.scale = *reference_mean > 0 && *subject_mean >= 0 ? Scale::ratio : Scale::difference;
  ratio.estimate =
      ratio.scale == Scale::ratio ? *subject_mean / *reference_mean : *subject_mean - *reference_mean;
  if (!std::isfinite(ratio.estimate)) return std::nullopt;
  ratio.of_totals = ratio.estimate;
  ratio.method = "means/1";
  ratio.estimates = "the arms' means, compared without an interval";

  const stats::Values reference_logs = logarithms_of(reference);
  const stats::Values subject_logs = logarithms_of(subject);
  if (!reference_logs.empty() && !subject_logs.empty()) {
    estimate_from_samples(reference_logs, subject_logs, facts.same_machine.value_or(true), ratio);
  }
  return ratio;
}

std::optional<ArmSummary> summarise_imported_arm(const Observations& observations, Arm arm) {
  auto summary = summarise_arm(observations, arm);
  // Google Benchmark times iterations, and says nothing of its process.
  if (summary && observations.imported->tool == ImportedTool::gbench) summary->wall_ms.reset();
  return summary;
}

// The files behind the record, with each one's number of samples.
std::vector<std::pair<const ImportedResults*, std::int64_t>> imported_arms(const Record& record) {
  const auto samples = [](const std::optional<ArmSummary>& arm) { return arm ? arm->processes : 0; };
  std::vector<std::pair<const ImportedResults*, std::int64_t>> arms;
  if (record.comparison && record.imported->baseline) {
    arms.emplace_back(&*record.imported->baseline, samples(record.comparison->reference));
  }
  if (record.experiment() != nullptr) arms.emplace_back(&record.imported->main, samples(record.main_arm()));
  return arms;
}

void add_sample_limitations(const Record& record, Limitations& limitations) {
  const auto arms = imported_arms(record);
  const auto any_arm = [&](auto holds) {
    return std::any_of(arms.begin(), arms.end(),
                       [&](const auto& arm) { return holds(*arm.first, arm.second); });
  };
  if (record.imported->tool == ImportedTool::marks) {
    limitations.push_back(
        {"timeline_one_run",
         "A marks file counts as one run, from its first row to its last, so nothing is known "
         "of the spread between runs.",
         "Let `assay run` repeat the program; it collects the timeline itself."});
  } else if (any_arm([](const ImportedResults&, std::int64_t samples) { return samples == 0; })) {
    limitations.push_back({"aggregates_only",
                           "A file holds a mean but no samples, so nothing is known of the spread.",
                           "Export every repetition: leave out --benchmark_report_aggregates_only."});
  } else if (any_arm([](const ImportedResults&, std::size_t samples) {
               return samples < kFewestImportedSamples;
             })) {
    limitations.push_back(
        {"few_samples",
         fmt::format("A file holds fewer than {} samples, too few for an interval.", kFewestImportedSamples),
         "Use --benchmark_repetitions=10, or hyperfine's --runs 10."});
  }
  if (any_arm([](const ImportedResults& results, std::int64_t) { return results.cpu_scaling == true; })) {
    limitations.push_back({"frequency_scaling", "The tool found that the CPU's clock speed could vary.",
                           "Use the performance governor."});
  }
  if (any_arm([](const ImportedResults& results, std::int64_t) { return results.threads > 1; })) {
    limitations.push_back({"threaded_real_time",
                           "The benchmark ran on several threads, whose real time Google Benchmark counts "
                           "differently from version 1.9.0 on.",
                           "Compare only results from one version of the library."});
  }
}

std::string conclude_imported_comparison(const Experiment& comparison) {
  if (!comparison.ratio)
    return fmt::format("The files do not both hold {}, so nothing can be said about a change.",
                       comparison.metric);
  const char* claim = comparison.assessment == Verdict::regression
                          ? "The candidate is worse than the baseline by more than"
                          : "It is not shown whether the candidate stays within";
  return fmt::format(
      "{} the tolerance of {:g}%. In two separate runs that were not paired, its {} reads {} ({}).", claim,
      comparison.max_slowdown.value_or(0) * 100, comparison.metric,
      format_ratio(comparison, comparison.ratio->estimate), format_interval(comparison));
}

}  // namespace

Experiment assess_import(const Observations& observations) {
  const Metric& metric = observations.plan.metric;
  Experiment experiment{
      .pairing = Pairing::unpaired,
      .pairing_reason = fmt::format("{} measured, in runs of its own.", tool_name(*observations.imported)),
      .metric = metric.name,
      .measured_as = fmt::format("{}, as {} reported it", metric.name, tool_name(*observations.imported)),
      .unit = metric.unit,
      .higher_is_better = metric.higher_is_better(),
      .ratio = imported_ratio(observations, metric),
      .reference = summarise_imported_arm(observations, Arm::reference),
      .subject = summarise_imported_arm(observations, Arm::subject)};
  if (observations.comparison) experiment.max_slowdown = observations.plan.max_slowdown;
  if (observations.failure) experiment.assessment = Verdict::failed;
  if (!experiment.ratio) return experiment;

  const Worsening worsening = worsening_of(experiment);
  if (worsening.value.above(worsening.none)) experiment.change = Change::slower;
  if (worsening.value.below(worsening.none)) experiment.change = Change::faster;
  if (worsening.value.above(worsening.limit)) experiment.assessment = Verdict::regression;
  return experiment;
}

void add_import_limitations(const Observations& observations, const Record& record,
                            Limitations& limitations) {
  const ImportFacts& facts = *observations.imported;
  limitations.push_back(
      {"imported",
       fmt::format(
           "{} measured this, not Assay. The program, its build and the machine's load are not recorded.",
           tool_name(facts)),
       "Measure with `assay run` or `assay compare`."});
  if (record.failure) return;
  if (record.comparison) {
    limitations.push_back(
        {"not_paired",
         fmt::format(
             "The arms were not paired: all of one ran, then all of the other, so a change in the machine "
             "reads as a change in the code. An interval assumes at most {:g}% of that, and cannot pass a "
             "gate.",
             kDriftAllowance * 100),
         "Let `assay compare` run both programs in turns."});
  }
  if (facts.same_machine == false) {
    limitations.push_back({"different_machines",
                           "The files come from different machines, so their ratio says nothing of the code.",
                           "Measure both arms on one machine."});
  }
  add_sample_limitations(record, limitations);
}

std::string conclude_import(const Record& record) {
  if (record.comparison) return conclude_imported_comparison(*record.comparison);
  if (record.imported->tool == ImportedTool::marks) {
    return record.main().timeline ? "The file holds " + timeline_headline(*record.main().timeline) + "."
                                  : "The file is withheld.";
  }
  const char* tool = tool_name(*record.imported);
  if (record.paired_execution && record.main_arm() && record.main_arm()->per_call) {
    return fmt::format("As {} measured it, the median call took {}, over {}.", tool,
                       format_ns(record.main_arm()->per_call->median_ns),
                       counted(record.main_arm()->processes, "sample"));
  }
  const auto mean_ns = record.imported->main.mean_ns;
  return fmt::format("{} reported {}, and no samples.", tool,
                     mean_ns ? "a mean of " + format_ns(*mean_ns) : "no mean");
}

}  // namespace assay
