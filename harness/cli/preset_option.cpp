#include "harness/cli/preset_option.hpp"

#include <algorithm>
#include <cstdlib>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/project/model/cmake_cache.hpp"
#include "harness/project/model/preset.hpp"

namespace assay {
namespace {

fs::path configured_folder_of(const ConfigurePreset& preset, const std::string& name) {
  if (!preset.build_folder)
    throw Error("the preset '{}' has no binaryDir; name its build folder with --build", printable(name));
  if (!read_cmake_cache(*preset.build_folder)) {
    throw Error("the preset '{}' has not been configured. In {}, run: {}", printable(name),
                printable(preset.source_folder.string()),
                printable(quote_shell_words({"cmake", "--preset", name})));
  }
  const fs::path here = resolved(".");
  return is_within(*preset.build_folder, here) ? preset.build_folder->lexically_relative(here)
                                               : *preset.build_folder;
}

}  // namespace

void add_preset_option(Subcommand& subcommand) {
  const auto build = std::ranges::find(subcommand.options, "--build", &Option::name);
  if (build == subcommand.options.end() || subcommand.summary.empty() || subcommand.reads_presets) return;
  const bool repeatable = build->repeatable;
  subcommand.options.insert(
      build + 1, {"--preset", "NAME", "A CMake configure preset, in place of its build folder", repeatable});
}

void replace_presets(const Subcommand& subcommand, Arguments& arguments) {
  if (!arguments.has("--preset") || subcommand.reads_presets) return;
  const bool takes_several = std::ranges::find(subcommand.options, "--build", &Option::name)->repeatable;
  if (arguments.has("--build") && !takes_several) throw Error("--build and --preset exclude each other");
  for (const std::string& name : arguments.values("--preset")) {
    const ConfigurePreset preset = resolve_preset(arguments.value("--source").value_or("."), name);
    arguments.options["--build"].push_back(configured_folder_of(preset, name));
    if (takes_several) continue;  // they are places to search, and none is the build
    arguments.preset = name;
    for (const auto& [variable, value] : preset.environment) ::setenv(variable.c_str(), value.c_str(), 1);
  }
  arguments.options.erase("--preset");
}

}  // namespace assay
