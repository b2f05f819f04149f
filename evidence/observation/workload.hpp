#pragma once

#include <functional>

#include "evidence/base/json/fields.hpp"
#include "evidence/observation/arm.hpp"
#include "evidence/observation/existing_test.hpp"
#include "evidence/observation/hashed_file.hpp"

namespace assay {

enum class WorkloadKind { command, gbench, callable, catch2, nanobench };
constexpr auto names_of(WorkloadKind) {
  return enum_names("command", "google_benchmark", "callable", "catch2", "nanobench");
}

using Command = std::vector<std::string>;  // the program, then its arguments

// In a command, a variable or a path, it stands for each process's own empty folder.
inline constexpr std::string_view kScratchMark = "{scratch}";

// What one arm runs, where, and on what.
struct Invocation {
  Command command;
  std::string working_directory;
  std::vector<HashedFile> inputs;
};

// The same for the arm that is not the main one. What is absent, it shares with the main arm.
struct InvocationChanges {
  std::optional<Command> command;
  std::optional<std::string> working_directory;
  std::optional<std::vector<HashedFile>> inputs;
  std::optional<std::map<std::string, std::string>> environment;  // only the variables that differ
  std::optional<Command> setup;
  std::optional<Command> cleanup;
  std::optional<ExistingTest> test;
  std::optional<std::string> case_name;
};

// What is measured. It drives the runner, and is enough to run the case again.
struct WorkloadFacts {
  std::string name;
  std::optional<std::string> description;
  WorkloadKind kind = WorkloadKind::command;
  std::optional<std::string> case_name;
  Invocation main;
  InvocationChanges baseline;  // with a command, it makes the case a comparison
  InvocationChanges profiled;  // in a run; only its command can differ
  std::map<std::string, std::string> environment;
  std::vector<std::string> secret_environment;
  std::optional<Command> setup;
  std::optional<Command> cleanup;
  std::optional<std::string> standard_input;
  std::optional<std::vector<int>> exit_codes;
  std::optional<bool> shell;
  std::optional<std::vector<std::string>> outputs;
  std::optional<ExistingTest> test;
  std::optional<std::vector<std::string>> test_differences;
  std::optional<WorkloadKind> self_calibrating;
  std::optional<bool> alternatives;

  bool is_comparison() const { return baseline.command.has_value(); }

  // The arm that absolute figures and budgets are about: the candidate, or the unprofiled one.
  Arm main_arm() const { return is_comparison() ? Arm::subject : Arm::reference; }

  const char* arm_name(Arm arm) const {
    if (is_comparison()) return arm == Arm::reference ? "baseline" : "candidate";
    return arm == Arm::reference ? "unprofiled" : "profiled";
  }

  Invocation invocation(Arm arm) const;
  std::map<std::string, std::string> environment_of(Arm arm) const;
  const std::optional<Command>& setup_of(Arm arm) const;
  const std::optional<Command>& cleanup_of(Arm arm) const;
  const std::optional<ExistingTest>& test_of(Arm arm) const;
  std::string case_of(Arm arm) const;  // empty for a command
  // The arm's own copy, if the file is among the inputs.
  std::optional<std::string> standard_input_of(Arm arm) const;

  void describe(auto& field) {
    field("name", name, symbol_text("The case's name, unique in its suite."));
    field("description", description, "What the user says the workload does.");
    field("kind", kind, "How the program is driven and timed.");
    field("case", case_name, symbol_text("The benchmark or callable within the program."));
    field("command", main.command, "The program and its arguments; the candidate's in a comparison.");
    field("baseline_command", baseline.command, "The baseline's program and arguments.");
    field("profiled_command", profiled.command, "What was profiled, if not the timed command.");
    field("working_directory", main.working_directory, "Where the command runs.");
    field("baseline_working_directory", baseline.working_directory, "Where the baseline runs, if elsewhere.");
    field("inputs", main.inputs, "The files that the user declared as inputs.");
    field("baseline_inputs", baseline.inputs, "The baseline's inputs, if they are other files.");
    field("environment", environment, "The variables that the user declared.");
    field("secret_environment", secret_environment,
          symbol_text("Variables whose values are never recorded."));
    field("setup", setup, "Run before each process, untimed.");
    field("cleanup", cleanup, "Run after each process, untimed.");
    field("baseline_environment", baseline.environment,
          "The declared variables that differ in the baseline.");
    field("baseline_setup", baseline.setup, "The baseline's set-up, if it differs.");
    field("baseline_cleanup", baseline.cleanup, "The baseline's clean-up, if it differs.");
    field("stdin", standard_input, "The file that is its standard input; absent means /dev/null.");
    field("exit_codes", exit_codes, "The exit codes that mean success; absent means 0 alone.");
    field("shell", shell, "Present if sh reads the words after a program that is named by its path.");
    field("outputs", outputs, "The files and folders that it writes, from each arm's working directory.");
    field("test", test, "The CTest test that the command is.");
    field("baseline_test", baseline.test, "The same in the baseline.");
    field("test_differences", test_differences,
          generated_text("What the two arms define differently for that test: command, environment, setup."));
    field("self_calibrating", self_calibrating,
          "The benchmark library that chose the length of a command which was timed whole.");
    field("baseline_case", baseline.case_name, symbol_text("The baseline's case, if it is another."));
    field("alternatives", alternatives,
          "Present if the arms are meant to differ, as two cases or two builds are, so that each may make "
          "its own number of calls.");
  }
};

// Calls `visit` with each path, argument and variable's value, of both arms.
void for_each_text(WorkloadFacts& workload, const std::function<void(std::string&)>& visit);
void for_each_text(ExistingTest& test, const std::function<void(std::string&)>& visit);

}  // namespace assay
