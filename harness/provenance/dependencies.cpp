#include "harness/provenance/dependencies.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/tool.hpp"
#include "harness/project/model/git.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {
namespace {

using DependenciesByName = std::map<std::string, Dependency>;

std::optional<std::string> text_between(std::string_view text, std::string_view open,
                                        std::string_view close) {
  const auto start = text.find(open);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + open.size());
  const auto end = text.find(close);
  if (end == 0 || end == std::string_view::npos) return std::nullopt;
  return std::string(text.substr(0, end));
}

// A package with a config file leaves its folder in <Name>_DIR.
void add_config_package(const std::string& name, const fs::path& folder, DependenciesByName& found) {
  for (const auto& file : entries_of(folder)) {
    const std::string file_name = file.filename();
    if (!file_name.ends_with("ConfigVersion.cmake") && !file_name.ends_with("-config-version.cmake"))
      continue;
    const auto version = text_between(try_read_file(file).value_or(""), "set(PACKAGE_VERSION ", ")");
    if (version && !contains(*version, "$")) found[name].version = replace_all(*version, "\"", "");
  }
}

void add_found_packages(const CMakeCache& cache, DependenciesByName& found) {
  constexpr std::string_view kModuleDetails = "FIND_PACKAGE_MESSAGE_DETAILS_";
  for (const auto& [name, entry] : cache.entries) {
    if (name.starts_with(kModuleDetails)) {
      const auto version = text_between(entry.value, "[v", "(");
      if (version && !version->starts_with('(')) found[name.substr(kModuleDetails.size())].version = version;
    } else if (name.ends_with("_DIR") && entry.type == "PATH" && !name.ends_with("_INCLUDE_DIR")) {
      add_config_package(name.substr(0, name.size() - 4), entry.value, found);
    } else if (name.ends_with("_MODULE_NAME") && entry.type == "INTERNAL" && !entry.value.empty()) {
      const std::string version = cache.value(replace_all(name, "_MODULE_NAME", "_VERSION"));  // pkg-config
      if (!version.empty()) found[entry.value].version = version;
    }
  }
}

std::optional<fs::path> downloaded_archive(const fs::path& base, const std::string& name) {
  const fs::path downloads = base / (name + "-subbuild") / (name + "-populate-prefix") / "src";
  for (const auto& file : entries_of(downloads)) {
    if (fs::is_regular_file(file)) return file;
  }
  return std::nullopt;
}

void add_fetched_packages(const CMakeCache& cache, DependenciesByName& found) {
  const fs::path base = cache.value("FETCHCONTENT_BASE_DIR");
  for (const auto& folder : entries_of(base)) {
    std::string name = folder.filename();
    if (!name.ends_with("-src")) continue;
    name.resize(name.size() - 4);
    Dependency& dependency = found[name];
    if (is_present(folder / ".git")) dependency.version = Git(folder).line({"rev-parse", "HEAD"});
    if (const auto archive = downloaded_archive(base, name)) dependency.archive = hash_file_cached(*archive);
  }
}

void add_static_libraries(const std::vector<ModelTarget>& targets, DependenciesByName& found) {
  for (const auto& target : targets) {
    for (const fs::path file : target.link_flags) {
      if (!file.is_absolute() || file.extension() != ".a" || !is_present(file)) continue;
      found[file.filename()].archive = hash_file_cached(file);
    }
  }
}

}  // namespace

std::vector<fs::path> libraries_loaded_by(const fs::path& program, const fs::path& loader,
                                          const fs::path& directory, const Environment& environment) {
  // Anything but the system's loader might run the program instead of listing it.
  if (!loader.filename().string().starts_with("ld") || !is_present(loader)) return {};
  const ToolResult listing =
      run_tool({loader, "--list", resolved(program)}, {.directory = directory, .environment = environment});

  std::vector<fs::path> libraries;
  for (const auto& line : split_lines(listing.out)) {  // "name => path (0x...)" or "path (0x...)"
    std::string_view path = trim(std::string_view(line).substr(0, line.rfind(" (0x")));
    if (const auto arrow = path.find(" => "); arrow != std::string_view::npos) path.remove_prefix(arrow + 4);
    const fs::path file = resolved(directory / path);
    const bool is_new = std::find(libraries.begin(), libraries.end(), file) == libraries.end();
    if (is_new && fs::is_regular_file(file)) libraries.push_back(file);
  }
  return libraries;
}

std::vector<Dependency> find_dependencies(const CMakeCache& cache, const std::vector<ModelTarget>& targets) {
  DependenciesByName found;
  add_found_packages(cache, found);
  add_fetched_packages(cache, found);
  add_static_libraries(targets, found);

  std::vector<Dependency> dependencies;
  for (auto& [name, dependency] : found) {
    dependency.name = name;
    dependencies.push_back(std::move(dependency));
  }
  return dependencies;
}

}  // namespace assay
