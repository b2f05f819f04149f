// What the builds in Assay's cache run their compilers and linkers through. It is no command for users.
#include "harness/cli/subcommand.hpp"
#include "harness/project/arms/object_cache.hpp"
#include "harness/project/layouts/link_recipe.hpp"

namespace assay {
namespace {

int run_build_step(const Arguments& arguments) {
  const fs::path build_folder = arguments.value("--build").value();
  const auto objects = arguments.value("--objects");

  const ToolResult result = objects
                                ? compile_or_reuse(arguments.operands, build_folder.parent_path(), *objects)
                                : run_tool(arguments.operands);
  if (!objects && result.ok()) note_link(build_folder, arguments.operands);
  std::fwrite(result.out.data(), 1, result.out.size(), stdout);
  std::fwrite(result.err.data(), 1, result.err.size(), stderr);
  return result.exit_code;
}

}  // namespace

Subcommand build_step_command() {
  return {"build-step",
          "",
          "COMMAND",
          {{"--build", "DIR", ""}, {"--objects", "DIR", "Present for a compile"}},
          run_build_step};
}

}  // namespace assay
