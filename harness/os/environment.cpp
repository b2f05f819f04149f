#include "harness/os/environment.hpp"

#include <unistd.h>

#include <cstdlib>

#include "evidence/base/text.hpp"

namespace assay {

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::vector<std::string> environment_entries(const Environment& environment) {
  std::vector<std::string> entries;
  entries.reserve(environment.size());
  for (const auto& [name, value] : environment) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::optional<fs::path> find_program(const std::string& name, const fs::path& directory,
                                     const Environment& environment) {
  std::error_code ignored;
  if (contains(name, "/")) {
    const fs::path path = fs::absolute(directory / name);
    if (!fs::exists(path, ignored)) return std::nullopt;
    return fs::canonical(path.parent_path()) / path.filename();
  }
  const auto search_path = environment.find("PATH");
  for (const auto& folder :
       split(search_path == environment.end() ? "/usr/bin:/bin" : search_path->second, ':')) {
    fs::path path = fs::absolute(directory / folder / name);
    if (fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace assay
