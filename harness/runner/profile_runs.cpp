// The processes of an ExperimentRun that run for a profile alone. Their times are dropped, and their trouble
// changes no verdict.
#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/schedule.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/runner/experiment_run.hpp"

namespace assay {

ExperimentRun::CausalTimes ExperimentRun::split_causal_time(Seconds whole) {
  constexpr double kUndelayedPart = 0.2;
  return {whole * kUndelayedPart, whole * (1 - kUndelayedPart)};
}

void ExperimentRun::add_profiler(Arm arm, bool is_untimed) {
  profilers_[arm] = instruments_.make_profiler({.kind = plan_.profile.value_or(ProfileKind::cpu),
                                                .sampler = plan_.sampler,
                                                .heap = plan_.heap,
                                                .executable = runners_[arm].launch().program,
                                                .timed_part_only = setup_.calibration.marks_timed_part,
                                                .causal = plan_.causal.value_or(CausalRequest{}),
                                                .seed = static_cast<std::uint64_t>(plan_.seed),
                                                .is_untimed = is_untimed});
}

bool ExperimentRun::profiles_have_enough() const {
  return std::all_of(kArms.begin(), kArms.end(),
                     [&](Arm arm) { return !profilers_[arm] || profilers_[arm]->has_enough(); });
}

// False if it was interrupted. The profile then holds as much as there is.
bool ExperimentRun::run_for_profile(const std::function<void()>& run_processes) {
  bool was_interrupted = false;
  try {
    run_processes();
  } catch (const WorkloadFailure& failure) {
    if (!so_far_.failure) so_far_.profiling_failure = failure.failure;
  } catch (const Error& error) {
    so_far_.profiling_failure = Failure{FailureKind::not_started, std::string(error.what()) + "."};
  } catch (const Interrupted&) {
    was_interrupted = true;
  }
  progress_.clear();
  return !was_interrupted;
}

// `time` is for all sittings together; a number of `processes` overrides it.
void ExperimentRun::run_causal_experiments(Seconds time, std::optional<std::int64_t> processes,
                                           const PairListener& listener) {
  if (so_far_.failure || so_far_.profiling_failure || log_.ending == Ending::interrupted) return;
  if (!profilers_.subject || !profilers_.subject->allow_experiments(true)) return;
  Profiler& profiler = *profilers_.subject;
  PairOrder order = order_for(Pairing::alternate, Length::sliced, Arm::subject);
  order.arms = {Arm::subject};
  std::int64_t& spent_ns = log_.causal_experiments_ns.emplace(log_.causal_experiments_ns.value_or(0));
  const auto is_done = [&] {
    return processes ? causal_processes_ >= *processes
                     : Seconds(spent_ns / 1e9) >= time || profiler.has_enough();
  };
  const bool ran_to_its_end = run_for_profile([&] {
    for (; !is_done(); ++causal_processes_) {
      progress_.experimenting(Seconds(spent_ns / 1e9));
      const auto began_at = working_time();
      Pair pair;
      run_pair(runners_, setup_, order, pair);
      spent_ns += std::chrono::nanoseconds(working_time() - began_at).count();
      listener(workload_cpu_ns());
    }
  });
  if (!ran_to_its_end && !so_far_.comparison) log_.ending = Ending::interrupted;

  profiler.allow_experiments(false);
}

bool ExperimentRun::profile_afterwards(std::vector<Arm> arms, Pairing pairing,
                                       const std::function<bool(Seconds)>& is_done) {
  arms_ = std::move(arms);
  return run_for_profile([&] {
    if (layouts_) move_to_layout_for_profile(assess_experiment(so_far_, kNewestEdition));
    const auto began_at = working_time();
    for (const Arm arm : arms_) add_profiler(arm);
    for (std::size_t index = 0; index == 0 || !is_done(working_time() - began_at); ++index) {
      progress_.profiling();
      const Arm first = first_in_pair(plan_.seed, pairing, index);
      Pair pair;
      run_pair(runners_, setup_, order_for(pairing, Length::normal, first), pair);
    }
  });
}

void ExperimentRun::profile_comparison(std::optional<Seconds> spare_time) {
  if (plan_.profile == ProfileKind::none || compares_heap(so_far_)) return;
  if (!pacer_ || so_far_.failure || log_.ending == Ending::interrupted) return;
  const Seconds time(plan_.time_s.value_or(kUsualTime.count()));
  if (plan_.profile == ProfileKind::causal) {
    const CausalTimes times = split_causal_time(time);
    profile_afterwards({Arm::subject}, Pairing::alternate,
                       [&](Seconds spent) { return spent >= times.undelayed; });
    if (plan_.inserts_delays()) run_causal_experiments(times.experiments, plan_.pairs, [](std::int64_t) {});
    return;
  }
  const Experiment result = assess_experiment(so_far_, kNewestEdition);
  if (!plan_.profile && (result.change == Change::none_shown || result.unit != Unit::nanoseconds)) return;
  // A gain is worth as long a look as a slowdown of its size.
  const bool is_wanted = plan_.profile || plan_.min_speedup || result.assessment != Verdict::pass ||
                         worsening_of(result).value.below(1 - plan_.max_slowdown);
  // A sampler's timers would run on while a relay stops it.
  profile_afterwards(
      arms_, result.pairing == Pairing::relay ? Pairing::alternate : result.pairing, [&](Seconds spent) {
        return spent >= std::min({Seconds(is_wanted ? 5 : 1), time, spare_time.value_or(time)});
      });
}

std::optional<Profile> ExperimentRun::finish_profile(Profiler& profiler) {
  const auto failure_of = [](const Error& error) {
    return Failure{FailureKind::nothing_measured, std::string(error.what()) + "."};
  };
  try {
    return profiler.finish(so_far_.failure.has_value());
  } catch (const NothingToProfile& error) {
    // A case that exists for its profile fails. A gate keeps its verdict.
    const bool is_gate = so_far_.comparison || !plan_.budgets.empty();
    (is_gate ? so_far_.profiling_failure : so_far_.failure) = failure_of(error);
  } catch (const Error& error) {
    so_far_.profiling_failure = failure_of(error);
  }
  return std::nullopt;
}

}  // namespace assay
