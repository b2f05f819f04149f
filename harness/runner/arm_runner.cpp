#include "harness/runner/arm_runner.hpp"

#include <cstring>
#include <fstream>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::string_view kScratchMark = "{scratch}";

[[noreturn]] void cannot_start(Arm arm, std::string message) {
  throw WorkloadFailure{{FailureKind::not_started, std::move(message)}, arm};
}

// A sentence on the usual reasons why a word names no program, or nothing.
std::string not_found_advice(const std::string& word, const fs::path& directory) {
  if (word.find('=') < word.find('/'))
    return fmt::format(" Without a shell, set a variable with `env {} ...`.", word);
  if (word.starts_with('~') || word.starts_with('$')) return " Without a shell, ~ and $ are not expanded.";
  std::error_code ignored;
  const bool is_here = !contains(word, "/") && fs::is_regular_file(directory / word, ignored);
  return is_here ? " For the file of that name here, write ./" + word : "";
}

// The same for a program that exists, and that the kernel refused.
std::string refusal_advice(const fs::path& program, int error) {
  if (error == ENOEXEC) return " A script needs a #! line, and a binary must be built for this machine.";
  if (error != ENOENT) return "";
  std::array<char, 256> start{};
  std::ifstream(program).get(start.data(), start.size());
  const std::string_view line = start.data();
  if (line.starts_with("#!")) return fmt::format(" The interpreter in `{}` is missing.", printable(line));
  return line.empty() ? "" : " The dynamic loader that it was linked for is missing.";
}

ArmProgram resolve_command(const WorkloadFacts& workload, const Command& command, Arm arm) {
  ArmProgram resolved{{}, command, workload.invocation(arm).working_directory, current_environment()};
  if (!fs::is_directory(resolved.directory)) {
    cannot_start(arm, fmt::format("The working directory {} does not exist.", resolved.directory.string()));
  }
  // These would change what a benchmark does without the record knowing, or belong to an Assay run around
  // this one.
  std::erase_if(resolved.environment, [&](const auto& entry) {
    return (workload.kind == WorkloadKind::gbench && entry.first.starts_with("BENCHMARK_")) ||
           entry.first == protocol::kChannelVariable || entry.first == protocol::kIterationsVariable;
  });
  resolved.environment["PWD"] = resolved.directory.string();
  for (const auto& [name, value] : workload.environment_of(arm)) resolved.environment[name] = value;

  const auto program = find_program(command.at(0), resolved.directory, resolved.environment);
  if (!program) {
    cannot_start(arm, fmt::format("The program {} was not found{}.{}", command[0],
                                  contains(command[0], "/") ? "" : " on PATH",
                                  not_found_advice(command[0], resolved.directory)));
  }
  resolved.program = *program;
  return resolved;
}

// The next report, if all of it has arrived.
std::optional<protocol::Report> take_report(std::string& inbox, std::vector<std::int64_t>& batches_ns) {
  protocol::Report report;
  if (inbox.size() < sizeof report) return std::nullopt;
  std::memcpy(&report, inbox.data(), sizeof report);
  if (report.version != protocol::kVersion || report.batches < 0) {
    throw Error("the workload speaks protocol {}, and this Assay only {}: upgrade Assay", report.version,
                protocol::kVersion);
  }
  if ((inbox.size() - sizeof report) / sizeof(std::int64_t) < static_cast<std::size_t>(report.batches)) {
    return std::nullopt;
  }
  const std::size_t batch_bytes = report.batches * sizeof(std::int64_t);
  batches_ns.resize(batches_ns.size() + report.batches);
  if (batch_bytes > 0) std::memcpy(&*(batches_ns.end() - report.batches), &inbox[sizeof report], batch_bytes);
  inbox.erase(0, sizeof report + batch_bytes);
  return report;
}

}  // namespace

ArmProgram resolve_arm(const WorkloadFacts& workload, Arm arm) {
  return resolve_command(workload, workload.invocation(arm).command, arm);
}

ArmRunner::ArmRunner(Workspace& workspace, const WorkloadFacts& workload, Arm arm, Seconds timeout)
    : workspace_(workspace), place_(workspace[arm]), workload_(workload), arm_(arm), timeout_(timeout) {}

ArmRunners make_arm_runners(Workspace& workspace, const WorkloadFacts& workload, Seconds timeout) {
  return {{workspace, workload, Arm::reference, timeout}, {workspace, workload, Arm::subject, timeout}};
}

