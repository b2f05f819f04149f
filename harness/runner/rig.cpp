#include "harness/runner/rig.hpp"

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
  for (const auto& [name, value] : workload.environment) resolved.environment[name] = value;

  const auto program = find_program(command.at(0), resolved.directory, resolved.environment);
  if (!program) {
    cannot_start(arm, fmt::format("The program {} was not found{}.{}", command[0],
                                  contains(command[0], "/") ? "" : " on PATH",
                                  not_found_advice(command[0], resolved.directory)));
  }
  resolved.program = *program;
  return resolved;
}

}  // namespace

ArmProgram resolve_arm(const WorkloadFacts& workload, Arm arm) {
  return resolve_command(workload, workload.invocation(arm).command, arm);
}

Rig::Rig(Stage& stage, const WorkloadFacts& workload, Seconds timeout)
    : stage_(stage), workload_(workload), timeout_(timeout) {}

Launch Rig::launch_of(const ArmProgram& program, Arm arm) const {
  const std::string& scratch = stage_.scratch(arm).native();
  Launch launch{program.program, program.command, program.directory, program.environment};
  for (auto& argument : launch.arguments) argument = replace_all(argument, kScratchMark, scratch);
  launch.environment["TMPDIR"] = scratch;
  for (const auto& [name, value] : workload_.environment) {
    launch.environment[name] = replace_all(value, kScratchMark, scratch);
  }
  return launch;
}

Launch Rig::launch_for(Arm arm) {
  if (!programs_.contains(arm)) programs_[arm] = resolve_arm(workload_, arm);
  return launch_of(programs_[arm], arm);
}

void Rig::fail(Arm arm, FailureKind kind, std::string message, std::optional<Process> process) const {
  throw WorkloadFailure{
      {kind, std::move(message), std::nullopt, stage_.slot(arm).stderr_tail()}, arm, std::move(process)};
}

void Rig::require_success(Arm arm, const Slot& slot, std::string_view what, const fs::path& program) {
  const Outcome& outcome = slot.outcome();
  const Process& process = outcome.process;
  used_cpu_ns_ += process.user_ns.value_or(0) + process.system_ns.value_or(0);
  if (outcome.start_error != 0) {
    cannot_start(arm, fmt::format("{} could not be started: {}.{}", what, std::strerror(outcome.start_error),
                                  refusal_advice(program, outcome.start_error)));
  }
  if (process.exit_code == 0 && !outcome.timed_out) return;

  Failure failure{FailureKind::exit_code,
                  fmt::format("{} exited with code {}.", what, process.exit_code.value_or(0))};
  if (outcome.timed_out) {
    failure = {FailureKind::timeout,
               fmt::format("{} timed out after {}; --timeout (TIMEOUT in CMake) allows longer.", what,
                           format_ns(slot.timeout().count() * 1e9))};
  } else if (process.signal) {
    const char* name = ::sigabbrev_np(*process.signal);
    failure = {FailureKind::signal,
               fmt::format("{} was killed by signal {} (SIG{}, {}).", what, *process.signal,
                           name != nullptr ? name : "RT", ::strsignal(*process.signal))};
  }
  failure.stderr_tail = slot.stderr_tail();
  const bool is_workload = &slot != &stage_.helper();
  throw WorkloadFailure{std::move(failure), arm, is_workload ? std::optional(process) : std::nullopt};
}

void Rig::run_helper(Arm arm, const Command& command, std::string_view role, Seconds timeout,
                     bool interruptible) {
  Launch launch = launch_of(resolve_command(workload_, command, arm), arm);
  launch.keep_descendants = true;  // a set-up may start a server
  stage_.helper().start(launch, timeout);
  stage_.await_exit(stage_.helper(), interruptible);
  require_success(arm, stage_.helper(), fmt::format("The {} command {}", role, command[0]), launch.program);
}

void Rig::set_up(Arm arm) {
  needs_clean_up_[arm] = true;
  if (workload_.setup) run_helper(arm, *workload_.setup, "set-up", timeout_, true);
}

void Rig::start(Arm arm, const Launch& launch, bool shares_core) {
  stage_.slot(arm).start(launch, timeout_ * (shares_core ? 2 : 1));
}

Process Rig::await_exit(Arm arm) {
  Slot& slot = stage_.slot(arm);
  stage_.await_exit(slot);
  require_success(arm, slot, programs_.at(arm).command[0], programs_.at(arm).program);
  return slot.outcome().process;
}

void Rig::clean_up(Arm arm) {
  needs_clean_up_[arm] = false;
  if (workload_.cleanup) run_helper(arm, *workload_.cleanup, "clean-up", timeout_, true);
  clear_folder(stage_.scratch(arm));
}

void Rig::abandon() {
  constexpr Seconds kLastCleanUp{10};
  for (const Arm arm : kArms) stage_.slot(arm).stop();
  if (stage_.helper().running()) stage_.helper().stop();
  for (const Arm arm : kArms) {
    try {
      const bool is_due = std::exchange(needs_clean_up_[arm], false) && workload_.cleanup;
      if (is_due) run_helper(arm, *workload_.cleanup, "clean-up", std::min(timeout_, kLastCleanUp), false);
    } catch (const WorkloadFailure&) {
      // The trouble that brought us here is the one to report.
    }
    clear_folder(stage_.scratch(arm));
    clear_folder(stage_.results(arm));
  }
}

}  // namespace assay
