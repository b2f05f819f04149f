#include "evidence/observation/workload.hpp"

namespace assay {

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

}  // namespace assay
