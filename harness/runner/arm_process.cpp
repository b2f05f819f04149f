#include "harness/runner/arm_process.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/measure.hpp"
#include "harness/runner/adapters/adapter.hpp"
#include "harness/runner/instructions.hpp"

namespace assay {
namespace {

fs::path trace_folder(const ArmRunner& runner) { return runner.results() / "trace"; }

std::string missing_value_message(const Metric& metric, const Process& process) {
  if (metric.kind == MetricKind::output)
    return "No line of the output matched the metric's regex with a number.";
  std::vector<std::string> names;
  for (const auto& entry : process.values) names.push_back(entry.first);
  return fmt::format("The workload did not report {}; it reported {}.", metric.name,
                     names.empty() ? "no metric" : join(names, ", "));
}

}  // namespace

ArmProcess::ArmProcess(ArmRunner& runner, const CaseSetup& setup, const Shape& shape, Pairing pairing,
                       Profiler* profiler)
    : runner_(runner),
      setup_(setup),
      shape_(shape),
      is_solo_(is_solo(pairing)),
      profiler_(profiler),
      launch_(runner.launch()) {
  const bool is_command = setup.calibration.timing == Timing::process;
  if (!is_command) setup.adapter->configure(launch_, shape, runner.results());
  launch_.read_scheduler_times = is_command && setup.read_scheduler_times && is_solo_;
  launch_.count_instructions = is_command && setup.counter == protocol::Counter::hardware;
  if (setup.output_pattern) {
    launch_.stdout_reader = launch_.stderr_reader = [this](std::string_view line) {
      if (const auto number = setup_.output_pattern->number_in(line)) captured_ = number;
    };
  }
  if (setup.timeline) setup.timeline->prepare(runner.scratch(), launch_.environment);
  if (profiler != nullptr) {
    clear_folder(trace_folder(runner));
    profiler->prepare(trace_folder(runner), launch_.environment);
  }
}

void ArmProcess::start() {
  if (setup_.counter == protocol::Counter::valgrind) {
    run_under_valgrind(launch_, runner_.results(), setup_.calibration.timing == Timing::turns);
  }
  runner_.start(launch_, !is_solo_);
  if (!launch_.uses_channel) return;
  const auto ready = runner_.await_report(timed_.batches_ns);
  ended_early_ = !ready;
  if (!ready) return;
  timed_.setup_ns = static_cast<std::int64_t>(nanoseconds_since(runner_.launcher().started_at()));
  if ((ready->abilities & protocol::kHasCheck) != 0) timed_.failed_checks = 0;
}

void ArmProcess::order_turn(std::int64_t turn, int cpu) {
  if (ended_early_) return;
  in_warm_up_turn_ = turn < 0;
  const bool keeps_batches = setup_.calibration.pace.times_batches && is_solo_;
  if (keeps_batches) timed_.batch_size = shape_.batch_size;
  runner_.send({.cpu = cpu,
                .is_warm_up = in_warm_up_turn_ ? 1U : 0U,
                .counter = setup_.counter,
                .calls = shape_.calls_in_turn(std::max<std::int64_t>(turn, 0)),
                .batch_size = shape_.batch_size,
                .send_batches = keeps_batches && !in_warm_up_turn_ ? 1U : 0U});
}

void ArmProcess::await_turn() {
  if (ended_early_) return;
  const auto report = runner_.await_report(timed_.batches_ns);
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

void ArmProcess::take_turn(std::int64_t turn, int cpu) {
  order_turn(turn, cpu);
  await_turn();
}

void ArmProcess::release() {
  if (launch_.uses_channel && !ended_early_) runner_.send({.action = protocol::Action::finish});
}

void ArmProcess::add_values(Process& process) const {
  if (captured_) process.values[std::string(kOutput)] = *captured_;
  if (setup_.counter == protocol::Counter::none) return;
  const std::int64_t instructions = setup_.counter == protocol::Counter::valgrind
                                        ? take_valgrind_count(runner_.results())
                                        : runner_.launcher().outcome().instructions.value_or(instructions_);
  if (instructions > 0) {
    process.values[std::string(kInstructions)] =
        static_cast<double>(instructions) / timed_part(process).calls;
  }
}

void ArmProcess::hand_to_profiler(Process& process) {
  try {
    if (profiler_ != nullptr) profiler_->collect(trace_folder(runner_), process);
  } catch (const Error& error) {
    runner_.fail(FailureKind::nothing_measured, fmt::format("The profile is unreadable: {}.", error.what()));
  }
}

void ArmProcess::collect_timeline(bool is_warm_up, Process& process) {
  if (!setup_.timeline) return;
  if (profiler_ != nullptr) return setup_.timeline->collect_profiled(runner_.scratch(), process);
  const bool is_pooled = !is_warm_up && is_solo_;
  if (const auto problem = setup_.timeline->collect(runner_.scratch(), arm(), is_pooled, process)) {
    runner_.fail(FailureKind::nothing_measured, *problem, process);
  }
}

Process ArmProcess::finish(bool is_warm_up) {
  Process process;
  try {
    process = runner_.await_exit();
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
    setup_.adapter->collect(runner_, process);
  }
  if (ended_early_ && setup_.calibration.timing == Timing::turns) {
    process.cut_short = true;
    runner_.fail(FailureKind::nothing_measured, "The program exited before its timed calls were done.",
                 process);
  }
  add_values(process);
  collect_timeline(is_warm_up, process);
  if (!is_warm_up) hand_to_profiler(process);
  for (const Metric& metric : setup_.needed_values) {
    if (!process.values.contains(metric.name))
      runner_.fail(FailureKind::nothing_measured, missing_value_message(metric, process), process);
  }
  runner_.clean_up();
  return process;
}

}  // namespace assay
