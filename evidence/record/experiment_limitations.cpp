#include "evidence/record/experiment_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

struct Facts {
  const Observations& observations;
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
  return Limitation{"interrupted",
                    "The run was interrupted; the record holds what had been measured by then.",
                    "Let the run finish."};
}

Finding few_pairs(const Facts& facts) {
  const auto& ratio = facts.experiment.ratio;
  if (!ratio || ratio->is_bounded()) return {};
  const int needed = fewest_pairs(facts.observations);
  // In a large suite a case can pass with fewer pairs than an alarm would take.
  if (facts.experiment.assessment == Verdict::pass) return {};
  return Limitation{
      "few_pairs",
      fmt::format("Only {} ran, and an interval needs {}, so the ratio is a reading without bounds.",
                  counted(facts.experiment.pairs, "pair"), needed),
      fmt::format("Allow more time, or ask for at least {} pairs.", needed)};
}

Finding wide_interval(const Facts& facts) {
  const auto& ratio = facts.experiment.ratio;
  if (!ratio || !ratio->is_bounded() || facts.experiment.assessment != Verdict::inconclusive) return {};
  if (!facts.observations.comparison) {
    return Limitation{"overhead_unknown", "The pairs are too noisy to say what profiling cost.",
                      "Allow more time, or use a quieter machine."};
  }
  const Worsening worsening = worsening_of(facts.experiment);
  if (worsening.value.above(worsening.limit) || worsening.value.at_most(worsening.limit)) return {};
  const auto more = facts.experiment.more_time_to_decide_s;
  return Limitation{"wide_interval", "The interval reaches to both sides of the tolerance.",
                    more ? fmt::format("Measure for about {} more.", format_ns(*more * 1e9))
                         : "The estimate is so near the tolerance that more time is unlikely to decide."};
}

Finding failed_check(const Facts& facts) {
  if (auto problem = validity_problem(facts.observations, facts.experiment.pairing)) return problem;
  if (!facts.log.fell_back_after) return {};
  const auto& pairs = facts.log.pairs;
  const auto fine =
      std::find_if(pairs.begin(), pairs.end(), [](const Pair& pair) { return !is_solo(pair.pairing); });
  auto problem = fine == pairs.end()
                     ? std::nullopt
                     : check_validity(facts.observations, fine->pairing, *facts.log.fell_back_after);
  if (problem)
    problem->remedy = "Assay fell back to alternating whole processes, which is valid but needs more time.";
  return problem;
}

Finding stalls(const Facts& facts) {
  constexpr double kWorthSaying = 0.03;
  if (!facts.observations.comparison || !facts.experiment.ratio) return {};
  const Worsening worsening = worsening_of(facts.experiment);
  const bool blocks_pass = worsening.value.at_most(worsening.limit) && !worsening.totals_within_limit();
  const bool is_ratio = facts.experiment.ratio->scale == Scale::ratio;
  const bool stands_out = is_ratio && worsening.of_totals > worsening.value.estimate + kWorthSaying &&
                          worsening.value.below(worsening.of_totals);
  if (!blocks_pass && !stands_out) return {};
  const auto shown = [&](double value) { return is_ratio ? format_change(value) : format_count(value); };
  return Limitation{
      "stalls",
      fmt::format("In total the candidate is {} worse, but typically {}: occasional long calls, which "
                  "the interval discounts, weigh on it.",
                  shown(worsening.of_totals), shown(worsening.value.estimate)),
      "Look for rare slow paths. A budget on p99 or max gates them directly."};
}

Finding rare_stalls(const Facts& facts) {
  if (!facts.compares_time()) return {};
  double total_ns = 0;
  double longest_ns = 0;
  for (const Pair* pair :
       paired_values(facts.log.pairs, wall_time_metric(), facts.experiment.pairing).pairs) {
    const Turn timed = timed_part(*pair->subject);
    const double own_ns =
        traits_of(pair->pairing).time_basis == TimeBasis::cpu ? timed.cpu_ns : timed.wall_ns;
    total_ns += own_ns;
    longest_ns = std::max(longest_ns, own_ns);
  }
  return Limitation{
      "rare_stalls",
      fmt::format("The candidate was timed for {} in all, and at most {} in one process. Stalls that are "
                  "rarer, or come later, would not be seen.",
                  format_ns(total_ns), format_ns(longest_ns)),
      "Set the number of calls or pairs to cover the period that matters."};
}

