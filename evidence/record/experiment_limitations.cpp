#include "evidence/record/experiment_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/gate.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/overhead.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/slow_mode.hpp"
#include "evidence/gate/solo_witness.hpp"
#include "evidence/gate/validity.hpp"
#include "evidence/record/layout_limitations.hpp"

namespace assay {
namespace {

struct Facts {
  const Observations& observations;
  const Edition& edition;
  const ExperimentLog& log;
  const Experiment& experiment;
  const std::optional<ArmSummary>& main_arm;

  bool compares_time() const {
    return observations.comparison && experiment.ratio && experiment.unit == Unit::nanoseconds;
  }
};

using Finding = std::optional<Limitation>;

Finding interrupted(const Facts& facts) {
  if (facts.log.ending != Ending::interrupted) return {};
  return Limitation("interrupted");
}

Finding few_pairs(const Facts& facts) {
  const auto& ratio = facts.experiment.ratio;
  if (!ratio || ratio->is_bounded()) return {};
  const int needed = fewest_pairs(facts.observations, facts.edition);
  // In a large suite a case can pass with fewer pairs than an alarm would take.
  if (facts.experiment.assessment == Verdict::pass) return {};
  return Limitation("few_pairs", {{"pairs", facts.experiment.pairs}, {"needed", needed}});
}

Finding overhead_unknown(const Facts& facts) {
  const auto& ratio = facts.experiment.ratio;
  if (facts.observations.comparison || !ratio || !ratio->is_bounded()) return {};
  const bool is_wide = facts.log.overhead && relative_margin(ratio, facts.edition) > 1;
  if (!is_wide && facts.experiment.assessment != Verdict::inconclusive) return {};
  const PairingChoice choice = choose_pairing(facts.observations, facts.edition);
  Figures figures{{"needs_concurrency", choice.concurrency_would_help}};
  if (choice.obstacle == Obstacle::fixed_pairs) figures.add({"has_fixed_pairs", true});
  if (choice.obstacle == Obstacle::no_time) {
    const auto needed_s = time_with_overhead_pairs(facts.observations, facts.edition);
    constexpr double kRoomToSpare = 1.5;  // the next run's warm-up may be slower
    figures.add({"lacks_time", true});
    if (needed_s) figures.add({"time_s", std::ceil(*needed_s * kRoomToSpare)});
  }
  return Limitation("overhead_unknown", figures);
}

Finding failed_beside_its_copy(const Facts& facts) {
  if (!facts.log.overhead || !facts.log.overhead->paired_failure) return {};
  return Limitation("failed_in_pair", {{"message", *facts.log.overhead->paired_failure}});
}

Finding wide_interval(const Facts& facts) {
  const auto& ratio = facts.experiment.ratio;
  if (!facts.observations.comparison || !ratio || !ratio->is_bounded() ||
      facts.experiment.assessment != Verdict::inconclusive)
    return {};
  if (facts.observations.identity.ranking) return {};  // it has no tolerance
  const Worsening worsening = worsening_of(facts.experiment);
  if (worsening.value.above(worsening.limit) || worsening.value.at_most(worsening.limit)) return {};
  const auto more = facts.experiment.more_time_to_decide_s;
  return Limitation("wide_interval", {{"more_ns", more ? std::optional(*more * 1e9) : std::nullopt}});
}

Finding failed_check(const Facts& facts) {
  if (auto problem = validity_problem(facts.observations, facts.edition, facts.experiment.pairing))
    return problem;
  if (!facts.log.fell_back_after) return {};
  const auto& pairs = facts.log.pairs;
  const auto fine =
      std::find_if(pairs.begin(), pairs.end(), [](const Pair& pair) { return !is_solo(pair.pairing); });
  auto problem = fine == pairs.end() ? std::nullopt
                                     : check_validity(facts.observations, facts.edition, fine->pairing,
                                                      *facts.log.fell_back_after);
  return problem ? Finding(problem->with({"fell_back", true})) : std::nullopt;
}

Finding solo_pairs_undecided(const Facts& facts) {
  const Experiment& experiment = facts.experiment;
  if (!facts.observations.comparison || !experiment.ratio || experiment.assessment != Verdict::inconclusive)
    return {};
  const Verdict verdict = verdict_of_interval(experiment, facts.edition);
  const SoloWitness witness = hear_solo_pairs(facts.observations, facts.edition, experiment.pairing);
  if (verdict == Verdict::inconclusive || witness.refutes || witness.backs(verdict)) return {};
  return Limitation("solo_pairs_undecided", witness.figures);
}

Finding relay_failed(const Facts& facts) {
  if (!facts.log.relay_failure) return {};
  return Limitation("relay_failed", {{"message", *facts.log.relay_failure}});
}

// What the last decimal of an arm's printed figure is worth, as a share of it. Whole numbers count as exact.
// A figure that loses its trailing zeros shows them in other runs.
std::optional<double> share_of_last_decimal(const Facts& facts, Arm arm) {
  const Metric& metric = facts.observations.plan.metric;
  if (!facts.observations.comparison || metric.kind != MetricKind::output) return {};
  std::optional<double> finest;
  for (const Pair& pair : facts.log.pairs) {
    if (!is_usable(pair[arm])) continue;
    const double value = std::abs(metric_value(*pair[arm], metric, pair.pairing).value_or(0));
    const auto step = pair[arm]->output_step;
    const double share = value > 0 ? step.value_or(0) / value : step ? 1 : 0;
    finest = std::min(finest.value_or(share), share);
  }
  return finest;
}

// Rounding to the same decimal never turns an order round, however coarse it is. So a ranking stands.
Finding rounded_figures(const Facts& facts) {
  if (!facts.observations.identity.ranking) return {};
  const auto share =
      std::max(share_of_last_decimal(facts, Arm::reference), share_of_last_decimal(facts, Arm::subject));
  if (share <= facts.edition.notable.most_hidden_by_rounding) return {};
  return Limitation("rounded_figures", {{"step_percent", std::min(*share, 1.0) * 100}});
}

// Rounding alike, the arms would agree exactly.
Finding coarse_figure(const Facts& facts) {
  const Plan& plan = facts.observations.plan;
  const auto finest = share_of_last_decimal(facts, Arm::subject);
  if (!finest || facts.observations.identity.ranking) return {};
  // Rounding may add a whole step to a gain, so the gain must have that much to spare.
  double spare = plan.tolerance();
  if (plan.min_speedup) {
    if (facts.experiment.assessment != Verdict::pass) return {};
    const Worsening worsening = worsening_of(facts.experiment);
    spare = worsening.limit - *worsening.value.high;
  }
  if (*finest <=
      spare + most_hidden_beyond_limit(facts.edition.notable.most_hidden_by_rounding, plan, facts.edition))
    return {};
  return Limitation("coarse_figure", {{"step_percent", std::min(*finest, 1.0) * 100}});
}

Finding stalls(const Facts& facts) {
  if (!facts.observations.comparison || !facts.experiment.ratio) return {};
  const Worsening worsening = worsening_of(facts.experiment);
  const bool blocks_pass = !facts.observations.identity.ranking && worsening.value.at_most(worsening.limit) &&
                           !worsening.totals_within_limit();
  const bool is_ratio = facts.experiment.ratio->scale == Scale::ratio;
  const bool stands_out =
      is_ratio && worsening.of_totals > worsening.value.estimate + facts.edition.notable.notable_stalls &&
      worsening.value.below(worsening.of_totals);
  if (!blocks_pass && !stands_out) return {};
  return Limitation("stalls", {{"totals", worsening.of_totals},
                               {"typical", worsening.value.estimate},
                               {"unit", is_ratio ? "change" : "count"}});
}

Finding slow_mode(const Facts& facts) {
  if (!facts.compares_time() || facts.experiment.assessment != Verdict::inconclusive) return {};
  return open_slow_mode(facts.observations, facts.edition, facts.experiment);
}

Finding rare_stalls(const Facts& facts) {
  if (!facts.compares_time()) return {};
  double total_ns = 0;
  double longest_ns = 0;
  std::vector<const Pair*> pairs =
      paired_values(facts.log.pairs, wall_time_metric(), facts.experiment.pairing).pairs;
  if (facts.log.unbroken_checks) {
    for (const Pair& check : *facts.log.unbroken_checks) {
      if (is_usable(check.subject)) pairs.push_back(&check);
    }
  }
  for (const Pair* pair : pairs) {
    const Turn timed = timed_part(*pair->subject);
    const double own_ns =
        traits_of(pair->pairing).time_basis == TimeBasis::cpu ? timed.cpu_ns : timed.wall_ns;
    total_ns += own_ns;
    longest_ns = std::max(longest_ns, own_ns);
  }
  const bool is_cpu_time = traits_of(facts.experiment.pairing).time_basis == TimeBasis::cpu;
  return Limitation("rare_stalls",
                    {{"total_ns", total_ns},
                     {"longest_ns", longest_ns},
                     {"in_cpu_time", is_cpu_time ? std::optional(true) : std::nullopt},
                     {"processes", pairs.size()},
                     {"rarest_percent", 100 * rarest_mode_seen(std::ssize(pairs), facts.edition)}});
}

// The shortest, since other programs only ever add to it. Absent for commands.
std::optional<double> setup_ns_of(const ExperimentLog& log, Arm arm) {
  std::optional<double> shortest;
  for (const Pair& pair : log.pairs) {
    if (!is_usable(pair[arm]) || !pair[arm]->setup_ns) continue;
    const double setup_ns = *pair[arm]->setup_ns;
    shortest = std::min(shortest.value_or(setup_ns), setup_ns);
  }
  return shortest;
}

Finding setup_differs(const Facts& facts) {
  const auto reference = setup_ns_of(facts.log, Arm::reference);
  const auto subject = setup_ns_of(facts.log, Arm::subject);
  if (!facts.observations.comparison || !reference || !subject) return {};
  if (facts.observations.workload.baseline.case_name) return {};  // each case has a set-up of its own
  const auto [shorter, longer] = std::minmax(*reference, *subject);
  if (longer - shorter < facts.edition.notable.least_setup_difference_ns ||
      longer < shorter * facts.edition.notable.least_setup_factor)
    return {};
  return Limitation("setup_differs", {{"baseline_ns", reference}, {"candidate_ns", subject}});
}

Finding unequal_iterations(const Facts& facts) {
  if (facts.log.loops == Loops::unbroken) return {};  // each arm is meant to run its own length
  if (facts.observations.workload.kind == WorkloadKind::nanobench) return {};  // its batches may differ
  if (facts.observations.workload.alternatives == true) return {};
  const auto& pairs = facts.log.pairs;
  const bool unequal = std::any_of(pairs.begin(), pairs.end(), [](const Pair& pair) {
    return is_usable(pair.reference) && is_usable(pair.subject) &&
           timed_part(*pair.reference).calls != timed_part(*pair.subject).calls;
  });
  if (!unequal) return {};
  return Limitation("unequal_iterations");
}

Finding differing_outputs(const Facts& facts) {
  // A test checks its own results, and prints its times and its folders.
  const WorkloadFacts& workload = facts.observations.workload;
  if (workload.test && !workload.outputs) return {};
  if (std::none_of(facts.log.pairs.begin(), facts.log.pairs.end(), outputs_differ)) return {};
  const bool varies = facts.main_arm && facts.main_arm->stdout_varies.value_or(false);
  return Limitation("outputs_differ", {{"varies", varies}});
}

Finding heavy_output(const Facts& facts) {
  constexpr double kPipeBytes = 1 << 20;
  if (!facts.main_arm || !facts.main_arm->wall_ms) return {};
  const double bytes = static_cast<double>(facts.main_arm->stdout_bytes.value_or(0)) +
                       facts.main_arm->stderr_bytes.value_or(0);
  if (bytes < kPipeBytes || bytes < facts.edition.notable.throttling_bytes_per_ms * *facts.main_arm->wall_ms)
    return {};
  return Limitation("heavy_output", {{"bytes", bytes}});
}

Finding batched_calls(const Facts& facts) {
  if (!facts.main_arm || !facts.main_arm->per_call || facts.main_arm->per_call->batch_size <= 1) return {};
  return Limitation("batched_calls", {{"batch_size", facts.main_arm->per_call->batch_size}});
}

Finding concurrency_unused(const Facts& facts) {
  if (!facts.observations.comparison) return {};
  if (facts.experiment.assessment != Verdict::inconclusive && !facts.observations.identity.ranking) return {};
  if (!choose_pairing(facts.observations, facts.edition).concurrency_would_help) return {};
  return Limitation("not_concurrent");
}

Finding instructions_only(const Facts& facts) {
  if (!facts.log.instruction_counter) return {};
  return Limitation("instructions_only", {{"by_valgrind", ran_under_valgrind(facts.log)}});
}

constexpr std::array kExperimentRules{interrupted,
                                      few_pairs,
                                      overhead_unknown,
                                      failed_beside_its_copy,
                                      wide_interval,
                                      failed_check,
                                      solo_pairs_undecided,
                                      relay_failed,
                                      coarse_figure,
                                      rounded_figures,
                                      slow_mode,
                                      stalls,
                                      differing_outputs,
                                      concurrency_unused,
                                      setup_differs,
                                      unequal_iterations,
                                      heavy_output,
                                      instructions_only,
                                      batched_calls,
                                      rare_stalls};

}  // namespace

void add_experiment_limitations(const Observations& observations, const Edition& edition,
                                const Record& record, Limitations& limitations) {
  if (const auto& failure = observations.profiling_failure) {
    const auto lines = split_lines(failure->stderr_tail);
    limitations.push_back(
        Limitation("profiling_failed",
                   {{"message", failure->message},
                    {"last_error_line", lines.empty() ? std::nullopt : std::optional(lines.back())}}));
  }
  const Experiment* experiment = record.experiment();
  if (experiment == nullptr) return;
  const Facts facts{observations, edition, *observations.experiment(), *experiment, record.main_arm()};
  for (const auto rule : kExperimentRules) {
    if (auto limitation = rule(facts)) limitations.push_back(std::move(*limitation));
  }
  if (observations.comparison) add_layout_limitations(observations, edition, *experiment, limitations);
}

}  // namespace assay
