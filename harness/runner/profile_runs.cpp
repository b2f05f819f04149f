// The processes of an ExperimentRun that run for a profile alone. Their times are dropped, and their trouble
// changes no verdict.
#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/schedule.hpp"
#include "evidence/sections/change/call_time.hpp"
#include "evidence/sections/change/followed_change.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/runner/experiment_run.hpp"
#include "harness/runner/look_schedule.hpp"

namespace assay {
namespace {

// A gain is worth as long a look as a slowdown of its size. A change within the tolerance gets a glance.
Seconds time_to_explain(const Plan& plan, const Experiment& result) {
  constexpr Seconds kUsual{8};
  constexpr Seconds kGlance{1};
  if (plan.explain_time_s) return Seconds(*plan.explain_time_s);
  const bool is_wanted = plan.profile || plan.min_speedup || plan.acceptance ||
                         result.assessment != Verdict::pass ||
                         worsening_of(result).value.below(1 - plan.max_slowdown);
  return std::min(is_wanted ? kUsual : kGlance, Seconds(plan.time_s.value_or(kUsual.count())));
}

// By the rules that the record will apply. Absent if the samples cannot be turned into times, as when there
// are none. Throws Error if a profile cannot be made.
std::optional<bool> has_explained_change(const Observations& so_far,
                                         const PerArm<std::unique_ptr<Profiler>>& profilers) {
  const auto baseline = profilers.reference->samples_so_far();
  const auto candidate = profilers.subject->samples_so_far();
  if (!baseline || !candidate) return std::nullopt;
  const Experiment result = assess_experiment(so_far, kNewestEdition);
  const SampledEvent event = candidate->sampler.event;
  const auto time = call_time_of(so_far, result, event, kNewestEdition);
  if (!time) return std::nullopt;
  const auto change = follow_change(*baseline, *candidate, *time, {}, kNewestEdition);
  if (!change) return std::nullopt;
  return is_explained(*change, *time) || change_off_cpu_ns(so_far, result, event, *time, kNewestEdition);
}

// A suite's deadline is not passed for a pair that is known to take too long.
Seconds within_spare_time(Seconds wanted, std::optional<Seconds> spare_time, const ExperimentLog& log) {
  if (!spare_time) return wanted;
  const Seconds usual_pair(static_cast<double>(log.duration_ns) / 1e9 /
                           std::max(std::ssize(log.pairs), std::ptrdiff_t{1}));
  return usual_pair > *spare_time ? Seconds{} : std::min(wanted, *spare_time);
}

}  // namespace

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
    for (const Arm arm : arms_) add_profiler(arm, so_far_.comparison.has_value());
    for (std::size_t index = 0; index == 0 || !is_done(working_time() - began_at); ++index) {
      progress_.profiling();
      const Arm first = first_in_pair(plan_.seed, pairing, index);
      Pair pair;
      run_pair(runners_, setup_, order_for(pairing, Length::normal, first), pair);
    }
  });
}

void ExperimentRun::sample_change(Pairing pairing, Seconds time) {
  ChangeSampling& sampling = log_.change_sampling.emplace(ChangeSampling{.limit_s = time.count()});
  if (time <= Seconds{} && !plan_.profile) return;
  LookSchedule schedule(time);
  bool is_hopeless = false;
  const bool ran_to_its_end = profile_afterwards(arms_, pairing, [&](Seconds spent) {
    if (schedule.end_pair(spent)) {
      const auto began_at = working_time();
      const auto is_explained = has_explained_change(so_far_, profilers_);
      if (is_explained == true) sampling.ending = SamplingEnd::accounted_for;
      is_hopeless = !is_explained.has_value() && profiles_have_enough();
      spent += working_time() - began_at;
      schedule.end_look(spent);
    }
    sampling.duration_s = spent.count();
    return sampling.ending == SamplingEnd::accounted_for || is_hopeless || !schedule.has_time_for_pair();
  });
  if (so_far_.profiling_failure || is_hopeless) sampling.ending = SamplingEnd::failed;
  if (!ran_to_its_end) sampling.ending = SamplingEnd::interrupted;
}

void ExperimentRun::profile_comparison(std::optional<Seconds> spare_time) {
  constexpr Seconds kTimeForAskedProfile{5};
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
  // A sampler's timers would run on while a relay stops it.
  const Pairing pairing = result.pairing == Pairing::relay ? Pairing::alternate : result.pairing;
  const bool shows_change = result.change != Change::none_shown && result.unit == Unit::nanoseconds;
  if (shows_change && plan_.profile != ProfileKind::heap)
    return sample_change(pairing, within_spare_time(time_to_explain(plan_, result), spare_time, log_));
  if (!plan_.profile) return;
  const Seconds limit = within_spare_time(std::min(kTimeForAskedProfile, time), spare_time, log_);
  profile_afterwards(arms_, pairing, [&](Seconds spent) { return spent >= limit; });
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
