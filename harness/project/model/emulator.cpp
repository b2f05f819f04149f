#include "harness/project/model/emulator.hpp"

#include <fmt/format.h>

#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/tool.hpp"

namespace assay {
namespace {

// A toolchain file mostly sets a plain variable, of which the build folder keeps no trace.
std::string emulator_in_toolchain(const CMakeCache& build) {
  if (build.value("CMAKE_TOOLCHAIN_FILE").empty()) return "";
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / "ask.cmake", R"(include("${CMAKE_TOOLCHAIN_FILE}")
file(WRITE answer "${CMAKE_CROSSCOMPILING_EMULATOR}")
)");
  std::vector<std::string> command{build.cmake_program()};
  for (const auto& [name, entry] : build.entries) {
    if (entry.is_setting()) command.push_back(define_option(name, entry.value));
  }
  command.insert(command.end(), {"-P", "ask.cmake"});
  run_tool(command, {.directory = folder.path()});
  return try_read_file(folder.path() / "answer").value_or("");
}

}  // namespace

std::vector<std::string> emulator_of(const CMakeCache& build, const ModelTarget& target) {
  if (!target.emulator.empty()) return target.emulator;
  std::string list = emulator_in_toolchain(build);
  if (list.empty()) list = build.value("CMAKE_CROSSCOMPILING_EMULATOR");
  return list.empty() ? std::vector<std::string>{} : split(list, ';');
}

}  // namespace assay
