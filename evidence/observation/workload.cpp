#include "evidence/observation/workload.hpp"

namespace assay {

Invocation WorkloadFacts::invocation(Arm arm) const {
  if (arm == main_arm()) return main;
  const InvocationChanges& own = is_comparison() ? baseline : profiled;
  return {own.command.value_or(main.command), own.working_directory.value_or(main.working_directory),
          own.inputs.value_or(main.inputs)};
}

}  // namespace assay
