// The tools in this build of the probe.
#include <array>
#include <cstring>

#include "harness/guest/probe/core/lifecycle.hpp"
#include "harness/guest/probe/cpu/cpu_tool.hpp"

namespace assay::probe {

const Tool* find_tool(const char* name) {
  for (const Tool* tool : std::array{&kCpuTool}) {
    if (std::strcmp(tool->name, name) == 0) return tool;
  }
  return nullptr;
}

}  // namespace assay::probe
