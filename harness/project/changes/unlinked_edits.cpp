#include "harness/project/changes/unlinked_edits.hpp"

#include <algorithm>

#include "harness/profilers/symbols/function_name.hpp"
#include "harness/project/changes/input_object.hpp"
#include "harness/project/changes/linked_code.hpp"
#include "harness/project/changes/source_edits.hpp"
#include "harness/project/layouts/link_recipe.hpp"

namespace assay {
namespace {

// An object or archive as if all of it were linked.
struct WholeInput {
  CodeGraph graph;
  std::map<std::string, std::string> sources;  // by function, unless any object may hold a copy of it
};

WholeInput read_whole(const fs::path& file, const ArmFolders& folders) {
  WholeInput whole;
  LinkInputs link;
  for (const InputObject& object : is_present(file) ? read_input_objects(file) : std::vector<InputObject>{}) {
    for (const InputObject::Section& section : object.sections) {
      link.map.sections.push_back({.file = file,
                                   .member = object.member,
                                   .name = std::string(section.name),
                                   .size = section.header.sh_size});
    }
    fs::path source;
    for (const InputObject::Symbol& symbol : object.symbols) {
      if (symbol.type() == STT_FILE) source = symbol.name;
      if (symbol.type() == STT_FUNC && object.sections[symbol.section].group.empty())
        whole.sources.emplace(symbol.name, source.filename());
    }
  }
  whole.graph = read_linked_code(link, folders);
  return whole;
}

std::set<fs::path> own_link_inputs(const fs::path& build) {
  std::set<fs::path> inputs;
  for (const LinkRecipe& recipe : link_recipes(build)) {
    for (const std::string& word : recipe.command) {
      const fs::path file = (fs::path(recipe.directory) / word).lexically_normal();
      if ((word.ends_with(".a") || word.ends_with(".o")) && is_within(file, build)) inputs.insert(file);
    }
  }
  return inputs;
}

// Adds each by its name and its source's.
void add_changed_functions(const fs::path& input, const ArmFolders& folders,
                           std::set<std::pair<std::string, std::string>>& functions) {
  const fs::path old = folders.in_baseline(input).value_or("");
  if (folders.without_entry_names(try_read_file(old).value_or("")) ==
      folders.without_entry_names(read_file(input)))
    return;
  const WholeInput before = read_whole(old, folders);
  const WholeInput now = read_whole(input, folders);
  for (const FunctionDifference& difference :
       differing_functions(Fingerprints(before.graph), Fingerprints(now.graph))) {
    if (difference.change != CodeChange::code && difference.change != CodeChange::added) continue;
    const auto source = now.sources.find(now.graph.sections[difference.section].symbol);
    if (source != now.sources.end()) functions.emplace(function_name(source->first), source->second);
  }
}

}  // namespace

std::vector<EditedFunction> find_unlinked_edits(const Baseline& baseline, const ArmFolders& folders,
                                                const std::vector<ChangedFunction>& changed) {
  std::set<std::pair<std::string, std::string>> functions;
  for (const fs::path& input : own_link_inputs(baseline.folders.subject.build)) {
    try {
      add_changed_functions(input, folders, functions);
    } catch (const Error&) {  // such as intermediate code, which has no functions to name
    }
  }
  std::set<std::string_view> linked;
  for (const ChangedFunction& function : changed) linked.insert(function.name);
  std::erase_if(functions, [&](const auto& function) { return linked.contains(function.first); });
  if (functions.empty()) return {};

  std::multimap<std::string, fs::path> compiled;
  for (const fs::path& file : files_compiled_for(baseline)) compiled.emplace(file.filename(), file);
  SourceEdits edits(baseline, folders);
  std::vector<EditedFunction> edited;
  for (const auto& [name, source] : functions) {
    const auto [first, last] = compiled.equal_range(source);
    const auto file =
        std::find_if(first, last, [&](const auto& entry) { return edits.of(entry.second) != nullptr; });
    if (file != last) edited.push_back({name, edits.of(file->second)->name});
  }
  return edited;
}

}  // namespace assay
