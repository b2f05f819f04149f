#include "harness/runner/experiment_run.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/loop_check.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/overhead.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/schedule.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/runner/instructions.hpp"
#include "harness/runner/layout_rota.hpp"
#include "harness/runner/pairings/turn_length.hpp"

namespace assay {
namespace {

CaseSetup setup_for(const Observations& facts, const Adapter& adapter, const Instruments& instruments) {
  CaseSetup setup{&adapter};
  setup.read_scheduler_times = facts.plan.concurrent;
  for (const Metric& metric : facts.plan.metrics()) {
    if (metric.kind == MetricKind::output) setup.output_pattern.emplace(metric.pattern);
    if (metric.kind == MetricKind::instructions) setup.counter = choose_instruction_counter();
    // The heap profiler and the timeline's collector say themselves why one of theirs is missing.
    if (metric.heap || metric.series) continue;
    if (!metric.is_time() && metric.kind != MetricKind::peak_rss) setup.needed_values.push_back(metric);
  }
  if (setup.counter == protocol::Counter::none) {
    setup.timeline = instruments.make_timeline_collector(facts.plan, facts.workload.is_comparison());
  } else if (facts.plan.gates_on(MetricKind::series)) {
    throw Error("zones, phases and marks cannot be timed while instructions are counted; use two workloads");
  }
  return setup;
}

// Whether the gate is on what is counted, not timed.
bool gates_on_counts(const Plan& plan) {
  return plan.gates_on(MetricKind::instructions) || plan.gates_on(MetricKind::heap);
}

// An unbroken check vouches for a time or a ratio of times, and only so closely. Anything else is read from
// unbroken loops themselves.
bool may_restart(const Plan& plan, const Pace& pace) {
  const bool is_whole_anyway = pace.times_batches && pace.calls_per_process;
  return pace.takes_counts && !is_whole_anyway && plan.metric.is_time() && plan.budgets.empty();
}

double typical_call_ns(const std::vector<Pair>& pairs, Arm arm) {
  stats::Values times;
  for (const Pair& pair : pairs) {
    if (is_usable(pair[arm]))
      times.push_back(metric_value(*pair[arm], wall_time_metric(), pair.pairing).value_or(0));
  }
  return times.empty() ? 0 : stats::median(times);
}

// Anything less than a gross difference may be a change in the machine's speed.
bool restarts_mislead_about(Arm arm, const ExperimentLog& log) {
  const auto [less, more] =
      std::minmax({typical_call_ns(*log.unbroken_checks, arm), typical_call_ns(log.pairs, arm)});
  return more > less * (1 + kNewestEdition.loops.far_out_in_time);
}

// That of the quickest of the arms; absent if another takes twice as long.
std::optional<double> latest_common_call_ns(const ExperimentLog& log, std::span<const Arm> arms) {
  if (log.pairs.empty()) return std::nullopt;
  stats::Values times;
  for (const Arm arm : arms) {
    if (const auto& process = log.pairs.back()[arm]; is_usable(process))
      times.push_back(metric_value(*process, cpu_time_metric(), log.pairs.back().pairing).value_or(0));
  }
  if (times.empty()) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(times);
  return most < 2 * least ? std::optional(least) : std::nullopt;
}

// By the latest pair; a log without one takes the assumption back.
void assume_steady_paces(const ExperimentLog& log, Calibration& calibration) {
  calibration.pace.steady_call_ns = latest_common_call_ns(log, kArms);
  if (!calibration.own_paces) return;
  for (const Arm arm : kArms)
    (*calibration.own_paces)[arm].steady_call_ns = latest_common_call_ns(log, std::array{arm});
}

ExperimentLog& begin_log(Observations& observations) {
  return (observations.workload.is_comparison() ? observations.comparison : observations.paired_execution)
      .emplace();
}

}  // namespace

bool is_moved_by_layout(const Plan& plan) {
  return !gates_on_counts(plan) && plan.metric.kind != MetricKind::peak_rss;
}

Plan runnable_plan(Plan asked) {
  // Counting instructions and sampling do not mix.
  if (asked.gates_on(MetricKind::instructions)) asked.profile = ProfileKind::none;
  return asked;
}

ExperimentRun::ExperimentRun(Workspace& workspace, Instruments instruments, Observations facts,
                             std::unique_ptr<LayoutSource> layouts)
    : so_far_(std::move(facts)),
      plan_(so_far_.plan),
      log_(begin_log(so_far_)),
      instruments_(instruments),
      runners_(make_arm_runners(workspace, so_far_.workload, Seconds(plan_.timeout_s))),
      adapter_(make_adapter(so_far_.workload)),
      setup_(setup_for(so_far_, *adapter_, instruments_)),
      arms_{Arm::reference},
      layouts_(std::move(layouts)),
      progress_(so_far_.workload.name, so_far_.identity.ranking && so_far_.comparison) {
  if (so_far_.comparison || plan_.profile != ProfileKind::none) arms_.push_back(Arm::subject);
  if (!so_far_.comparison && arms_.size() == 2) log_.overhead.emplace();
}

void ExperimentRun::prepare() {
  if (layouts_) begin_in_layouts();
  const bool is_one_program = !so_far_.comparison && !so_far_.workload.profiled.command;
  setup_.calibration =
      adapter_->calibrate(runners_, std::span(arms_).first(is_one_program ? 1 : arms_.size()),
                          gates_on_counts(plan_) && !plan_.calls);
  Calibration& calibration = setup_.calibration;
  if (plan_.calls) calibration.fix_calls(*plan_.calls);
  const bool has_two_alternatives = so_far_.comparison && so_far_.workload.alternatives == true;
  if (!has_two_alternatives || (calibration.own_paces && can_share_shape(*calibration.own_paces)))
    calibration.own_paces.reset();
  log_.timing = calibration.timing;
  log_.threads = calibration.threads;
  log_.manually_timed = calibration.manually_timed;
  log_.address_randomisation = calibration.address_randomisation;
  if (calibration.pace.turn_setup_ns > 0)
    log_.turn_setup_ns = static_cast<std::int64_t>(calibration.pace.turn_setup_ns);

  if (!calibration.has_cpu_time && plan_.gates_on(MetricKind::cpu_time))
    throw Error("this program takes no hooks, and Catch2 itself measures only wall time");
  if (setup_.counter != protocol::Counter::none) {
    const bool by_valgrind = setup_.counter == protocol::Counter::valgrind;
    if (log_.timing == Timing::library) {
      throw Obstructed{"instructions cannot be counted, because ", Obstacle::library_times};
    }
    if (by_valgrind && log_.timing == Timing::turns && !calibration.toggles_valgrind) {
      throw Error(
          "Assay was built without Valgrind's headers; install valgrind, and rebuild Assay and the workload");
    }
    log_.instruction_counter = by_valgrind ? "valgrind" : "hardware counters";
  }
  if (const auto asked = plan_.pairing) {
    if (const auto obstacle = obstacle_to(*asked, so_far_)) {
      throw Obstructed{
          fmt::format("{} cannot be paired as {}: ", printable(so_far_.workload.name), name_of(*asked)),
          *obstacle};
    }
  }
}

void ExperimentRun::begin_with(Loops loops) {
  begin_log_anew(loops, plan_, log_);
  if (loops == Loops::unbroken) assume_steady_paces({}, setup_.calibration);
  if (setup_.timeline)
    setup_.timeline = instruments_.make_timeline_collector(plan_, so_far_.workload.is_comparison());
  if (!so_far_.comparison && arms_.size() == 2) add_profiler(Arm::subject);
  if (compares_heap(so_far_)) {
    for (const Arm arm : kArms) add_profiler(arm);
  }
  if (so_far_.comparison && log_.abandoned_restarts) {
    run_and_keep(
        order_for(Pairing::alternate, Length::unbroken, first_in_pair(plan_.seed, Pairing::alternate, 0)),
        log_.pairs);
  } else {
    warm_up();
  }
  if (log_.loops == Loops::restarted && !pairing_of_unbroken_checks(so_far_, kNewestEdition))
    return begin_with(Loops::unbroken);
  choose_turn_length();
  pacer_.emplace(so_far_);
}

void ExperimentRun::abandon_restarts() {
  for (const Arm each : kArms) calls_differ_[each] = restarts_mislead_about(each, log_);
  const Arm arm = so_far_.main_arm();
  log_.abandoned_restarts = {typical_call_ns(log_.pairs, arm), typical_call_ns(*log_.unbroken_checks, arm)};
  begin_with(Loops::unbroken);
}

void ExperimentRun::check_unbroken(Pairing pairing) {
  if (!log_.unbroken_checks) log_.unbroken_checks.emplace();
  std::vector<Pair>& checks = *log_.unbroken_checks;
  if (log_.layouts) use_variant({layout_of_check(log_)});
  // In the order of an experiment of unbroken loops, whose first pairs they may become.
  PairOrder order = order_for(pairing, Length::unbroken, first_in_pair(plan_.seed, pairing, checks.size()));
  order.index = checks.size();
  order.is_warm_up = true;
  if (!so_far_.comparison) order.arms = {Arm::reference};
  // Should it disagree, the later ones are made on one core, like the pairs that they check.
  if (checks.empty() && pairing == Pairing::duet && jobs_at_once() == 1 &&
      need_of_pair(so_far_, pairing, Length::unbroken, 2) != Need::machine)
    order.two_cores = two_neighbouring_cores();
  assume_steady_paces(log_, setup_.calibration);
  run_check(order, checks);
}

void ExperimentRun::run_check(const PairOrder& order, std::vector<Pair>& checks) {
  run_and_keep(order, checks);
  // Only their totals are read, so calls.bin has no place for them.
  for (const Arm arm : kArms) {
    if (auto& process = checks.back()[arm]) process->batch_size.reset();
  }
}

PairOrder ExperimentRun::order_for(Pairing pairing, Length length, Arm first) const {
  if (log_.loops == Loops::unbroken && length != Length::sliced) length = Length::unbroken;
  // A first sample costs far more than a later one, so a brief process overstates the overhead.
  if (log_.overhead && length == Length::brief && !is_solo(pairing)) length = Length::normal;
  return {pairing,
          first,
          length,
          !is_solo(pairing) && pairs_overhead_apart(so_far_),  // its samples are dropped, as a warm-up's are
          arms_,
          {profilers_.reference.get(), profilers_.subject.get()},
          plan_.seed,
          log_.pairs.size(),
          nullptr,
          layout_,
          pairing == Pairing::relay ? relay_style_for(so_far_) : RelayStyle{},
          need_of_pair(so_far_, pairing, length)};
}

// If only the profiled arm fails, the pair is run again without it, and so are the rest.
void ExperimentRun::run_and_keep(const PairOrder& order, std::vector<Pair>& pairs) {
  Pair pair;
  try {
    run_pair(runners_, setup_, order, pair);
    pairs.push_back(std::move(pair));
  } catch (WorkloadFailure& failure) {
    if (!is_solo(order.pairing) && pairs_overhead_apart(so_far_)) {
      // One that fails by itself will do so again when it runs alone.
      log_.overhead->paired_failure = failure.failure.message;
      pacer_.emplace(so_far_);
      return;
    }
    if (order.pairing == Pairing::relay && !plan_.pairing) throw RelayFailure{failure.failure.message};
    if (so_far_.comparison || failure.arm == Arm::reference) {
      pair[failure.arm] = std::move(failure.process);
      pairs.push_back(std::move(pair));
      throw;
    }
    so_far_.profiling_failure = failure.failure;
    arms_ = {Arm::reference};
  }
}

void ExperimentRun::warm_up() {
  while (std::ssize(log_.warmups) < plan_.warmups) {
    const Arm first = first_in_warmup(plan_.seed, log_.warmups.size());
    PairOrder order = order_for(Pairing::alternate, Length::brief, first);
    order.is_warm_up = true;
    const bool is_built_by_cmake = so_far_.main().build && so_far_.main().build->generator;
    if (log_.warmups.empty() && so_far_.comparison) {
      audit_ = FileAudit{watched_, is_built_by_cmake};
      order.audit = &*audit_;
    }
    run_and_keep(order, log_.warmups);
  }
}

void ExperimentRun::choose_turn_length() {
  Pace& pace = setup_.calibration.pace;
  if (!so_far_.comparison || log_.warmups.empty() || log_.loops != Loops::restarted ||
      !can_lengthen_turns(pace))
    return;
  if (choose_pairing(so_far_, kNewestEdition).pairing != Pairing::lockstep) return;
  pace.needs_long_turns = needs_long_turns(plan_.seed, [&](std::size_t index) {
    PairOrder order = order_for(Pairing::lockstep, Length::brief, Arm::reference);
    order.is_warm_up = true;
    order.index = index;
    Pair trial;
    run_pair(runners_, setup_, order, trial);
    return trial;
  });
}

void ExperimentRun::abandon() {
  for (const Arm arm : kArms) runners_[arm].abandon();
}

void ExperimentRun::note_failure(const WorkloadFailure& failure) {
  abandon();
  if (log_.warmups.empty() && log_.pairs.empty() && failure.process) {
    log_.warmups.emplace_back()[failure.arm] = failure.process;  // it failed while being calibrated
  }
  so_far_.failure = failure.failure;
  so_far_.failure->arm = so_far_.arm_name(failure.arm);
  so_far_.profiling_failure.reset();
  log_.ending = Ending::failed;
}

// The pairs of a causal profile run without delays. They show what the probe costs, and where to experiment.
void ExperimentRun::measure(const Allowance& allowance, const PairListener& listener) {
  if (!plan_.inserts_delays() || so_far_.comparison) {
    measure_pairs(allowance, listener);
    return;
  }
  const CausalTimes times = split_causal_time(allowance.time.value_or(kUsualTime));
  measure_pairs({plan_.budgets.empty() ? times.undelayed : allowance.time, allowance.pairs}, listener);
  run_causal_experiments(times.experiments, allowance.pairs, listener);
}

bool ExperimentRun::measure_while(const std::function<bool()>& goes_on, Restarts restarts,
                                  const PairListener& listener) {
  return measure_pairs({Seconds::max(), plan_.pairs, restarts}, listener, goes_on);
}

bool ExperimentRun::measure_pairs(const Allowance& allowance, const PairListener& listener,
                                  const std::function<bool()>& goes_on) {
  bool is_paused = false;
  const auto resumed_at = working_time();
  const std::int64_t earlier_ns = log_.duration_ns + linking_ns_;
  const auto note_time = [&] {
    log_.duration_ns =
        earlier_ns + std::chrono::nanoseconds(working_time() - resumed_at).count() - linking_ns_;
  };
  try {
    const bool is_refuted = allowance.restarts == Restarts::refuted;
    if (!pacer_) {
      progress_.warming_up();
      prepare();
      begin_with(may_restart(plan_, setup_.calibration.pace) && !is_refuted ? Loops::restarted
                                                                            : Loops::unbroken);
    } else if (is_refuted && log_.loops == Loops::restarted && !log_.unbroken_checks) {
      begin_with(Loops::unbroken);
    }
    while (!is_paused) {
      note_time();
      const Decision decision = pacer_->next(allowance, profiles_have_enough());
      if (const auto* ending = std::get_if<Ending>(&decision)) {
        log_.ending = *ending;
        break;
      }
      follow(decision, allowance);
      listener(workload_cpu_ns());
      is_paused = goes_on && !goes_on();
    }
    if (is_paused) log_.ending = Ending::time_up;
  } catch (const WorkloadFailure& failure) {
    note_failure(failure);
  } catch (const Interrupted&) {
    abandon();
    log_.ending = Ending::interrupted;
  }
  note_time();
  progress_.clear();
  return is_paused;
}

void ExperimentRun::follow(const Decision& decision, const Allowance& allowance) try {
  const Seconds spent(log_.duration_ns / 1e9);
  progress_.announce_extension(*pacer_, allowance, spent);
  progress_.measuring(*pacer_, spent);
  if (const auto* next = std::get_if<NextPair>(&decision)) return run_next(*next);
  if (const auto* check = std::get_if<CheckUnbroken>(&decision)) return check_unbroken(check->pairing);
  if (std::holds_alternative<AbandonRestarts>(decision)) return abandon_restarts();
  log_.fell_back_after = std::ssize(log_.pairs);
} catch (const RelayFailure& failure) {
  log_.relay_failure = failure.message;
  log_.unbroken_checks.reset();
  begin_with(Loops::unbroken);
}

void ExperimentRun::run_next(NextPair next) {
  if (log_.layouts) move_to_layout_for(next.pairing);
  const Arm first = first_in_pair(plan_.seed, next.pairing, pacer_->pairs_of(next.pairing));
  run_and_keep(order_for(next.pairing, next.length, first), log_.pairs);
  if (plan_.require_same_output && so_far_.comparison && outputs_differ(log_.pairs.back())) {
    const Pair& pair = log_.pairs.back();
    const bool printed_alike =
        pair.reference->standard_output->sha256 == pair.subject->standard_output->sha256;
    const char* difference = !printed_alike ? "printed different standard output"
                             : pair.reference->exit_code != pair.subject->exit_code
                                 ? "exited with different codes"
                                 : "wrote different output files";
    runners_.subject.fail(FailureKind::output, fmt::format("The baseline and the candidate {}.", difference));
  }
}

ExperimentResult ExperimentRun::finish(std::optional<Seconds> spare_time) {
  if (log_.layouts) check_as_built();
  if (so_far_.comparison) profile_comparison(spare_time);
  // A workload that crashes before any measured pair still gets a profile of its way there.
  const bool crashed_early =
      so_far_.failure && so_far_.failure->kind == FailureKind::signal && log_.pairs.empty();
  if (crashed_early && profilers_.subject)
    profile_afterwards({Arm::subject}, Pairing::alternate, [](Seconds) { return true; });

  ExperimentResult result;
  for (const Arm arm : kArms) {
    if (setup_.timeline) result.timelines[arm] = setup_.timeline->timeline_of(arm);
    if (profilers_[arm]) result.profiles[arm] = finish_profile(*profilers_[arm]);
  }
  result.log = std::move(log_);
  result.failure = so_far_.failure;
  result.profiling_failure = so_far_.profiling_failure;
  return result;
}

}  // namespace assay
