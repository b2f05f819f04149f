#include "harness/project/arms/mirrored_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/sections/provenance/flags.hpp"
#include "harness/os/installation.hpp"

namespace assay {
namespace {

bool is_package_folder(const fs::path& folder) {
  const auto files = entries_of(folder);
  return !contains(folder.string(), "/CMakeFiles/") && !contains(folder.string(), "/_deps/") &&
         std::any_of(files.begin(), files.end(),
                     [](const fs::path& file) { return file.string().ends_with("onfig.cmake"); });
}

bool is_tool_setting(const std::string& name) {
  return name == "CMAKE_TOOLCHAIN_FILE" || name.ends_with("_COMPILER") || name.ends_with("_LAUNCHER");
}

bool is_output_setting(const std::string& name) {
  return contains(name, "_OUTPUT_DIRECTORY") || name.ends_with("_OUTPUT_PATH");
}

// With the candidate's folders replaced by the mirror's, also where a link leads into them.
std::string moved_to_mirror(const std::string& value, const CMakeCache& candidate,
                            const MirrorFolders& folders) {
  const fs::path project =
      folders.top / resolved(candidate.source_folder()).lexically_relative(folders.candidate_top);
  const std::vector<FolderRename> renames{{candidate.source_folder(), resolved(project)},
                                          {folders.candidate_top, folders.top},
                                          {candidate.build_folder(), folders.build},
                                          {resolved(candidate.build_folder()), folders.build}};
  std::string moved = rename_folders(value, renames);
  if (moved != value || !value.starts_with('/') || !is_present(value)) return moved;
  const std::string target = resolved(value);
  moved = rename_folders(target, renames);
  return moved == target ? value : moved;
}

// Each item of a list is moved, unless `only_present` and the mirror lacks it.
std::string moved_list(const std::string& list, const CMakeCache& candidate, const MirrorFolders& folders,
                       bool only_present) {
  auto items = split(list, ';');
  for (auto& item : items) {
    std::string moved = moved_to_mirror(item, candidate, folders);
    if (!only_present || is_present(moved)) item = std::move(moved);
  }
  return join(items, ";");
}

// CMake searches anew for a package that is not in the folder that it is given.
std::string mirrored_package_folder(const std::string& name, const CMakeCache& candidate,
                                    const MirrorFolders& folders) {
  std::string moved = moved_to_mirror(candidate.value(name), candidate, folders);
  if (!folders.first_attempt || is_package_folder(moved)) return moved;
  std::string found = folders.first_attempt->value(name);
  const bool is_own = is_within(found, folders.top) || is_within(found, folders.build);
  return is_own && is_present(found) ? found : candidate.value(name);
}

std::optional<std::string> mirrored_value(const std::string& name, const CacheEntry& entry,
                                          const CMakeCache& candidate, const MirrorFolders& folders) {
  // Each build fetches the versions that its own source pins.
  if (name == "FETCHCONTENT_BASE_DIR" || name == "FETCHCONTENT_FULLY_DISCONNECTED") return std::nullopt;
  if (entry.value.empty() || name == "Assay_DIR") return entry.value;
  if (is_tool_setting(name)) return moved_list(entry.value, candidate, folders, true);
  if (name == "CMAKE_PREFIX_PATH")
    return moved_list(entry.value, candidate, folders, folders.first_attempt.has_value());
  if (name.ends_with("_DIR") && is_package_folder(entry.value))
    return mirrored_package_folder(name, candidate, folders);

  const fs::path path = entry.value;
  const bool in_source_build = resolved(candidate.build_folder()) == resolved(candidate.source_folder());
  const bool in_build = !in_source_build && path.is_absolute() && is_within(path, candidate.build_folder());
  if (is_output_setting(name) && path.is_absolute() && !in_build) return folders.build / "output";
  const bool is_search_result = entry.type == "FILEPATH" || (entry.type == "PATH" && entry.advanced);
  if (in_build && is_search_result && !is_output_setting(name)) return std::nullopt;

  const std::string moved = moved_to_mirror(entry.value, candidate, folders);
  const bool is_untracked = !in_build && path.is_absolute() && is_present(path) && !is_present(moved);
  return is_untracked ? entry.value : moved;
}

constexpr std::string_view kStableLayoutHeader = "assay_stable_layout.h";

bool needs_escapes(const fs::path& path) {
  return path.native().find_first_of("\"'`$\\;#=\n") != std::string::npos;
}

std::string stable_layout_flags(const fs::path& build_folder) {
  if (needs_escapes(build_folder)) {
    throw Error(
        "a stable layout cannot be built in {}, whose name a compiler flag cannot hold; set "
        "ASSAY_BASELINE_CACHE to a plainer one",
        printable(build_folder.native()));
  }
  return fmt::format(" {} \"-include{}\"", kStableLayoutFlag, (build_folder / kStableLayoutHeader).string());
}

bool knows_macro_prefix_map(const std::string& compiler) {
  const auto words = split(compiler, ' ');
  const auto major = parse_integer(split(words.back(), '.').front()).value_or(0);
  return (words.front() == "GNU" && major >= 8) || (words.front() == "Clang" && major >= 10);
}

// These give __FILE__ the candidate's paths, so that equal source gives equal code.
std::vector<std::string> file_macro_flags(const CMakeCache& candidate, const MirrorFolders& folders) {
  for (const char* language : {"C", "CXX"}) {
    if (const auto compiler = candidate.compiler(language); compiler && !knows_macro_prefix_map(*compiler))
      return {};
  }
  // CMake keeps the spelling that it was given, links and all.
  const bool project_is_top = resolved(candidate.source_folder()) == folders.candidate_top;
  std::vector<std::string> flags;
  for (const auto& [from, to] :
       {std::pair(folders.top, project_is_top ? candidate.source_folder() : folders.candidate_top),
        std::pair(folders.build, candidate.build_folder())}) {
    if (from != to && !needs_escapes(from) && !needs_escapes(to))
      flags.push_back(fmt::format("-fmacro-prefix-map={}={}", from.string(), to.string()));
  }
  return flags;
}

std::string added_flags(const CMakeCache& candidate, const MirrorFolders& folders, const MirrorKind& kind) {
  std::string flags = kind.stable_layout ? stable_layout_flags(folders.build) : "";
  if (kind.is_relinkable) return flags;  // its targets get the rest
  flags.insert(0, " -g");
  for (const std::string& flag : file_macro_flags(candidate, folders)) flags += fmt::format(" \"{}\"", flag);
  return flags;
}

}  // namespace

void provide_stable_layout_header(const fs::path& build_folder) {
  // A newer file would have everything compiled again.
  fs::copy_file(companion_file(kStableLayoutHeader), build_folder / kStableLayoutHeader,
                fs::copy_options::skip_existing);
}

std::vector<std::string> relinkable_options() {
  return {"-DCMAKE_PROJECT_INCLUDE:FILEPATH=" + companion_file("assay_relinkable.cmake").string(),
          "-D_ASSAY_PROGRAM:INTERNAL=" + own_executable().string()};
}

std::vector<std::string> mirrored_options(const CMakeCache& candidate, const MirrorFolders& folders,
                                          const MirrorKind& kind) {
  std::map<std::string, CacheEntry> settings;
  for (const auto& [name, entry] : candidate.entries) {
    if (!entry.is_setting() || name.find_first_of(":=") != std::string::npos) continue;
    if (auto value = mirrored_value(name, entry, candidate, folders)) settings[name] = {entry.type, *value};
  }
  for (const char* language : {"C", "CXX"}) {
    if (!candidate.compiler(language)) continue;
    CacheEntry& flags = settings[fmt::format("CMAKE_{}_FLAGS", language)];
    flags = {"STRING", std::string(trim(flags.value + added_flags(candidate, folders, kind)))};
  }
  // A project that fetches Assay gets the copy that the candidate has, without a download, and uses this
  // program rather than build another.
  if (const std::string assay = candidate.value("Assay_SOURCE_DIR"); !assay.empty()) {
    settings["FETCHCONTENT_SOURCE_DIR_ASSAY"] = {"PATH", assay};
    settings["_ASSAY_RUNNING_PROGRAM"] = {"INTERNAL", own_executable()};
  }

  std::vector<std::string> options{"-G", candidate.value("CMAKE_GENERATOR"), "--no-warn-unused-cli",
                                   "-Wno-dev"};
  for (const auto& [name, entry] : settings) {
    const std::string type = entry.type == "UNINITIALIZED" ? "" : ":" + entry.type;
    options.push_back(define_option(name + type, entry.value));
  }
  if (!kind.is_relinkable) return options;
  std::ranges::move(relinkable_options(), std::back_inserter(options));
  options.insert(options.end(),
                 {"-D_ASSAY_OWN_PROJECT_INCLUDE:INTERNAL=" + settings["CMAKE_PROJECT_INCLUDE"].value,
                  "-D_ASSAY_OBJECTS:INTERNAL=" + folders.objects.string(),
                  "-D_ASSAY_FLAGS:INTERNAL=" + join(file_macro_flags(candidate, folders), ";")});
  return options;
}

}  // namespace assay
