#include "harness/runner/experiment_run.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/schedule.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "evidence/record/readings.hpp"
#include "harness/runner/instructions.hpp"
#include "harness/runner/pairings/turn_length.hpp"

namespace assay {
namespace {

std::string in_words(Obstacle obstacle) {
  return Wording(kNewestEdition).say("obstacle", {{"obstacle", obstacle}});
}

CaseSetup setup_for(const Observations& observations) {
  CaseSetup setup{make_adapter(observations.workload)};
  setup.read_scheduler_times = observations.plan.concurrent;
  for (const Metric& metric : observations.plan.metrics()) {
    if (!metric.pattern.empty()) setup.output_pattern.emplace(metric.pattern);
    if (metric.kind == MetricKind::instructions) setup.counter = choose_instruction_counter();
    // The heap profiler and the timeline's collector say themselves why one of theirs is missing.
    if (metric.needs_heap_profile() || metric.series) continue;
    if (!metric.is_time() && metric.kind != MetricKind::peak_rss) setup.needed_values.push_back(metric.name);
  }
  if (setup.counter == protocol::Counter::none) {
    setup.timeline =
        std::make_unique<TimelineCollector>(observations.plan, observations.workload.is_comparison());
  } else if (!observations.plan.series_metrics().empty()) {
    throw Error("zones, phases and marks cannot be timed while instructions are counted; use two workloads");
  }
  return setup;
}

ExperimentLog& begin_log(Observations& observations) {
  return (observations.workload.is_comparison() ? observations.comparison : observations.paired_execution)
      .emplace();
}

}  // namespace

ExperimentRun::ExperimentRun(Stage& stage, Observations& observations)
    : observations_(observations),
      log_(begin_log(observations)),
      rig_(stage, observations.workload, Seconds(observations.plan.timeout_s)),
      setup_(setup_for(observations)) {
  // Counting instructions and sampling do not mix.
  if (setup_.counter != protocol::Counter::none) observations.plan.profile = ProfileKind::none;
  arms_ = {Arm::reference};
  if (observations.comparison || observations.plan.profile != ProfileKind::none)
    arms_.push_back(Arm::subject);
}

void ExperimentRun::add_profiler(Arm arm) {
  const Plan& plan = observations_.plan;
  profilers_[arm] = make_profiler({.kind = plan.profile.value_or(ProfileKind::cpu),
                                   .sampler = plan.sampler,
                                   .heap = plan.heap,
                                   .executable = resolve_arm(observations_.workload, arm).program,
                                   .timed_part_only = setup_.calibration.marks_timed_part,
                                   .causal = plan.causal.value_or(CausalRequest{}),
                                   .seed = static_cast<std::uint64_t>(plan.seed)});
}

void ExperimentRun::prepare() {
  const bool is_one_program = !observations_.comparison && !observations_.workload.profiled.command;
  setup_.calibration =
      setup_.adapter->calibrate(rig_, std::span(arms_).first(is_one_program ? 1 : arms_.size()));
  Calibration& calibration = setup_.calibration;
  if (observations_.plan.calls) calibration.pace.calls_per_process = observations_.plan.calls;
  log_.timing = calibration.timing;
  if (calibration.pace.turn_setup_ns > 0)
    log_.turn_setup_ns = static_cast<std::int64_t>(calibration.pace.turn_setup_ns);

  if (setup_.counter != protocol::Counter::none) {
    const bool by_valgrind = setup_.counter == protocol::Counter::valgrind;
    if (log_.timing == Timing::library) {
      throw Error("instructions cannot be counted, because {}", in_words(Obstacle::library_times));
    }
    if (by_valgrind && log_.timing == Timing::turns && !calibration.toggles_valgrind) {
      throw Error(
          "Assay was built without Valgrind's headers; install valgrind, and rebuild Assay and the workload");
    }
    log_.instruction_counter = by_valgrind ? "valgrind" : "hardware counters";
  }
  if (const auto asked = observations_.plan.pairing) {
    if (const auto obstacle = obstacle_to(*asked, observations_)) {
      throw Error("{} cannot be paired as {}: {}", printable(observations_.workload.name), name_of(*asked),
                  in_words(*obstacle));
    }
  }
  if (!observations_.comparison && arms_.size() == 2) add_profiler(Arm::subject);
  if (compares_heap(observations_)) {
    for (const Arm arm : kArms) add_profiler(arm);
  }
}

PairOrder ExperimentRun::order_for(Pairing pairing, Length length, Arm first) const {
  PairOrder order{pairing, first, length, false, arms_, {}, observations_.plan.seed, log_.pairs.size()};
  for (const auto& [arm, profiler] : profilers_) order.profilers[arm] = profiler.get();
  return order;
}

// If only the profiled arm fails, the pair is run again without it, and so are the rest.
void ExperimentRun::run_and_keep(const PairOrder& order, std::vector<Pair>& pairs) {
  Pair pair;
  try {
    run_pair(rig_, setup_, order, pair);
    pairs.push_back(std::move(pair));
  } catch (WorkloadFailure& failure) {
    if (observations_.comparison || failure.arm == Arm::reference) {
      pair[failure.arm] = std::move(failure.process);
      pairs.push_back(std::move(pair));
      throw;
    }
    observations_.profiling_failure = failure.failure;
    arms_ = {Arm::reference};
  }
}

void ExperimentRun::warm_up() {
  while (std::ssize(log_.warmups) < observations_.plan.warmups) {
    const Arm first = first_in_warmup(observations_.plan.seed, log_.warmups.size());
    PairOrder order = order_for(Pairing::alternate, Length::brief, first);
    order.is_warm_up = true;
    const bool is_built_by_cmake = observations_.main().build && observations_.main().build->generator;
    if (log_.warmups.empty() && observations_.comparison && is_built_by_cmake)
      order.opened_libraries = &opened_libraries_;
    run_and_keep(order, log_.warmups);
  }
}

void ExperimentRun::choose_turn_length() {
  Pace& pace = setup_.calibration.pace;
  if (!observations_.comparison || log_.warmups.empty() || !can_lengthen_turns(pace)) return;
  if (choose_pairing(observations_, kNewestEdition).pairing != Pairing::lockstep) return;
  pace.needs_long_turns = needs_long_turns(observations_.plan.seed, [&](std::size_t index) {
    PairOrder order = order_for(Pairing::lockstep, Length::brief, Arm::reference);
    order.is_warm_up = true;
    order.index = index;
    Pair trial;
    run_pair(rig_, setup_, order, trial);
    return trial;
  });
}

void ExperimentRun::note_failure(const WorkloadFailure& failure) {
  rig_.abandon();
  if (log_.warmups.empty() && log_.pairs.empty() && failure.process) {
    log_.warmups.emplace_back()[failure.arm] = failure.process;  // it failed while being calibrated
  }
  observations_.failure = failure.failure;
  observations_.failure->arm = observations_.arm_name(failure.arm);
  observations_.profiling_failure.reset();
  log_.ending = Ending::failed;
}

// The pairs of a causal profile run without delays. They show what the probe costs, and where to experiment.
void ExperimentRun::measure(std::optional<Seconds> time, const PairListener& listener) {
  const Plan& plan = observations_.plan;
  if (!plan.inserts_delays() || observations_.comparison) return measure_pairs(time, listener);
  const CausalTimes times = split_causal_time(time.value_or(kUsualTime));
  measure_pairs(plan.budgets.empty() ? times.undelayed : time, listener);
  run_causal_experiments(times.experiments, listener);
}

void ExperimentRun::measure_pairs(std::optional<Seconds> time, const PairListener& listener) {
  const auto resumed_at = Clock::now();
  const std::int64_t earlier_ns = log_.duration_ns;
  const auto note_time = [&] {
    log_.duration_ns = earlier_ns + static_cast<std::int64_t>(nanoseconds_since(resumed_at));
  };
  const auto profile_has_enough = [&] {
    return std::all_of(profilers_.begin(), profilers_.end(),
                       [](const auto& each) { return each.second->has_enough(); });
  };
  try {
    if (!pacer_) {
      show_progress();
      prepare();
      warm_up();
      choose_turn_length();
      pacer_.emplace(observations_);
    }
    for (note_time(); const auto next = pacer_->next(time, profile_has_enough()); note_time()) {
      if (!time) announce_extension();
      show_progress();
      const Arm first =
          first_in_pair(observations_.plan.seed, next->pairing, pacer_->pairs_of(next->pairing));
      run_and_keep(order_for(next->pairing, next->length, first), log_.pairs);
      require_same_output();
      listener(rig_.used_cpu_ns());
    }
  } catch (const WorkloadFailure& failure) {
    note_failure(failure);
  } catch (const Interrupted&) {
    rig_.abandon();
    log_.ending = Ending::interrupted;
  }
  note_time();
  progress_.clear();
}

void ExperimentRun::require_same_output() const {
  if (!observations_.plan.require_same_output || !observations_.comparison ||
      !outputs_differ(log_.pairs.back()))
    return;
  rig_.fail(Arm::subject, FailureKind::output,
            "The baseline and the candidate printed different standard output.");
}

void ExperimentRun::announce_extension() {
  const Seconds least = pacer_->least_time();
  const bool is_overtime = log_.duration_ns / 1e9 > kUsualTime.count() + 1 && !observations_.plan.pairs;
  if (announced_extension_ || (least <= kUsualTime * 1.2 && !is_overtime)) return;
  announced_extension_ = true;
  progress_.clear();
  const double more_s =
      std::max(least.count() - log_.duration_ns / 1e9, pacer_->standing().more_time_to_decide_s.value_or(0));
  fmt::print(stderr, "assay: {}: {}; expect about {} more. --time sets a limit.\n",
             printable(observations_.workload.name),
             least > kUsualTime * 1.2 ? "pairs are slow" : "still undecided, and possibly slower",
             format_ns(std::max(more_s, 1.0) * 1e9));
}

void ExperimentRun::show_progress() {
  if (!progress_.is_due()) return;
  std::string state = "warming up";
  if (pacer_) {
    const Experiment& standing = pacer_->standing();
    state = fmt::format("{:.1f} s, {}, {}", log_.duration_ns / 1e9, name_of(pacer_->pairing()),
                        counted(pacer_->pairs(), "pair"));
    if (standing.ratio) state += ", " + Wording(kNewestEdition).say("reading", reading_of(standing));
  }
  progress_.show(fmt::format("{}: {}", abbreviate(observations_.workload.name, 30), state));
}

void ExperimentRun::finish() {
  if (setup_.timeline) setup_.timeline->finish(observations_);
  if (observations_.comparison) profile_comparison();
  // A workload that crashes before any measured pair still gets a profile of its way there.
  const bool crashed_early =
      observations_.failure && observations_.failure->kind == FailureKind::signal && log_.pairs.empty();
  if (crashed_early && profilers_.contains(Arm::subject))
    profile_afterwards({Arm::subject}, Pairing::alternate, {});

  for (const auto& [arm, profiler] : profilers_) {
    try {
      profiler->finish(observations_, arm == Arm::reference);
    } catch (const Error& error) {
      observations_.profiling_failure =
          Failure{FailureKind::nothing_measured, std::string(error.what()) + "."};
    }
  }
}

}  // namespace assay
