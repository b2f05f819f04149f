#include "harness/runner/loader_log.hpp"

#include "evidence/base/paths.hpp"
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

std::set<std::string> file_names_asked_for(const std::string& log) {
  std::set<std::string> names;
  for (const auto& line : split_lines(log)) {
    const auto rest = contains(line, "dynamically loaded by") ? text_after(line, "\tfile=") : std::nullopt;
    if (rest) names.insert(fs::path(rest->substr(0, rest->find(" ["))).filename());
  }
  return names;
}

}  // namespace

void ask_for_loader_log(const fs::path& log_folder, Launch& launch) {
  clear_folder(log_folder);
  if (launch.environment.try_emplace("LD_DEBUG", "files").second)
    launch.environment["LD_DEBUG_OUTPUT"] = (log_folder / "process").string();
}

OpenedLibraries libraries_in_loader_log(const fs::path& log_folder, const Launch& launch) {
  OpenedLibraries libraries;
  for (const fs::path& entry : entries_of(log_folder)) {
    const std::string log = try_read_file(entry).value_or("");
    std::set<std::string> missing = file_names_asked_for(log);
    for (const auto& name : names_opened(log)) {
      missing.erase(fs::path(name).filename());
      std::error_code error;
      const fs::path file = fs::canonical(fs::path(launch.directory) / name, error);
      if (!error && fs::is_regular_file(file, error)) libraries.files.insert(file);
    }
    libraries.missing.merge(missing);
  }
  return libraries;
}

}  // namespace assay
