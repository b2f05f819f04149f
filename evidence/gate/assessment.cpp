#include "evidence/gate/assessment.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/gate.hpp"
#include "evidence/gate/loop_check.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/overhead.hpp"
#include "evidence/gate/pairing.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/precision.hpp"
#include "evidence/gate/ranked_experiment.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/slow_mode.hpp"
#include "evidence/gate/solo_witness.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

// Lets an exact count of 102 against 100 pass a 2% gate, whatever the rounding.
constexpr double kRoundingSlack = 1e-12;

stats::ErrorRates experiment_error_rates(const Observations& observations, const Edition& edition,
                                         const PairingChoice& choice) {
  const double of_overhead = edition.gate.error_rate * choice.share_of_error;
  if (!observations.comparison) return {of_overhead, of_overhead};
  return gate_error_rates(observations, edition, observations.plan.metric.higher_is_better(),
                          choice.share_of_error);
}

Explanation measured_as(const ExperimentLog& log, const Metric& metric, Pairing pairing) {
  if (const auto& heap = metric.heap)
    return {"measured_heap", {{"family", heap->name}, {"region", heap->region}}};
  if (const auto& series = metric.series) {
    return {"measured_series",
            {{"statistic", series->statistic},
             {"percentile", series->fraction * 100},
             {"kind", series->kind},
             {"name", series->name}}};
  }
  if (!metric.is_time())
    return {"measured_value", {{"family", metric.kind}, {"counter", log.instruction_counter}}};
  if (log.manually_timed == true && metric.kind == MetricKind::wall_time)
    return {"measured_value", {{"family", MetricKind::manual_time}}};
  const PairingTraits traits = traits_of(pairing);
  return {"measured_time",
          {{"is_cpu_time", metric.kind == MetricKind::cpu_time || traits.time_basis == TimeBasis::cpu},
           {"timing", log.timing},
           {"at_once", traits.runs_at_once_on_one_core()},
           {"is_relayed", pairing == Pairing::relay}}};
}

Change change_of(const Worsening& worsening) {
  if (worsening.value.above(worsening.none)) return Change::slower;
  return worsening.value.below(worsening.none) ? Change::faster : Change::none_shown;
}

// The bound that passes a case has the whole error rate to itself, so among many cases some show a gain by
// chance. A claim is another matter, since all cases have to meet it.
bool gain_holds_in_suite(const Observations& observations, const Edition& edition, Experiment experiment,
                         stats::ErrorRates errors) {
  if (edition.former.gains_ignore_suite_size || observations.plan.min_speedup || errors.low == errors.high)
    return true;
  const double shared = std::min(errors.low, errors.high);
  experiment.ratio = estimate_ratio(*observations.experiment(), observations.plan.metric, experiment.pairing,
                                    {shared, shared}, edition);
  return change_of(worsening_of(experiment)) == Change::faster;
}

// A pairing that failed a check may still show a regression, if the solo pairs see it too.
bool solo_pairs_exceed(const ExperimentLog& log, const Metric& metric, double limit, const Edition& edition) {
  const PairedValues solo = paired_values(log.pairs, metric, Pairing::alternate);
  if (solo.pairs.empty()) return false;
  const double reference = stats::median(solo.reference);
  const double subject = stats::median(solo.subject);
  const bool is_turned = metric.higher_is_better() && !edition.former.solo_pairs_ignore_direction;
  return is_turned ? reference > limit * subject : subject > limit * reference;
}

Verdict assess_gate(const Observations& observations, const Edition& edition, const Experiment& experiment,
                    const Metric& metric) {
  const Verdict verdict = verdict_of_interval(experiment, edition);
  if (verdict == Verdict::inconclusive || !check_loops(observations, edition, experiment).backs(verdict))
    return Verdict::inconclusive;
  const bool is_valid = !validity_problem(observations, edition, experiment.pairing);
  if (is_valid && !hear_solo_pairs(observations, edition, experiment.pairing).backs(verdict))
    return Verdict::inconclusive;
  const bool stands = verdict == Verdict::pass
                          ? is_valid && !open_slow_mode(observations, edition, experiment)
                          : is_valid || solo_pairs_exceed(*observations.comparison, metric,
                                                          worsening_of(experiment).limit, edition);
  return stands ? verdict : Verdict::inconclusive;
}

