#include "harness/runner/loader_log.hpp"

#include "evidence/base/text.hpp"
#include "harness/os/workspace.hpp"

namespace assay {
namespace {

std::optional<std::string> text_after(const std::string& line, std::string_view mark) {
  const auto at = line.find(mark);
  return at == std::string::npos ? std::nullopt : std::optional(line.substr(at + mark.size()));
}

// A dlopen logs "dynamically loaded by", then "calling init" for each new library, then "opening file".
std::vector<std::string> names_opened(const std::string& log) {
  std::vector<std::string> names;
  bool is_opening = false;
  for (const auto& line : split_lines(log)) {
    is_opening |= contains(line, "dynamically loaded by");
    if (const auto name = text_after(line, "\tcalling init: "); name && is_opening) names.push_back(*name);
    if (const auto rest = text_after(line, "\topening file=")) {
      names.push_back(rest->substr(0, rest->rfind(" [")));
      is_opening = false;
    }
  }
  return names;
}

}  // namespace

void ask_for_loader_log(const fs::path& log_folder, Launch& launch) {
  clear_folder(log_folder);
  if (launch.environment.try_emplace("LD_DEBUG", "files").second)
    launch.environment["LD_DEBUG_OUTPUT"] = (log_folder / "process").string();
}

std::set<fs::path> libraries_in_loader_log(const fs::path& log_folder, const Launch& launch) {
  std::set<fs::path> libraries;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(log_folder, error)) {
    for (const auto& name : names_opened(try_read_file(entry.path()).value_or(""))) {
      const fs::path file = fs::canonical(fs::path(launch.directory) / name, error);
      if (!error && fs::is_regular_file(file, error)) libraries.insert(file);
    }
  }
  return libraries;
}

}  // namespace assay
