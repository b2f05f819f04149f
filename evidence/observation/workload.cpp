#include "evidence/observation/workload.hpp"

#include <algorithm>

namespace assay {
namespace {

using TextVisitor = std::function<void(std::string&)>;

void visit_properties(TestProperties& test, const TextVisitor& visit) {
  for (auto& variable : test.environment) visit(variable.second);
  for (auto* texts :
       {&test.environment_modification, &test.pass_patterns, &test.fail_patterns, &test.skip_patterns})
    std::ranges::for_each(*texts, visit);
}

}  // namespace

Invocation WorkloadFacts::invocation(Arm arm) const {
  if (arm == main_arm()) return main;
  const InvocationChanges& own = is_comparison() ? baseline : profiled;
  return {own.command.value_or(main.command), own.working_directory.value_or(main.working_directory),
          own.inputs.value_or(main.inputs)};
}

std::map<std::string, std::string> WorkloadFacts::environment_of(Arm arm) const {
  if (arm == main_arm() || !baseline.environment) return environment;
  auto variables = *baseline.environment;
  variables.insert(environment.begin(), environment.end());
  return variables;
}

const std::optional<Command>& WorkloadFacts::setup_of(Arm arm) const {
  return arm != main_arm() && baseline.setup ? baseline.setup : setup;
}

const std::optional<Command>& WorkloadFacts::cleanup_of(Arm arm) const {
  return arm != main_arm() && baseline.cleanup ? baseline.cleanup : cleanup;
}

const std::optional<ExistingTest>& WorkloadFacts::test_of(Arm arm) const {
  return arm != main_arm() && baseline.test ? baseline.test : test;
}

std::string WorkloadFacts::case_of(Arm arm) const {
  return (arm != main_arm() && baseline.case_name ? baseline.case_name : case_name).value_or("");
}

std::optional<std::string> WorkloadFacts::standard_input_of(Arm arm) const {
  if (!standard_input || arm == main_arm() || !baseline.inputs) return standard_input;
  for (std::size_t i = 0; i < std::min(main.inputs.size(), baseline.inputs->size()); ++i) {
    if (main.inputs[i].path == *standard_input) return (*baseline.inputs)[i].path;
  }
  return standard_input;
}

void for_each_text(ExistingTest& test, const TextVisitor& visit) {
  visit_properties(test, visit);
  for (auto* fixtures : {&test.setup, &test.cleanup}) {
    for (FixtureTest& fixture : *fixtures) {
      visit_properties(fixture, visit);
      std::ranges::for_each(fixture.command, visit);
      visit(fixture.working_directory);
    }
  }
}

void for_each_text(WorkloadFacts& workload, const TextVisitor& visit) {
  std::ranges::for_each(workload.main.command, visit);
  for (auto* words :
       {&workload.baseline.command, &workload.profiled.command, &workload.setup, &workload.cleanup,
        &workload.baseline.setup, &workload.baseline.cleanup, &workload.outputs}) {
    if (*words) std::ranges::for_each(**words, visit);
  }
  visit(workload.main.working_directory);
  for (auto* path : {&workload.baseline.working_directory, &workload.standard_input}) {
    if (*path) visit(**path);
  }
  for (auto& variable : workload.environment) visit(variable.second);
  if (workload.baseline.environment) {
    for (auto& variable : *workload.baseline.environment) visit(variable.second);
  }
  for (auto* test : {&workload.test, &workload.baseline.test}) {
    if (*test) for_each_text(**test, visit);
  }
  for (auto& input : workload.main.inputs) visit(input.path);
  if (!workload.baseline.inputs) return;
  for (auto& input : *workload.baseline.inputs) visit(input.path);
}

}  // namespace assay
