#include "harness/workflow/declared_outputs.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/environment.hpp"
#include "harness/runner/output_files.hpp"

namespace assay {
namespace {

// With a stand-in for the arm's scratch folder.
std::vector<fs::path> outputs_of_arm(const WorkloadFacts& workload, Arm arm) {
  return output_paths(workload, arm, system_temporary_folder() / kScratchMark / workload.arm_name(arm));
}

}  // namespace

void check_outputs(const WorkloadFacts& workload) {
  if (!workload.outputs) return;
  for (const Arm arm : kArms) {
    const Invocation invocation = workload.invocation(arm);
    std::vector<std::pair<const char*, fs::path>> needed{{"working directory", invocation.working_directory},
                                                         {"temporary folder", system_temporary_folder()}};
    if (const auto program = find_program(invocation.command.at(0), invocation.working_directory))
      needed.emplace_back("program", *program);
    for (const HashedFile& input : invocation.inputs) needed.emplace_back("input", input.path);
    for (const fs::path& output : outputs_of_arm(workload, arm)) {
      for (const auto& [role, path] : needed) {
        if (!is_within(resolved(path), output)) continue;
        throw Error("--outputs: {} is or holds the {} {}. Name only what the command writes, best in {}",
                    printable(output.native()), role, printable(path.native()), kScratchMark);
      }
    }
  }
}

std::optional<std::string> shared_output(const WorkloadFacts& workload) {
  if (!workload.outputs) return std::nullopt;
  for (const fs::path& one : outputs_of_arm(workload, Arm::reference)) {
    for (const fs::path& other : outputs_of_arm(workload, Arm::subject)) {
      if (is_within(one, other) || is_within(other, one)) return other;
    }
  }
  return std::nullopt;
}

}  // namespace assay
