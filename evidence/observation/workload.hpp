#pragma once

#include "evidence/base/json/fields.hpp"
#include "evidence/observation/hashed_file.hpp"

namespace assay {

enum class WorkloadKind { command, gbench, callable };
constexpr auto names_of(WorkloadKind) { return enum_names("command", "google_benchmark", "callable"); }

using Command = std::vector<std::string>;  // the program, then its arguments

// What is measured. It drives the runner, and is enough to run the case again.
struct WorkloadFacts {
  std::string name;
  std::optional<std::string> description;
  WorkloadKind kind = WorkloadKind::command;
  std::optional<std::string> case_name;
  Command command;
  std::optional<Command> baseline_command;
  std::optional<Command> profiled_command;
  std::string working_directory;
  std::optional<std::string> baseline_working_directory;
  std::vector<HashedFile> inputs;
  std::optional<std::vector<HashedFile>> baseline_inputs;
  std::map<std::string, std::string> environment;
  std::vector<std::string> secret_environment;
  std::optional<Command> setup;
  std::optional<Command> cleanup;

  void describe(auto& field) {
    field("name", name, "The case's name, unique in its suite.");
    field("description", description, "What the user says the workload does.");
    field("kind", kind, "How the program is driven and timed.");
    field("case", case_name, "The benchmark or callable within the program.");
    field("command", command, "The program and its arguments; the candidate's in a comparison.");
    field("baseline_command", baseline_command, "The baseline's program and arguments.");
    field("profiled_command", profiled_command, "What was profiled, if not the timed command.");
    field("working_directory", working_directory, "Where the command runs.");
    field("baseline_working_directory", baseline_working_directory, "Where the baseline runs, if elsewhere.");
    field("inputs", inputs, "The files that the user declared as inputs.");
    field("baseline_inputs", baseline_inputs, "The baseline's inputs, if they are other files.");
    field("environment", environment, "The variables that the user declared.");
    field("secret_environment", secret_environment, "Variables whose values are never recorded.");
    field("setup", setup, "Run before each process, untimed.");
    field("cleanup", cleanup, "Run after each process, untimed.");
  }
};

}  // namespace assay
