// The processes of an ExperimentRun that run for a profile alone. Their times are dropped, and their trouble
// changes no verdict.
#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/schedule.hpp"
#include "harness/runner/experiment_run.hpp"

namespace assay {

ExperimentRun::CausalTimes ExperimentRun::split_causal_time(Seconds whole) {
  constexpr double kUndelayedPart = 0.2;
  return {whole * kUndelayedPart, whole * (1 - kUndelayedPart)};
}

// False if it was interrupted. The profile then holds as much as there is.
bool ExperimentRun::run_for_profile(const std::function<void()>& run_processes) {
  bool was_interrupted = false;
  try {
    run_processes();
  } catch (const WorkloadFailure& failure) {
    if (!observations_.failure) observations_.profiling_failure = failure.failure;
  } catch (const Error& error) {
    observations_.profiling_failure = Failure{FailureKind::not_started, std::string(error.what()) + "."};
  } catch (const Interrupted&) {
    was_interrupted = true;
  }
  progress_.clear();
  return !was_interrupted;
}

// `time` is for all sittings together.
void ExperimentRun::run_causal_experiments(Seconds time, const PairListener& listener) {
  if (observations_.failure || observations_.profiling_failure || log_.ending == Ending::interrupted) return;
  if (!profilers_.contains(Arm::subject) || !profilers_[Arm::subject]->allow_experiments(true)) return;
  Profiler& profiler = *profilers_[Arm::subject];
  PairOrder order = order_for(Pairing::alternate, Length::sliced, Arm::subject);
  order.arms = {Arm::subject};
  std::int64_t& spent_ns = log_.causal_experiments_ns.emplace(log_.causal_experiments_ns.value_or(0));
  const auto is_done = [&] {
    const auto& wanted = observations_.plan.pairs;
    return wanted ? causal_processes_ >= *wanted : Seconds(spent_ns / 1e9) >= time || profiler.has_enough();
  };
  // A benchmark that its library times reports its calls once a repetition.
  constexpr std::int64_t kSlices = 100;
  std::optional<std::int64_t>& turns = setup_.calibration.pace.turns;
  const auto usual_turns =
      log_.timing == Timing::library && turns == 1 ? std::exchange(turns, kSlices) : turns;
  const bool ran_to_its_end = run_for_profile([&] {
    for (; !is_done(); ++causal_processes_) {
      if (progress_.is_due())
        progress_.show(fmt::format("{}: {:.1f} s of experiments", abbreviate(observations_.workload.name, 30),
                                   spent_ns / 1e9));
      const auto began_at = Clock::now();
      Pair pair;
      run_pair(rig_, setup_, order, pair);
      spent_ns += static_cast<std::int64_t>(nanoseconds_since(began_at));
      listener(rig_.used_cpu_ns());
    }
  });
  if (!ran_to_its_end && !observations_.comparison) log_.ending = Ending::interrupted;
  turns = usual_turns;
  profiler.allow_experiments(false);
}

void ExperimentRun::profile_afterwards(std::vector<Arm> arms, Pairing pairing, Seconds time) {
  const auto began_at = Clock::now();
  arms_ = std::move(arms);
  run_for_profile([&] {
    for (const Arm arm : arms_) add_profiler(arm);
    for (std::size_t index = 0; index == 0 || Clock::now() - began_at < time; ++index) {
      if (progress_.is_due()) progress_.show(observations_.workload.name + ": profiling");
      const Arm first = first_in_pair(observations_.plan.seed, pairing, index);
      Pair pair;
      run_pair(rig_, setup_, order_for(pairing, Length::normal, first), pair);
    }
  });
}

void ExperimentRun::profile_comparison() {
  const Plan& plan = observations_.plan;
  if (plan.profile == ProfileKind::none || compares_heap(observations_)) return;
  if (!pacer_ || observations_.failure || log_.ending == Ending::interrupted) return;
  const Seconds time(plan.time_s.value_or(kUsualTime.count()));
  if (plan.profile == ProfileKind::causal) {
    const CausalTimes times = split_causal_time(time);
    profile_afterwards({Arm::subject}, Pairing::alternate, times.undelayed);
    if (plan.inserts_delays()) run_causal_experiments(times.experiments, [](std::int64_t) {});
    return;
  }
  const Experiment result = assess_experiment(observations_, kNewestEdition);
  if (!plan.profile && (result.change == Change::none_shown || result.unit != Unit::nanoseconds)) return;
  const bool is_wanted = plan.profile || result.assessment != Verdict::pass;
  profile_afterwards(arms_, result.pairing, std::min(Seconds(is_wanted ? 5 : 1), time));
}

}  // namespace assay