Launch ArmRunner::launch_of(const ArmProgram& program) const {
  const std::string& folder = scratch().native();
  Launch launch{program.program, program.command, program.directory, program.environment};
  for (auto& argument : launch.arguments) argument = replace_all(argument, kScratchMark, folder);
  launch.environment["TMPDIR"] = folder;
  for (const auto& [name, value] : workload_.environment_of(arm_)) {
    launch.environment[name] = replace_all(value, kScratchMark, folder);
  }
  return launch;
}

Launch ArmRunner::launch() {
  if (!program_) program_ = resolve_arm(workload_, arm_);
  Launch launch = launch_of(*program_);
  redirect(launch, programs_);
  return launch;
}

void ArmRunner::fail(FailureKind kind, std::string message, std::optional<Process> process) const {
  throw WorkloadFailure{
      {kind, std::move(message), std::nullopt, launcher().stderr_tail()}, arm_, std::move(process)};
}

void ArmRunner::require_success(const Launcher& launcher, std::string_view what, const fs::path& program) {
  const Outcome& outcome = launcher.outcome();
  const Process& process = outcome.process;
  used_cpu_ns_ += process.user_ns.value_or(0) + process.system_ns.value_or(0);
  if (outcome.start_error != 0) {
    cannot_start(arm_, fmt::format("{} could not be started: {}.{}", what, std::strerror(outcome.start_error),
                                   refusal_advice(program, outcome.start_error)));
  }
  if (process.exit_code == 0 && !outcome.timed_out) return;

  Failure failure{FailureKind::exit_code,
                  fmt::format("{} exited with code {}.", what, process.exit_code.value_or(0))};
  if (outcome.timed_out) {
    failure = {FailureKind::timeout,
               fmt::format("{} timed out after {}; --timeout (TIMEOUT in CMake) allows longer.", what,
                           format_ns(launcher.timeout().count() * 1e9))};
  } else if (process.signal) {
    const char* name = ::sigabbrev_np(*process.signal);
    failure = {FailureKind::signal,
               fmt::format("{} was killed by signal {} (SIG{}, {}).", what, *process.signal,
                           name != nullptr ? name : "RT", ::strsignal(*process.signal))};
  }
  failure.stderr_tail = launcher.stderr_tail();
  const bool is_workload = &launcher != &workspace_.helper();
  throw WorkloadFailure{std::move(failure), arm_, is_workload ? std::optional(process) : std::nullopt};
}

void ArmRunner::run_helper(const Command& command, std::string_view role, Seconds timeout,
                           bool interruptible) {
  Launch launch = launch_of(resolve_command(workload_, command, arm_));
  launch.keep_descendants = true;  // a set-up may start a server
  Launcher& helper = workspace_.helper();
  helper.start(launch, timeout);
  helper.await_exit(interruptible);
  require_success(helper, fmt::format("The {} command {}", role, command[0]), launch.program);
}

void ArmRunner::set_up() {
  needs_clean_up_ = true;
  if (const auto& setup = workload_.setup_of(arm_)) run_helper(*setup, "set-up", timeout_, true);
}

void ArmRunner::start(const Launch& launch, bool has_partner) {
  place_.launcher.start(launch, timeout_ * (has_partner ? 2 : 1));
}

void ArmRunner::send(const protocol::Order& order) { place_.launcher.send(&order, sizeof order); }

std::optional<protocol::Report> ArmRunner::await_report(std::vector<std::int64_t>& batches_ns) {
  for (;;) {
    if (auto report = take_report(place_.launcher.inbox(), batches_ns)) return report;
    if (!place_.launcher.running()) return std::nullopt;
    place_.launcher.wait();
  }
}

Process ArmRunner::await_exit() {
  place_.launcher.await_exit();
  require_success(launcher(), program_.value().command[0], program_.value().program);
  return launcher().outcome().process;
}

void ArmRunner::clean_up() {
  needs_clean_up_ = false;
  if (const auto& cleanup = workload_.cleanup_of(arm_)) run_helper(*cleanup, "clean-up", timeout_, true);
  clear_folder(scratch());
}

void ArmRunner::abandon() {
  constexpr Seconds kLastCleanUp{10};
  workspace_.stop_arms();
  if (workspace_.helper().running()) workspace_.helper().stop();
  try {
    const bool is_due = std::exchange(needs_clean_up_, false) && workload_.cleanup;
    if (is_due) run_helper(*workload_.cleanup_of(arm_), "clean-up", std::min(timeout_, kLastCleanUp), false);
  } catch (const WorkloadFailure&) {
    // The trouble that brought us here is the one to report.
  }
  clear_folder(scratch());
  clear_folder(results());
}

}  // namespace assay
