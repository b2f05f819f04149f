#include "harness/runner/arm_process.hpp"

#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/measure.hpp"
#include "harness/guest/wire/instruction_counter.hpp"
#include "harness/runner/adapters/adapter.hpp"
#include "harness/runner/instructions.hpp"

namespace assay {
namespace {

fs::path trace_folder(const ArmRunner& runner) { return runner.results() / "trace"; }

std::string missing_value_message(const Metric& metric, const Process& process, const OutputValue& captured) {
  if (metric.kind == MetricKind::output) return captured.why_absent();
  std::vector<std::string> names;
  for (const auto& entry : process.values) names.push_back(entry.first);
  return fmt::format("The workload did not report {}; it reported {}.", metric.name,
                     names.empty() ? "no metric" : join(names, ", "));
}

// The loops that count are the last ones; those before them calibrated or warmed up.
RelayTimes sum_of_legs(const std::vector<RelayTimes>& legs, std::size_t counted_loops) {
  RelayTimes sum;
  std::size_t loops_left = std::max<std::size_t>(counted_loops, 1);
  for (auto leg = legs.rbegin(); leg != legs.rend(); ++leg) {
    sum.stopped_ns += leg->stopped_ns;
    if (leg->stops == 0 || loops_left == 0) continue;
    --loops_left;
    sum.stops += leg->stops;
    sum.turns_ns += leg->turns_ns;
    sum.displaced_ns += leg->displaced_ns;
  }
  return sum;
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
  if (!is_command) setup.adapter->configure(launch_, shape, runner);
  launch_.read_scheduler_times =
      is_solo_ && (is_command ? setup.read_scheduler_times : setup.calibration.timing == Timing::library);
  launch_.count_instructions = is_command && setup.counter == protocol::Counter::hardware;
  if (setup.output_pattern) {
    launch_.stdout_reader = launch_.stderr_reader = [this](std::string_view line) {
      setup_.output_pattern->read(line, captured_);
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
  has_ended_ = !ready;
  if (!ready) return;
  timed_.setup_ns = static_cast<std::int64_t>(nanoseconds_since(runner_.launcher().started_at()));
  waits_at_loops_ = (ready->abilities & protocol::kWaitsAtLoops) != 0;
  if ((ready->abilities & protocol::kHasCheck) != 0) timed_.failed_checks = 0;
  if (pace().makes_first_call_apart) make_first_call();
}

// It often fills a table or a cache. Like set-up, it runs alone.
void ArmProcess::make_first_call() {
  runner_.send({.is_warm_up = 1, .calls = 1});
  const auto report = runner_.await_report(timed_.batches_ns);
  has_ended_ = !report;
  if (!report) return;
  timed_.first_call_ns = std::llround(own_time_ns(turn_of(*report)));
  warm_up_failures_ += report->failed_checks;
  if (timed_.failed_checks) *timed_.failed_checks += report->failed_checks;
}

bool ArmProcess::has_turn(std::int64_t turn) const {
  // A callable's calls were timed early on, and later ones may take ever longer.
  constexpr double kLongestUnbrokenNs = 4 * kUnbrokenNs;
  const bool is_overdue = pace().times_batches && !pace().calls_per_process && cpu_ns_ > kLongestUnbrokenNs;
  return !has_ended_ && !is_overdue && turn >= first_turn() && (shape_.as_written || turn < shape_.turns());
}

void ArmProcess::order_turn(std::int64_t turn, int cpu) {
  sits_out_turn_ = !has_turn(turn);
  if (sits_out_turn_) return;
  // A library that calibrates begins with one iteration, which it does not report and which often fills a
  // cache.
  const bool calibrates = shape_.as_written && setup_.calibration.pace.takes_counts;
  in_warm_up_turn_ = turn < 0 || (turn == 0 && calibrates && pace().cost_ns < kUnbrokenNs / 100);
  const bool keeps_batches = pace().times_batches && is_solo_;
  if (keeps_batches) timed_.batch_size = shape_.batch_size;
  runner_.send({.cpu = cpu,
                .is_warm_up = in_warm_up_turn_ ? 1U : 0U,
                .counter = setup_.counter,
                .calls = shape_.as_written ? 0 : shape_.calls_in_turn(std::max<std::int64_t>(turn, 0)),
                .batch_size = shape_.batch_size,
                .send_batches = keeps_batches && !in_warm_up_turn_ ? 1U : 0U});
}

void ArmProcess::await_turn() {
  if (sits_out_turn_) return;
  const auto report = runner_.await_report(timed_.batches_ns);
  has_ended_ = !report;
  if (!report) return;
  if (timed_.failed_checks) *timed_.failed_checks += report->failed_checks;
  if (in_warm_up_turn_) warm_up_failures_ += report->failed_checks;
  if (in_warm_up_turn_ && !shape_.as_written) return;
  timed_.turns.push_back(turn_of(*report));
  timed_.other_threads_cpu_ns = timed_.other_threads_cpu_ns.value_or(0) + report->other_threads_cpu_ns;
  instructions_ = sum_of_instructions(instructions_, report->instructions);
  if (!in_warm_up_turn_) counted_calls_ += report->calls;
  cpu_ns_ += report->cpu_ns;
}

double ArmProcess::last_turn_ns() const {
  return timed_.turns.empty() ? 0 : std::max(own_time_ns(timed_.turns.back()), 0.0);
}

void ArmProcess::take_turn(std::int64_t turn, int cpu) {
  order_turn(turn, cpu);
  await_turn();
}

void ArmProcess::order_next_loop(int cpu) {
  runner_.send({waits_at_loops_ ? protocol::Action::next_loop : protocol::Action::finish, cpu});
}

void ArmProcess::await_next_loop() { has_ended_ = has_ended_ || !runner_.await_report(timed_.batches_ns); }

bool ArmProcess::has_answered() const {
  Launcher& launcher = runner_.launcher();
  return sits_out_turn_ || !launcher.running() || launcher.inbox().size() >= sizeof(protocol::Report);
}

void ArmProcess::release() {
  if (launch_.uses_channel && !has_ended_) runner_.send({.action = protocol::Action::finish});
}

void ArmProcess::add_values(Process& process) const {
  if (captured_.number) process.values[std::string(kOutput)] = *captured_.number;
  process.output_step = captured_.step;
  if (setup_.counter == protocol::Counter::none) return;
  const std::int64_t instructions = setup_.counter == protocol::Counter::valgrind
                                        ? take_valgrind_count(runner_.results())
                                        : runner_.launcher().outcome().instructions.value_or(instructions_);
  if (instructions < 0) runner_.fail(FailureKind::nothing_measured, kCounterMissedInstructions, process);
  if (instructions > 0) {
    process.values[std::string(kInstructions)] =
        static_cast<double>(instructions) / std::max<std::int64_t>(counted_calls_, 1);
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
    if (failure.process) setup_.adapter->explain(runner_, failure.failure);
    if (failure.process && !is_warm_up) hand_to_profiler(*failure.process);  // a crash keeps its samples
    throw;
  }

  if (setup_.calibration.timing != Timing::process) {
    process.setup_ns = timed_.setup_ns;
    process.first_call_ns = timed_.first_call_ns;
    if (setup_.calibration.timing == Timing::turns)
      process.other_threads_cpu_ns = timed_.other_threads_cpu_ns;
    process.turns = std::move(timed_.turns);
    process.batch_size = timed_.batch_size;
    process.batches_ns = std::move(timed_.batches_ns);
    process.failed_checks = timed_.failed_checks;
    // Warm-up calls are not counted, unless theirs are the only failures.
    if (process.failed_checks > warm_up_failures_) *process.failed_checks -= warm_up_failures_;
    setup_.adapter->collect(runner_, shape_, process);
  }
  if (has_ended_ && !shape_.as_written && setup_.calibration.timing == Timing::turns) {
    process.cut_short = true;
    runner_.fail(FailureKind::nothing_measured, "The program exited before its timed calls were done.",
                 process);
  }
  if (!relay_legs_.empty()) process.relay = sum_of_legs(relay_legs_, process.turns.size());
  add_values(process);
  collect_timeline(is_warm_up, process);
  if (!is_warm_up) hand_to_profiler(process);
  for (const Metric& metric : setup_.needed_values) {
    if (!process.values.contains(metric.name))
      runner_.fail(FailureKind::nothing_measured, missing_value_message(metric, process, captured_), process);
  }
  runner_.clean_up();
  return process;
}

}  // namespace assay
