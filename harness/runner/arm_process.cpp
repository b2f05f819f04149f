#include "harness/runner/arm_process.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/measure.hpp"
#include "harness/runner/instructions.hpp"

namespace assay {
namespace {

fs::path trace_folder(const Stage& stage, Arm arm) { return stage.results(arm) / "trace"; }

std::string missing_value_message(const std::string& name, const Process& process) {
  if (name == kOutput) return "No line of the output matched the metric's regex with a number.";
  std::vector<std::string> names;
  for (const auto& entry : process.values) names.push_back(entry.first);
  return fmt::format("The workload did not report {}; it reported {}.", name,
                     names.empty() ? "no metric" : join(names, ", "));
}

}  // namespace

ArmProcess::ArmProcess(Rig& rig, const CaseSetup& setup, Arm arm, const Shape& shape, Pairing pairing,
                       Profiler* profiler)
    : rig_(rig),
      setup_(setup),
      arm_(arm),
      shape_(shape),
      pairing_(pairing),
      profiler_(profiler),
      launch_(rig.launch_for(arm)) {
  const bool is_command = setup.calibration.timing == Timing::process;
  if (!is_command) setup.adapter->configure(launch_, shape, rig.stage().results(arm));
  launch_.read_scheduler_times = is_command && setup.read_scheduler_times && pairing == Pairing::alternate;
  launch_.count_instructions = is_command && setup.counter == protocol::Counter::hardware;
  if (setup.output_pattern) {
    launch_.stdout_reader = launch_.stderr_reader = [this](std::string_view line) {
      if (const auto number = setup_.output_pattern->number_in(line)) captured_ = number;
    };
  }
  if (setup.timeline) TimelineCollector::prepare(rig.stage().scratch(arm), launch_.environment);
  if (profiler != nullptr) {
    clear_folder(trace_folder(rig.stage(), arm));
    profiler->prepare(trace_folder(rig.stage(), arm), launch_.environment);
  }
}

void ArmProcess::start() {
  if (setup_.counter == protocol::Counter::valgrind) {
    run_under_valgrind(launch_, rig_.stage().results(arm_), setup_.calibration.timing == Timing::turns);
  }
  rig_.start(arm_, launch_, pairing_ != Pairing::alternate);
  if (!launch_.uses_channel) return;
  Slot& slot = rig_.stage().slot(arm_);
  const auto ready = rig_.stage().await_report(slot, timed_.batches_ns);
  ended_early_ = !ready;
  if (!ready) return;
  timed_.setup_ns = static_cast<std::int64_t>(nanoseconds_since(slot.started_at()));
  if ((ready->abilities & protocol::kHasCheck) != 0) timed_.failed_checks = 0;
}

void ArmProcess::order_turn(std::int64_t turn, int cpu) {
  if (ended_early_) return;
  in_warm_up_turn_ = turn < 0;
  const bool keeps_batches = setup_.calibration.pace.times_batches && pairing_ == Pairing::alternate;
  if (keeps_batches) timed_.batch_size = shape_.batch_size;
  rig_.stage().slot(arm_).send({.cpu = cpu,
                                .is_warm_up = in_warm_up_turn_ ? 1U : 0U,
                                .counter = setup_.counter,
                                .calls = shape_.calls_in_turn(std::max<std::int64_t>(turn, 0)),
                                .batch_size = shape_.batch_size,
                                .send_batches = keeps_batches && !in_warm_up_turn_ ? 1U : 0U});
}

void ArmProcess::await_turn() {
  if (ended_early_) return;
  const auto report = rig_.stage().await_report(rig_.stage().slot(arm_), timed_.batches_ns);
  ended_early_ = !report;
  if (!report) return;
  if (timed_.failed_checks) *timed_.failed_checks += report->failed_checks;
  if (in_warm_up_turn_) {
    warm_up_failures_ += report->failed_checks;
    return;
  }
  timed_.turns.push_back(turn_of(*report));
  timed_.other_threads_cpu_ns = timed_.other_threads_cpu_ns.value_or(0) + report->other_threads_cpu_ns;
  instructions_ += report->instructions;
}

void ArmProcess::release() {
  if (launch_.uses_channel && !ended_early_)
    rig_.stage().slot(arm_).send({.action = protocol::Action::finish});
}

void ArmProcess::add_values(Process& process) const {
  if (captured_) process.values[std::string(kOutput)] = *captured_;
  if (setup_.counter == protocol::Counter::none) return;
  const std::int64_t instructions =
      setup_.counter == protocol::Counter::valgrind
          ? take_valgrind_count(rig_.stage().results(arm_))
          : rig_.stage().slot(arm_).outcome().instructions.value_or(instructions_);
  if (instructions > 0) {
    process.values[std::string(kInstructions)] =
        static_cast<double>(instructions) / timed_part(process).calls;
  }
}

void ArmProcess::hand_to_profiler(Process& process) {
  try {
    if (profiler_ != nullptr) profiler_->collect(trace_folder(rig_.stage(), arm_), process);
  } catch (const Error& error) {
    rig_.fail(arm_, FailureKind::nothing_measured,
              fmt::format("The profile is unreadable: {}.", error.what()));
  }
}

void ArmProcess::collect_timeline(bool is_warm_up, Process& process) {
  if (!setup_.timeline) return;
  if (profiler_ != nullptr) return setup_.timeline->collect_profiled(rig_.stage().scratch(arm_), process);
  const bool is_pooled = !is_warm_up && pairing_ == Pairing::alternate;
  if (const auto problem = setup_.timeline->collect(rig_.stage().scratch(arm_), arm_, is_pooled, process)) {
    rig_.fail(arm_, FailureKind::nothing_measured, *problem, process);
  }
}

Process ArmProcess::finish(bool is_warm_up) {
  Process process;
  try {
    process = rig_.await_exit(arm_);
  } catch (WorkloadFailure& failure) {
    if (failure.process && !is_warm_up) hand_to_profiler(*failure.process);  // a crash keeps its samples
    throw;
  }
  if (launch_.uses_channel) {
    process.setup_ns = timed_.setup_ns;
    process.other_threads_cpu_ns = timed_.other_threads_cpu_ns;
    process.turns = std::move(timed_.turns);
    process.batch_size = timed_.batch_size;
    process.batches_ns = std::move(timed_.batches_ns);
    process.failed_checks = timed_.failed_checks;
    // Warm-up calls are not counted, unless theirs are the only failures.
    if (process.failed_checks > warm_up_failures_) *process.failed_checks -= warm_up_failures_;
    setup_.adapter->collect(rig_, arm_, process);
  }
  if (ended_early_ && setup_.calibration.timing == Timing::turns) {
    process.cut_short = true;
    rig_.fail(arm_, FailureKind::nothing_measured, "The program exited before its timed calls were done.",
              process);
  }
  add_values(process);
  collect_timeline(is_warm_up, process);
  if (!is_warm_up) hand_to_profiler(process);
  for (const auto& name : setup_.needed_values) {
    if (!process.values.contains(name))
      rig_.fail(arm_, FailureKind::nothing_measured, missing_value_message(name, process), process);
  }
  rig_.clean_up(arm_);
  return process;
}

}  // namespace assay
