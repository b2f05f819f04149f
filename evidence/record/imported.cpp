#include "evidence/record/imported.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/gate.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/stats/unpaired.hpp"

namespace assay {
namespace {

stats::Values imported_samples(const Observations& observations, const Metric& metric, Arm arm) {
  stats::Values values;
  for (const Process* process : solo_processes(observations.experiment()->pairs, arm)) {
    if (process->batch_size && metric.kind == MetricKind::wall_time) {
      values.insert(values.end(), process->batches_ns.begin(), process->batches_ns.end());
    } else if (const auto value = metric_value(*process, metric, Pairing::alternate)) {
      values.push_back(*value);
    }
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
                           const Edition& edition, Ratio& ratio) {
  Estimate logarithm{stats::unpaired_difference(reference, subject, edition.gate.error_rate).estimate};
  if (with_bounds && std::min(reference.size(), subject.size()) >= edition.gate.fewest_imported_samples) {
    const double drift = std::log1p(edition.gate.import_drift);
    logarithm.low = *stats::unpaired_difference(reference, subject, 1 - ratio.low_level).low - drift;
    logarithm.high = *stats::unpaired_difference(reference, subject, 1 - ratio.high_level).high + drift;
  }
  static_cast<Estimate&>(ratio) = stats::exponential_of(logarithm);
  ratio.method = "unpaired-yuen/1";
  ratio.estimates = {"ratio_of_samples", {{"drift_percent", edition.gate.import_drift * 100}}};
}

// Of the mean's logarithm. Catch2 divides its squares by n, so the mean's variance takes n - 1.
std::optional<stats::CentreError> reported_error(const ImportedResults& results, const Edition& edition) {
  if (!results.spread || !(results.mean_ns > 0)) return std::nullopt;
  if (std::cmp_less(results.spread->samples, edition.gate.fewest_imported_samples)) return std::nullopt;
  const double freedom = results.spread->samples - 1;
  const double relative = results.spread->deviation_ns / *results.mean_ns;
  const double variance = relative * relative / freedom;
  return std::isfinite(variance + variance) ? std::optional(stats::CentreError{variance, freedom})
                                            : std::nullopt;
}

void bound_by_reported_spreads(const ImportFacts& facts, const Edition& edition, Ratio& ratio) {
  const auto reference = reported_error(*facts.baseline, edition);
  const auto subject = reported_error(facts.main, edition);
  if (!reference || !subject) return;
  const auto margin = [&](double level) {
    return stats::unpaired_margin(*reference, *subject, 1 - level) + std::log1p(edition.gate.import_drift);
  };
  const double centre = std::log(ratio.estimate);
  static_cast<Estimate&>(ratio) =
      stats::exponential_of({centre, centre - margin(ratio.low_level), centre + margin(ratio.high_level)});
  ratio.method = "unpaired-welch/1";
  ratio.estimates = {"ratio_of_reported_means", {{"drift_percent", edition.gate.import_drift * 100}}};
}

std::optional<Ratio> imported_ratio(const Observations& observations, const Edition& edition,
                                    const Metric& metric) {
  const ImportFacts& facts = *observations.imported;
  if (!observations.comparison || !facts.baseline || observations.failure) return std::nullopt;
  const stats::Values reference = imported_samples(observations, metric, Arm::reference);
  const stats::Values subject = imported_samples(observations, metric, Arm::subject);
  const auto reference_mean = imported_mean(reference, *facts.baseline, metric);
  const auto subject_mean = imported_mean(subject, facts.main, metric);
  if (!reference_mean || !subject_mean) return std::nullopt;

  const stats::ErrorRates errors = gate_error_rates(observations, edition, metric.higher_is_better());
  Ratio ratio;
  ratio.low_level = 1 - errors.low;
  ratio.high_level = 1 - errors.high;
  ratio.scale = *reference_mean > 0 && *subject_mean >= 0 ? Scale::ratio : Scale::difference;
  ratio.estimate =
      ratio.scale == Scale::ratio ? *subject_mean / *reference_mean : *subject_mean - *reference_mean;
  if (!std::isfinite(ratio.estimate)) return std::nullopt;
  ratio.of_totals = ratio.estimate;
  ratio.method = "means/1";
  ratio.estimates = {"ratio_of_means"};

  const stats::Values reference_logs = logarithms_of(reference);
  const stats::Values subject_logs = logarithms_of(subject);
  if (!reference_logs.empty() && !subject_logs.empty()) {
    estimate_from_samples(reference_logs, subject_logs, facts.same_machine.value_or(true), edition, ratio);
  } else if (reference.empty() && subject.empty() && metric.kind == MetricKind::wall_time) {
    bound_by_reported_spreads(facts, edition, ratio);
  }
  return ratio;
}

// Corrects the figures for which a pool has counted as one process.
void count_pooled_runs(const Observations& observations, Arm arm, ArmSummary& summary) {
  const stats::Values times = imported_samples(observations, parse_metric(kWallTime), arm);
  if (!summary.per_call || times.empty()) return;
  summary.processes = summary.per_call->n = std::ssize(times);
  summary.per_call->batch_size = 1;
  summary.per_call->mean_ns = stats::mean(times);
  summary.wall_ms = summary.per_call->median_ns / 1e6;
  if (summary.metric_median) summary.metric_median = summary.per_call->median_ns;
}

std::optional<ArmSummary> summarise_imported_arm(const Observations& observations, Arm arm) {
  auto summary = summarise_arm(observations, arm);
  if (summary && holds_pooled_runs(observations)) count_pooled_runs(observations, arm, *summary);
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

void add_sample_limitations(const Record& record, const Edition& edition, Limitations& limitations) {
  const auto arms = imported_arms(record);
  const auto any_arm = [&](auto holds) {
    return std::any_of(arms.begin(), arms.end(),
                       [&](const auto& arm) { return holds(*arm.first, arm.second); });
  };
  if (record.imported->tool == ImportedTool::marks) {
    limitations.push_back(Limitation("timeline_one_run"));
  } else if (any_arm([](const ImportedResults&, std::int64_t samples) { return samples == 0; })) {
    const bool is_catch2 = record.imported->tool == ImportedTool::catch2;
    limitations.push_back(is_catch2 ? Limitation("aggregates_only", {{"catch2", true}})
                                    : Limitation("aggregates_only"));
  } else if (any_arm([&](const ImportedResults&, std::size_t samples) {
               return samples < edition.gate.fewest_imported_samples;
             })) {
    limitations.push_back(
        Limitation("few_samples", {{"imported", true}, {"needed", edition.gate.fewest_imported_samples}}));
  }
  if (any_arm([](const ImportedResults& results, std::int64_t) { return results.cpu_scaling == true; })) {
    limitations.push_back(Limitation("frequency_scaling"));
  }
  if (any_arm([](const ImportedResults& results, std::int64_t) { return results.threads > 1; })) {
    limitations.push_back(Limitation("threaded_real_time"));
  }
}

}  // namespace

bool holds_pooled_runs(const Observations& observations) {
  if (!observations.imported || observations.experiment() == nullptr) return false;
  const auto& pairs = observations.experiment()->pairs;
  const auto has_pool = [](const Pair& pair) { return pair[pair.first] && pair[pair.first]->batch_size; };
  return std::any_of(pairs.begin(), pairs.end(), has_pool);
}

Experiment assess_import(const Observations& observations, const Edition& edition) {
  const Metric& metric = observations.plan.metric;
  Experiment experiment{
      .pairing = Pairing::unpaired,
      .pairing_reason = {"pairing_imported", {{"tool", observations.imported->tool}}},
      .metric = metric.name,
      .measured_as = {"measured_by_tool", {{"metric", metric.name}, {"tool", observations.imported->tool}}},
      .unit = metric.unit,
      .higher_is_better = metric.higher_is_better(),
      .ratio = imported_ratio(observations, edition, metric),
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

void add_import_limitations(const Observations& observations, const Edition& edition, const Record& record,
                            Limitations& limitations) {
  const ImportFacts& facts = *observations.imported;
  limitations.push_back(Limitation("imported", {{"tool", facts.tool}}));
  if (record.failure) return;
  if (record.comparison) {
    limitations.push_back(Limitation("not_paired", {{"drift_percent", edition.gate.import_drift * 100}}));
  }
  if (facts.same_machine == false) {
    limitations.push_back(Limitation("different_machines"));
  }
  add_sample_limitations(record, edition, limitations);
}

}  // namespace assay
