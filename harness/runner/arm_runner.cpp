#include "harness/runner/arm_runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/signal_text.hpp"
#include "harness/runner/shell_line.hpp"
#include "harness/runner/test_properties.hpp"

namespace assay {
namespace {

// Of the output that a test's regexes are matched against.
constexpr std::size_t kMostJudgedBytes = 256 << 20;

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

void require_directory(const fs::path& directory, Arm arm) {
  if (!fs::is_directory(directory))
    cannot_start(arm, fmt::format("The working directory {} does not exist.", directory.string()));
}

// If a fixture has yet to make it, the nearest that exists.
fs::path directory_of(const WorkloadFacts& workload, Arm arm) {
  const auto& test = workload.test_of(arm);
  fs::path directory = workload.invocation(arm).working_directory;
  while (test && !test->setup.empty() && directory.has_relative_path() && !is_present(directory))
    directory = directory.parent_path();
  return directory;
}

ArmProgram resolve_command(const WorkloadFacts& workload, const Command& command, const fs::path& directory,
                           const TestProperties* test, Arm arm) {
  ArmProgram resolved{{}, command, directory, current_environment()};
  require_directory(directory, arm);
  // These would change what a benchmark does without the record knowing, or belong to an Assay run around
  // this one.
  std::erase_if(resolved.environment, [&](const auto& entry) {
    return (workload.kind == WorkloadKind::gbench && entry.first.starts_with("BENCHMARK_")) ||
           entry.first == protocol::kChannelVariable || entry.first == protocol::kIterationsVariable;
  });
  resolved.environment["PWD"] = resolved.directory.string();
  resolved.environment["TMPDIR"] = kScratchMark;
  if (test != nullptr) apply_test_environment(*test, resolved.environment);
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

// Of a process that exited by itself.
TestResult result_of_test(const TestProperties& test, const Launcher& launcher) {
  if (launcher.transcript().size() == kMostJudgedBytes)
    return {TestResult::Status::failed, "printed more than its regular expressions can be matched against"};
  return judge_test(test, launcher.outcome().process.exit_code.value_or(0), launcher.transcript());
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
  const auto& test = workload.test_of(arm);
  return resolve_command(workload, workload.invocation(arm).command, directory_of(workload, arm),
                         test ? &*test : nullptr, arm);
}

ArmRunner::ArmRunner(Workspace& workspace, const WorkloadFacts& workload, Arm arm, Seconds timeout)
    : workspace_(workspace), place_(workspace[arm]), workload_(workload), arm_(arm), timeout_(timeout) {}

ArmRunners make_arm_runners(Workspace& workspace, const WorkloadFacts& workload, Seconds timeout) {
  return {{workspace, workload, Arm::reference, timeout}, {workspace, workload, Arm::subject, timeout}};
}

const TestProperties* ArmRunner::own_test() const {
  const auto& test = workload_.test_of(arm_);
  return test ? &*test : nullptr;
}

Seconds ArmRunner::timeout_of(const TestProperties* test) const {
  return test != nullptr && test->timeout_s ? Seconds(*test->timeout_s) : timeout_;
}

Launch ArmRunner::launch_of(const ArmProgram& program, const TestProperties* test) const {
  const auto fill_in = [&](std::string& text) { text = replace_all(text, kScratchMark, scratch().native()); };
  Launch launch{program.program, program.command, program.directory, program.environment};
  std::ranges::for_each(launch.arguments, fill_in);
  if (launch.environment.contains("TMPDIR")) fill_in(launch.environment["TMPDIR"]);
  for (const auto& variable : workload_.environment_of(arm_)) fill_in(launch.environment[variable.first]);
  if (test != nullptr && test->is_judged_by_output()) launch.transcript_bytes = kMostJudgedBytes;
  return launch;
}

Launch ArmRunner::launch() {
  if (!program_) program_ = resolve_arm(workload_, arm_);
  Launch launch = launch_of(*program_, own_test());
  if (own_test() != nullptr)
    launch.environment["PWD"] = launch.directory = workload_.invocation(arm_).working_directory;
  if (const auto input = workload_.standard_input_of(arm_))
    launch.input = replace_all(*input, kScratchMark, scratch().native());
  redirect(launch, programs_);
  if (workload_.shell == true && !is_shell_call(launch.arguments)) {
    launch.arguments[0] = std::exchange(launch.program, "/bin/sh");
    launch.arguments = through_shell(std::move(launch.arguments));
  }
  return launch;
}

void ArmRunner::fail(FailureKind kind, std::string message, std::optional<Process> process) const {
  throw WorkloadFailure{
      {kind, std::move(message), std::nullopt, launcher().stderr_tail()}, arm_, std::move(process)};
}

// That the process started, and ended by itself.
void ArmRunner::require_exit(const Launcher& launcher, std::string_view what, const fs::path& program) {
  const Outcome& outcome = launcher.outcome();
  const Process& process = outcome.process;
  used_cpu_ns_ += process.user_ns.value_or(0) + process.system_ns.value_or(0);
  if (outcome.start_error != 0) {
    cannot_start(arm_, fmt::format("{} could not be started: {}.{}", what, std::strerror(outcome.start_error),
                                   refusal_advice(program, outcome.start_error)));
  }
  if (!process.signal && !outcome.timed_out) return;

  Failure failure;
  if (outcome.timed_out) {
    failure = {FailureKind::timeout,
               fmt::format("{} timed out after {}; --timeout (TIMEOUT in CMake) allows longer.", what,
                           format_ns(launcher.timeout().count() * 1e9))};
  } else {
    failure = {FailureKind::signal, fmt::format("{} was killed by {}.", what, signal_text(*process.signal))};
  }
  failure.stderr_tail = launcher.stderr_tail();
  const bool is_workload = &launcher != &workspace_.helper();
  throw WorkloadFailure{std::move(failure), arm_, is_workload ? std::optional(process) : std::nullopt};
}

void ArmRunner::require_success(std::string_view what, Process& process) {
  const int code = process.exit_code.value_or(0);
  TestResult result;
  if (own_test() != nullptr && !workload_.exit_codes) {
    result = result_of_test(*own_test(), launcher());
  } else if (std::ranges::count(workload_.exit_codes.value_or(std::vector{0}), code) == 0) {
    result = {TestResult::Status::failed, fmt::format("exited with code {}", code)};
  }
  has_skipped_ = result.status == TestResult::Status::skipped;
  if (result.status == TestResult::Status::passed) {
    if (code != 0) process.exit_accepted = true;
    return;
  }
  if (code == 0) process.cut_short = true;
  // As grep and diff do when they have an answer.
  const bool may_be_answer = code == 1 && workload_.kind == WorkloadKind::command && own_test() == nullptr &&
                             launcher().stderr_tail().empty();
  fail(code == 0 ? FailureKind::check : FailureKind::exit_code,
       fmt::format("{} {}.{}", what, result.cause,
                   may_be_answer ? " If that is no failure, allow it with --exit-codes 0,1." : ""),
       process);
}

std::vector<ArmRunner::Helper> ArmRunner::set_ups() const {
  std::vector<Helper> helpers;
  if (const auto& setup = workload_.setup_of(arm_)) helpers.push_back({*setup});
  if (const auto& test = workload_.test_of(arm_)) {
    for (const FixtureTest& fixture : test->setup) helpers.push_back({fixture.command, &fixture});
  }
  return helpers;
}

std::vector<ArmRunner::Helper> ArmRunner::clean_ups() const {
  std::vector<Helper> helpers;
  if (const auto& test = workload_.test_of(arm_)) {
    for (const FixtureTest& fixture : test->cleanup) helpers.push_back({fixture.command, &fixture});
  }
  if (const auto& cleanup = workload_.cleanup_of(arm_)) helpers.push_back({*cleanup});
  return helpers;
}

Launch ArmRunner::wrapped(Launch launch) const {
  if (wrap_) wrap_(launch);
  return launch;
}

void ArmRunner::run_helper(const Helper& helper, std::string_view role, Seconds timeout, bool interruptible) {
  const FixtureTest* test = helper.test;
  const fs::path directory =
      test != nullptr ? fs::path(test->working_directory) : directory_of(workload_, arm_);
  Launch launch = launch_of(resolve_command(workload_, helper.command, directory, test, arm_), test);
  launch.keep_descendants = true;  // a set-up may start a server
  Launcher& launcher = workspace_.helper();
  launcher.start(wrapped(launch), timeout);
  launcher.await_exit(interruptible);

  const std::string what = test != nullptr ? fmt::format("The {} test {}", role, test->name)
                                           : fmt::format("The {} command {}", role, helper.command[0]);
  require_exit(launcher, what, launch.program);
  if (test != nullptr && !test->is_judged) return;
  const TestResult result = result_of_test(test != nullptr ? *test : FixtureTest{}, launcher);
  if (result.status != TestResult::Status::failed) return;
  throw WorkloadFailure{{FailureKind::exit_code, fmt::format("{} {}.", what, result.cause), std::nullopt,
                         launcher.stderr_tail()},
                        arm_};
}

void ArmRunner::set_up() {
  has_skipped_ = false;
  try {
    outputs_.reset();
    if (workload_.outputs) outputs_ = std::make_unique<OutputFiles>(output_paths(workload_, arm_, scratch()));
  } catch (const Error& error) {
    cannot_start(arm_, fmt::format("The outputs cannot be prepared: {}.", error.what()));
  }
  clean_ups_due_ = clean_ups().size();
  for (const Helper& helper : set_ups()) run_helper(helper, "set-up", timeout_of(helper.test), true);
}

void ArmRunner::start(const Launch& launch, bool has_partner) {
  if (own_test() != nullptr) require_directory(launch.directory, arm_);
  if (workload_.standard_input && ::access(launch.input.c_str(), R_OK) != 0)
    cannot_start(
        arm_, fmt::format("The standard input {} cannot be read: {}.", launch.input, std::strerror(errno)));
  place_.launcher.start(wrapped(launch), timeout_of(own_test()) * (has_partner ? 2 : 1));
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
  const std::string what =
      own_test() != nullptr ? "The test " + own_test()->name : program_.value().command[0];
  require_exit(launcher(), what, program_.value().program);
  Process process = launcher().outcome().process;
  require_success(what, process);
  try {
    if (outputs_) process.output_files = outputs_->digest();
  } catch (const Error& error) {
    fail(FailureKind::nothing_measured, fmt::format("{} ended, but {}.", what, error.what()), process);
  }
  return process;
}

void ArmRunner::clean_up() {
  const std::vector<Helper> helpers = clean_ups();
  while (clean_ups_due_ > 0) {
    const Helper& helper = helpers[helpers.size() - clean_ups_due_--];
    run_helper(helper, "clean-up", timeout_of(helper.test), true);
  }
  outputs_.reset();
  clear_folder(scratch());
}

void ArmRunner::abandon() {
  constexpr Seconds kLastCleanUp{10};
  workspace_.stop_arms();
  if (workspace_.helper().running()) workspace_.helper().stop();
  const std::vector<Helper> helpers = clean_ups();
  while (clean_ups_due_ > 0) {
    const Helper& helper = helpers[helpers.size() - clean_ups_due_--];
    try {
      run_helper(helper, "clean-up", std::min(timeout_of(helper.test), kLastCleanUp), false);
    } catch (const WorkloadFailure&) {
      // The trouble that brought us here is the one to report.
    }
  }
  outputs_.reset();
  clear_folder(scratch());
  clear_folder(results());
}

}  // namespace assay
