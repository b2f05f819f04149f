#include "harness/project/model/build_model.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/json/value.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/tool.hpp"
#include "harness/project/model/cmake_cache.hpp"

namespace assay {
namespace {

fs::path model_query_file(const fs::path& build) {
  return build / ".cmake/api/v1/query/client-assay/codemodel-v2";
}

const json::Array& list_member(const json::Value& object, std::string_view key) {
  static const json::Array kNone;
  const json::Value* member = object.find(key);
  return member != nullptr ? member->as_array() : kNone;
}

std::optional<fs::path> code_model_file(const fs::path& build) {
  std::optional<fs::path> newest_index;
  for (const auto& file : entries_of(build / ".cmake/api/v1/reply")) {
    if (file.filename().string().starts_with("index-")) newest_index = file;
  }
  if (!newest_index) return std::nullopt;
  const json::Value index = json::parse_lenient(read_file(*newest_index));
  for (const auto& object : list_member(index, "objects")) {
    if (object.at("kind").as_string() == "codemodel" && object.at("version").at("major").as_integer() == 2) {
      return newest_index->parent_path() / object.at("jsonFile").as_string();
    }
  }
  return std::nullopt;
}

std::vector<std::string> words_of_fragment(const json::Value& fragment) {
  const std::string& text = fragment.at("fragment").as_string();
  try {
    return split_shell_words(text);
  } catch (const Error&) {
    return {text};  // it uses the shell, as in $(pkg-config ...), and stays as it is written
  }
}

CompileGroup read_compile_group(const json::Value& group) {
  CompileGroup result{.language = group.at("language").as_string(),
                      .sources = list_member(group, "sourceIndexes").size()};
  for (const auto& definition : list_member(group, "defines")) {
    result.flags.push_back("-D" + definition.at("define").as_string());
  }
  for (const auto& include : list_member(group, "includes")) {
    const bool system = include.find("isSystem") != nullptr;
    result.flags.push_back((system ? "-isystem" : "-I") + include.at("path").as_string());
  }
  for (const auto& fragment : list_member(group, "compileCommandFragments")) {
    for (auto& word : words_of_fragment(fragment)) result.flags.push_back(std::move(word));
  }
  return result;
}

// Ninja names the project's own libraries from the top of the build folder, and Make from the target's.
std::vector<std::string> read_link_flags(const json::Value& link, const fs::path& relative_to) {
  std::vector<std::string> flags;
  for (const auto& fragment : list_member(link, "commandFragments")) {
    const bool library = fragment.at("role").as_string() == "libraries";
    for (auto& word : words_of_fragment(fragment)) {
      const bool is_file = library && !word.starts_with('-');
      flags.push_back(is_file ? (relative_to / word).lexically_normal().string() : std::move(word));
    }
  }
  return flags;
}

bool equal_but_for_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace

std::optional<BuildModel> BuildModel::read(const fs::path& build_folder, const std::string& configuration) {
  const auto file = code_model_file(build_folder);
  if (!file) return std::nullopt;
  const json::Value code_model = json::parse_lenient(read_file(*file));
  const json::Array& all = code_model.at("configurations").as_array();

  BuildModel model;
  model.source_folder_ = code_model.at("paths").at("source").as_string();
  model.build_folder_ = code_model.at("paths").at("build").as_string();
  const json::Value* chosen = nullptr;
  for (const auto& candidate : all) {
    const std::string& name = model.configurations_.emplace_back(candidate.at("name").as_string());
    const bool wanted = all.size() == 1 || configuration.empty() || equal_but_for_case(name, configuration);
    if (wanted && chosen == nullptr) chosen = &candidate;
  }
  if (chosen == nullptr) return std::nullopt;

  model.configuration_ = chosen->at("name").as_string();
  for (const auto& target : list_member(*chosen, "targets")) {
    model.targets_.push_back({target.at("name").as_string(), target.at("id").as_string(),
                              file->parent_path() / target.at("jsonFile").as_string()});
  }
  return model;
}

ModelTarget BuildModel::load(const Listing& listing) const {
  const json::Value object = json::parse_lenient(read_file(listing.file));
  ModelTarget target{.name = listing.name, .type = object.at("type").as_string()};
  target.folder = (build_folder_ / object.at("paths").at("build").as_string()).lexically_normal();
  if (const auto& artifacts = list_member(object, "artifacts"); !artifacts.empty()) {
    target.artifact = (build_folder_ / artifacts.front().at("path").as_string()).lexically_normal();
  }
  for (const auto& group : list_member(object, "compileGroups")) {
    target.compile_groups.push_back(read_compile_group(group));
  }
  if (const json::Value* link = object.find("link")) {
    const bool make = is_present(build_folder_ / "CMakeFiles/Makefile.cmake");
    target.link_flags = read_link_flags(*link, make ? target.folder : build_folder_);
  }
  for (const auto& launcher : list_member(object, "launchers")) {
    if (launcher.at("type").as_string() != "emulator") continue;
    target.emulator = {launcher.at("command").as_string()};
    for (const auto& word : list_member(launcher, "arguments")) target.emulator.push_back(word.as_string());
  }
  target.source_folder = (source_folder_ / object.at("paths").at("source").as_string()).lexically_normal();
  for (const auto& source : list_member(object, "sources")) {
    const fs::path& file = target.sources.emplace_back(source_folder_ / source.at("path").as_string());
    target.runs_commands |= file.native().ends_with(".rule");
  }
  for (const auto& dependency : list_member(object, "dependencies")) {
    for (const auto& other : targets_) {
      if (other.id == dependency.at("id").as_string()) target.dependencies.push_back(other.name);
    }
  }
  std::sort(target.dependencies.begin(), target.dependencies.end());
  return target;
}

std::vector<std::string> BuildModel::target_names() const {
  std::vector<std::string> names;
  names.reserve(targets_.size());
  for (const auto& listing : targets_) names.push_back(listing.name);
  return names;
}

std::optional<ModelTarget> BuildModel::target(const std::string& name) const {
  for (const auto& listing : targets_) {
    if (listing.name == name) return load(listing);
  }
  return std::nullopt;
}

std::optional<ModelTarget> BuildModel::target_that_builds(const fs::path& file) const {
  // Most programs are named after their target, which saves reading the others.
  std::vector<Listing> likeliest_first = targets_;
  std::stable_partition(likeliest_first.begin(), likeliest_first.end(),
                        [&](const Listing& listing) { return listing.name == file.filename().string(); });
  for (const auto& listing : likeliest_first) {
    ModelTarget target = load(listing);
    std::error_code ignored;
    if (target.artifact && fs::equivalent(*target.artifact, file, ignored)) return target;
  }
  return std::nullopt;
}

std::vector<ModelTarget> BuildModel::linked_targets() const {
  std::vector<ModelTarget> linked;
  for (const auto& listing : targets_) {
    ModelTarget target = load(listing);
    if (target.artifact &&
        (target.type == "EXECUTABLE" || target.type == "SHARED_LIBRARY" || target.type == "MODULE_LIBRARY"))
      linked.push_back(std::move(target));
  }
  return linked;
}

std::vector<ModelTarget> BuildModel::with_libraries(ModelTarget root) const {
  std::set<std::string> seen{root.name};
  std::vector<ModelTarget> targets{std::move(root)};
  for (std::size_t next = 0; next < targets.size(); ++next) {
    const std::vector<std::string> dependencies = targets[next].dependencies;
    for (const auto& name : dependencies) {
      if (!seen.insert(name).second) continue;
      if (auto found = target(name); found && found->is_library()) targets.push_back(std::move(*found));
    }
  }
  return targets;
}

bool BuildModel::runs_commands_for(std::vector<std::string> names) const {
  for (std::size_t next = 0; next < names.size(); ++next) {
    const ModelTarget found = target(names[next]).value_or(ModelTarget{});
    if (found.runs_commands || found.type == "UTILITY") return true;
    for (const auto& name : found.dependencies) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return false;
}

void request_build_model(const fs::path& build_folder) {
  const fs::path query = model_query_file(build_folder);
  if (is_present(query)) return;
  std::error_code reported_by_the_write;
  fs::create_directories(query.parent_path(), reported_by_the_write);
  write_file_atomically(query, "");
}

void answer_build_model_request(const fs::path& build_folder) {
  if (!is_present(model_query_file(build_folder)) || code_model_file(build_folder)) return;
  const auto cache = read_cmake_cache(build_folder);
  if (!cache) return;
  const ToolResult result =
      run_tool({cache->cmake_program(), "-S", cache->source_folder(), "-B", cache->build_folder()});
  if (!result.ok()) throw Error("cannot configure {}:\n{}", build_folder.string(), trim(result.err));
}

}  // namespace assay
