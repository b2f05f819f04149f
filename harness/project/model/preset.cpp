#include "harness/project/model/preset.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/project/model/git.hpp"

namespace assay {
namespace {

// CMake reads an initial cache script once it has applied the preset, and with -N it stops after that.
constexpr const char* kPresetQuestion =
    R"(file(WRITE "${CMAKE_CURRENT_LIST_DIR}/folder" "${CMAKE_BINARY_DIR}")
execute_process(COMMAND /usr/bin/env -0 OUTPUT_FILE "${CMAKE_CURRENT_LIST_DIR}/environment")
)";

fs::path folder_with_presets(const fs::path& start) {
  for (fs::path folder = resolved(start);; folder = folder.parent_path()) {
    if (is_present(folder / "CMakePresets.json") || is_present(folder / "CMakeUserPresets.json"))
      return folder;
    if (folder == folder.root_path() || is_present(folder / ".git")) break;
  }
  throw Error("--preset needs a CMakePresets.json or CMakeUserPresets.json in {} or above it",
              printable(resolved(start).string()));
}

}  // namespace

ConfigurePreset resolve_preset(const fs::path& start, const std::string& name) {
  if (name.empty()) throw Error("--preset needs a name");
  ConfigurePreset preset{.source_folder = folder_with_presets(start)};
  const TemporaryFolder answers;
  write_file_atomically(answers.path() / "question.cmake", kPresetQuestion);
  const ToolResult result = run_tool({"cmake", "-S", preset.source_folder, "--preset=" + name, "-N", "-C",
                                      answers.path() / "question.cmake"},
                                     {.directory = answers.path()});
  const auto folder = try_read_file(answers.path() / "folder");
  if (!result.ok() || !folder) {
    throw Error("CMake cannot use the configure preset '{}':\n{}", printable(name),
                trim(result.err + result.out));
  }
  // Without a binaryDir, CMake takes the folder that it runs in.
  if (resolved(*folder) != resolved(answers.path())) preset.build_folder = resolved(*folder);
  for (const std::string& entry : split_at_nul(read_file(answers.path() / "environment"))) {
    const auto equals = entry.find('=');
    if (equals != std::string::npos) preset.environment[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return preset;
}

}  // namespace assay