Finding code_layout(const Facts& facts) {
  if (!facts.compares_time()) return {};
  return Limitation{
      "code_layout",
      "These two binaries were compared, not their sources: code that only moves can change speed.",
      "Configure with ASSAY_STABLE_LAYOUT=ON, or compare instructions."};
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
  constexpr double kLeastDifferenceNs = 5e6;
  constexpr double kLeastFactor = 2;
  const auto reference = setup_ns_of(facts.log, Arm::reference);
  const auto subject = setup_ns_of(facts.log, Arm::subject);
  if (!facts.observations.comparison || !reference || !subject) return {};
  const auto [shorter, longer] = std::minmax(*reference, *subject);
  if (longer - shorter < kLeastDifferenceNs || longer < shorter * kLeastFactor) return {};
  return Limitation{
      "setup_differs",
      fmt::format("Untimed set-up takes {} in the baseline and {} in the candidate. The ratio leaves it out.",
                  format_ns(*reference), format_ns(*subject)),
      "If set-up matters, time it in a case of its own."};
}

Finding unequal_iterations(const Facts& facts) {
  const auto& pairs = facts.log.pairs;
  const bool unequal = std::any_of(pairs.begin(), pairs.end(), [](const Pair& pair) {
    return is_usable(pair.reference) && is_usable(pair.subject) &&
           timed_part(*pair.reference).calls != timed_part(*pair.subject).calls;
  });
  if (!unequal) return {};
  return Limitation{"unequal_iterations",
                    "The arms ran different numbers of iterations, which can bias a ratio by about 1%.",
                    "Remove MinTime from the benchmark, or register its target with assay_add_benchmarks."};
}

Finding differing_outputs(const Facts& facts) {
  if (std::none_of(facts.log.pairs.begin(), facts.log.pairs.end(), outputs_differ)) return {};
  const bool varies = facts.main_arm && facts.main_arm->stdout_varies.value_or(false);
  return Limitation{
      "outputs_differ",
      varies ? "Standard output differs from run to run, so it cannot show that the arms did the same work."
             : "The arms printed different output, so they may not have done the same work.",
      "Check that the difference is intended. --require-same-output makes it a failure."};
}

Finding heavy_output(const Facts& facts) {
  constexpr double kThrottlingBytesPerMs = 100e3;
  constexpr double kPipeBytes = 1 << 20;
  if (!facts.main_arm || !facts.main_arm->wall_ms) return {};
  const double bytes = static_cast<double>(facts.main_arm->stdout_bytes.value_or(0)) +
                       facts.main_arm->stderr_bytes.value_or(0);
  if (bytes < kPipeBytes || bytes < kThrottlingBytesPerMs * *facts.main_arm->wall_ms) return {};
  return Limitation{
      "heavy_output",
      fmt::format("The workload prints {} so fast that hashing it may have held the workload up.",
                  format_bytes(bytes)),
      "Have it write to a file in {scratch}, or to /dev/null."};
}

Finding batched_calls(const Facts& facts) {
  if (!facts.main_arm || !facts.main_arm->per_call || facts.main_arm->per_call->batch_size <= 1) return {};
  return Limitation{
      "batched_calls",
      fmt::format("Calls were timed in batches of {:.0f}, so percentiles, minimum and maximum are those "
                  "of batch means.",
                  facts.main_arm->per_call->batch_size),
      "For the spread of single calls, register the code as a callable that takes 2 µs or more."};
}

Finding concurrency_unused(const Facts& facts) {
  if (facts.experiment.assessment != Verdict::inconclusive) return {};
  if (!choose_pairing(facts.observations).concurrency_would_help) return {};
  return Limitation{
      "not_concurrent", "The processes ran one after the other, which is several times noisier than a duet.",
      "If two copies of the command may run at once, say so with --concurrent (CONCURRENT in CMake)."};
}

Finding instructions_only(const Facts& facts) {
  if (!facts.log.instruction_counter) return {};
  return Limitation{
      "instructions_only",
      fmt::format("Instructions are not time: cache misses, waiting and the kernel are left out{}.",
                  ran_under_valgrind(facts.log) ? ", and under Valgrind no time was measured" : ""),
      "Confirm with the metric wall_time."};
}

constexpr std::array kExperimentRules{
    interrupted,       few_pairs,          wide_interval, failed_check,       stalls,
    differing_outputs, concurrency_unused, setup_differs, unequal_iterations, heavy_output,
    instructions_only, batched_calls,      rare_stalls,   code_layout};

}  // namespace

void add_experiment_limitations(const Observations& observations, const Record& record,
                                Limitations& limitations) {
  if (const auto& failure = observations.profiling_failure) {
    std::string text = "Profiling stopped, which changes no verdict: " + failure->message;
    if (const auto lines = split_lines(failure->stderr_tail); !lines.empty())
      text += fmt::format(" Its error output ends: {}", abbreviate(printable(lines.back()), 200));
    limitations.push_back({"profiling_failed", text, "See `assay doctor`, or measure with --profile none."});
  }
  const Experiment* experiment = record.experiment();
  if (experiment == nullptr) return;
  const Facts facts{observations, *observations.experiment(), *experiment, record.main_arm()};
  for (const auto rule : kExperimentRules) {
    if (auto limitation = rule(facts)) limitations.push_back(std::move(*limitation));
  }
}

}  // namespace assay