// Overhead is measured when the interval shows some, or is narrow. A profiler speeds a program up by no more
// than moving its memory does, so a wide interval that says so reflects the machine.
Verdict assess_overhead(const ExperimentLog& log, const Ratio& ratio, const Edition& edition) {
  if (log.overhead && is_well_known(ratio, edition)) return Verdict::measured;
  if (!ratio.is_bounded() || ratio.below(1)) return Verdict::inconclusive;
  return ratio.above(1) || *ratio.high - *ratio.low <= edition.gate.widest_useful_overhead
             ? Verdict::measured
             : Verdict::inconclusive;
}

// An interval narrows with the square root of the pairs; the gate decides when it no longer reaches the
// limit.
std::optional<double> more_time_to_decide(const Experiment& experiment, int pairs_for_bounds) {
  constexpr double kLongestWorthSaying = 24 * 3600;
  const Worsening worsening = worsening_of(experiment);
  const Estimate& value = worsening.value;
  const auto bound = value.estimate > worsening.limit ? value.low : value.high;
  double pairs_needed = pairs_for_bounds;
  if (bound) {
    const double shortfall = std::abs(*bound - value.estimate) / std::abs(worsening.limit - value.estimate);
    pairs_needed = experiment.pairs * shortfall * shortfall;
  }
  const double more_pairs = pairs_needed - experiment.pairs;
  const double seconds = std::max(more_pairs, 1.0) * experiment.duration_s / experiment.pairs;
  return more_pairs > 0 && seconds <= kLongestWorthSaying ? std::optional(seconds) : std::nullopt;
}

}  // namespace

const Metric& experiment_metric(const Observations& observations) {
  const Metric& metric = observations.plan.metric;
  const bool is_overhead = !observations.comparison && !observations.imported;
  return is_overhead && !metric.is_time() && !metric.series ? wall_time_metric() : metric;
}

bool Worsening::totals_within_limit() const { return of_totals <= limit + kRoundingSlack; }

Worsening worsening_of(const Experiment& experiment) {
  const Ratio& ratio = *experiment.ratio;
  const bool is_ratio = ratio.scale == Scale::ratio;
  // A difference has no baseline to take a percentage of, so any worsening counts.
  const double limit = is_ratio ? 1 + experiment.allowed_worsening() : 0;
  Worsening worsening{ratio, ratio.of_totals.value_or(ratio.estimate), is_ratio ? 1.0 : 0.0, limit};
  if (!experiment.higher_is_better) return worsening;

  const auto turned = [&](double value) { return is_ratio ? 1 / std::max(value, 1e-100) : -value; };
  worsening.value = {turned(ratio.estimate)};
  if (ratio.high) worsening.value.low = turned(*ratio.high);
  if (ratio.low) worsening.value.high = turned(*ratio.low);
  worsening.of_totals = turned(worsening.of_totals);
  return worsening;
}

Verdict verdict_of_interval(const Experiment& comparison, const Edition& edition) {
  const Worsening worsening = worsening_of(comparison);
  const double limit = worsening.limit + kRoundingSlack;
  // A difference is no percentage of anything, so it can only rule a gain out.
  if (comparison.min_speedup && comparison.ratio->scale == Scale::difference)
    return worsening.value.at_least(worsening.none) ? Verdict::regression : Verdict::inconclusive;
  if (worsening.value.at_most(limit) && worsening.totals_within_limit()) return Verdict::pass;
  // Work that was done in rare, long bursts may now be spread over every call, and be less in all.
  const bool is_better_in_total =
      comparison.min_speedup
          ? worsening.totals_within_limit()
          : !edition.former.slow_processes_are_discounted &&
                worsening.of_totals < worsening.none * (1 - edition.gate.gain_in_totals_that_forbids_alarm);
  return worsening.value.above(limit) && !is_better_in_total ? Verdict::regression : Verdict::inconclusive;
}

std::optional<Limitation> validity_problem(const Observations& observations, const Edition& edition,
                                           Pairing pairing) {
  return check_validity(observations, edition, pairing, observations.experiment()->pairs.size());
}

int fewest_pairs(const Observations& observations, const Edition& edition) {
  const PairingChoice choice = choose_pairing(observations, edition);
  const Metric& metric = experiment_metric(observations);
  const PairedValues values = paired_values(observations.experiment()->pairs, metric, choice.pairing);
  const stats::ErrorRates errors = experiment_error_rates(observations, edition, choice);
  return stats::fewest_values_for_bound(
      std::min(errors.low, errors.high) *
      share_of_error(*observations.experiment(), values, metric, choice.pairing, edition));
}

Experiment assess_experiment(const Observations& observations, const Edition& edition) {
  const ExperimentLog& log = *observations.experiment();
  const Metric& metric = experiment_metric(observations);
  const PairingChoice choice = choose_pairing(observations, edition);

  Experiment experiment;
  experiment.pairing = choice.pairing;
  experiment.pairing_reason = choice.reason;
  experiment.metric = metric.text;
  experiment.measured_as = measured_as(log, metric, choice.pairing);
  experiment.unit = metric.unit;
  experiment.higher_is_better = metric.higher_is_better();
  experiment.seed = observations.plan.seed;
  experiment.duration_s = log.duration_ns / 1e9;
  if (log.causal_experiments_ns) experiment.causal_experiments_s = *log.causal_experiments_ns / 1e9;
  for (const Pair* pair : paired_values(log.pairs, metric, choice.pairing).pairs) {
    experiment.order.emplace_back(observations.arm_name(pair->first));
  }
  experiment.pairs = std::ssize(experiment.order);
  experiment.solo_pairs = std::ssize(solo_processes(log.pairs, observations.main_arm()));
  if (observations.comparison) experiment.max_slowdown = observations.plan.tolerance();
  experiment.min_speedup = observations.plan.min_speedup;
  experiment.precision = observations.plan.precision;
  const stats::ErrorRates errors = experiment_error_rates(observations, edition, choice);
  experiment.ratio = estimate_ratio(log, metric, choice.pairing, errors, edition);
  if (observations.comparison && experiment.ratio &&
      verdict_of_interval(experiment, edition) == Verdict::inconclusive) {
    Experiment early = experiment;
    early.ratio = ratio_of_separate_arms(log, metric, choice.pairing, errors, edition);
    if (early.ratio && verdict_of_interval(early, edition) == Verdict::regression)
      experiment = std::move(early);
  }

  if (experiment.precision)
    experiment.reached_precision = precision_reached(observations, experiment, metric);
  if (experiment.ratio) {
    experiment.change = change_of(worsening_of(experiment));
    if (experiment.change == Change::faster &&
        !gain_holds_in_suite(observations, edition, experiment, errors))
      experiment.change = Change::none_shown;
    experiment.assessment = observations.comparison ? assess_gate(observations, edition, experiment, metric)
                                                    : assess_overhead(log, *experiment.ratio, edition);
    if (observations.comparison && experiment.assessment == Verdict::inconclusive) {
      experiment.more_time_to_decide_s = more_time_to_decide(experiment, fewest_pairs(observations, edition));
    }
  }
  if (is_ranked_comparison(observations)) assess_for_ranking(observations, edition, experiment);
  if (observations.failure) experiment.assessment = Verdict::failed;
  return experiment;
}

}  // namespace assay
