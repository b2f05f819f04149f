#include "harness/project/model/used_files.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/tool.hpp"
#include "harness/project/model/build_model.hpp"
#include "harness/project/model/git.hpp"

namespace assay {
namespace {

// Whatever may name a file. Those that do not are dropped at the end.
using Mentions = std::set<std::string>;

ToolResult run_ninja_tool(const CMakeCache& build, const std::string& manifest, const char* tool,
                          const std::vector<std::string>& operands = {}) {
  // A dry run leaves Ninja's logs as they are.
  std::vector<std::string> command{build.value("CMAKE_MAKE_PROGRAM"), "-n", "-f", manifest, "-t", tool};
  command.insert(command.end(), operands.begin(), operands.end());
  return run_tool(command, {.directory = build.build_folder()});
}

// A file's line is: "0x1a2b" [label="path"]
Mentions nodes_of_graph(std::string_view graph) {
  constexpr std::string_view kLabel = "\" [label=\"";
  Mentions nodes;
  for (const auto& line : split_lines(graph)) {
    const auto start = line.find(kLabel);
    if (start == std::string::npos || !line.ends_with("\"]")) continue;
    nodes.insert(line.substr(start + kLabel.size(), line.size() - start - kLabel.size() - 2));
  }
  return nodes;
}

void add_from_ninja(const CMakeCache& build, const std::string& configuration,
                    const std::vector<std::string>& targets, Mentions& mentions) {
  const std::string manifest = build.is_multi_config() ? "build-" + configuration + ".ninja" : "build.ninja";
  const ToolResult graph = run_ninja_tool(build, manifest, "graph", targets);
  const ToolResult log = run_ninja_tool(build, manifest, "deps");
  if (!graph.ok() || !log.ok()) {
    throw Error("cannot ask Ninja what the build in {} was made from: {}", build.build_folder().string(),
                trim(graph.err + log.err));
  }
  Mentions nodes = nodes_of_graph(graph.out);
  bool is_wanted = false;
  for (const auto& line : split_lines(log.out)) {  // "object: #deps 2, ...", then an indented line for each
    if (!line.starts_with("    ")) {
      is_wanted = nodes.contains(line.substr(0, line.rfind(": #deps ")));
    } else if (is_wanted) {
      mentions.insert(line.substr(4));
    }
  }
  mentions.merge(nodes);
}

// `folder` is <where the compiler runs>/CMakeFiles/<target>.dir.
void add_from_make_target(const fs::path& folder, Mentions& mentions) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const fs::path& file = entry->path();
    const bool is_from_compiler = file.extension() == ".d";
    if (!is_from_compiler && file.filename() != "build.make" && file.filename() != "depend.make") continue;
    for (const auto& word : words_of_make_rules(try_read_file(file).value_or(""))) {
      mentions.insert(is_from_compiler ? (folder.parent_path().parent_path() / word).string() : word);
    }
  }
}

// Takes every target if `targets` is empty.
void add_from_make(const CMakeCache& build, const std::vector<ModelTarget>& targets, Mentions& mentions) {
  const fs::path files = build.build_folder() / "CMakeFiles";
  for (const fs::path folder : split_lines(read_file(files / "TargetDirectories.txt"))) {
    const auto is_its = [&](const ModelTarget& target) { return folder.stem() == target.name; };
    if (targets.empty() || std::any_of(targets.begin(), targets.end(), is_its))
      add_from_make_target(folder, mentions);
  }
}

Mentions read_by_configuring(const CMakeCache& build) {
  // The manifest has no rule if the project suppresses regeneration.
  if (contains(build.value("CMAKE_GENERATOR"), "Ninja"))
    return nodes_of_graph(run_ninja_tool(build, "build.ninja", "graph", {"build.ninja"}).out);
  Mentions mentions;
  for (const auto& line : split_lines(read_file(build.build_folder() / "CMakeFiles" / "Makefile.cmake"))) {
    if (line.starts_with("  \"") && line.ends_with('"')) mentions.insert(line.substr(3, line.size() - 4));
  }
  return mentions;
}

// Also a file inside a flag, as in -Wl,--version-script=FILE, and what -lNAME finds in the folders of -L.
void add_from_link_line(const std::vector<std::string>& flags, Mentions& mentions) {
  std::vector<fs::path> folders;
  std::vector<std::string> names;
  std::string previous;
  for (const auto& flag : flags) {
    for (const auto& word : flag.starts_with("-Wl,") ? split(flag, ',') : std::vector{flag}) {
      const std::string whole = previous == "-L" || previous == "-l" ? previous + word : word;
      previous = word;
      if (whole.starts_with("-L")) folders.emplace_back(whole.substr(2));
      if (whole.starts_with("-l:")) names.push_back(whole.substr(3));
      for (const char* ending : {".so", ".a"}) {
        if (whole.starts_with("-l")) names.push_back("lib" + whole.substr(2) + ending);
      }
      mentions.insert(word);
      if (word.starts_with('-')) mentions.insert(word.substr(word.find('=') + 1));
      if (word.starts_with("-T") || word.starts_with('@'))
        mentions.insert(word.substr(word[0] == '@' ? 1 : 2));
    }
  }
  for (const auto& folder : split(environment_variable("LIBRARY_PATH").value_or(""), ':'))
    folders.emplace_back(folder);
  for (const auto& folder : folders) {
    for (const auto& name : names) mentions.insert(folder / name);
  }
}

// With the tools and custom targets that they need, unlike BuildModel::with_libraries.
std::vector<ModelTarget> with_dependencies(const BuildModel& model, std::vector<std::string> names) {
  std::vector<ModelTarget> targets;
  for (std::size_t next = 0; next < names.size(); ++next) {
    auto target = model.target(names[next]);
    if (!target) continue;
    for (const auto& name : target->dependencies) {
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    }
    targets.push_back(std::move(*target));
  }
  return targets;
}

}  // namespace

std::vector<std::string> words_of_make_rules(std::string_view text) {
  std::vector<std::string> words;
  for (const auto& line : split_lines(replace_all(text, "\\\n", " "))) {
    if (line.starts_with('\t') || line.starts_with('#')) continue;
    words.emplace_back();
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char next = at + 1 < line.size() ? line[at + 1] : '\n';
      const bool escapes =
          (line[at] == '\\' && contains(" #:", {&next, 1})) || (line[at] == '$' && next == '$');
      if (escapes || line[at] != ' ') {
        words.back() += line[escapes ? ++at : at];
      } else {
        words.emplace_back();
      }
    }
  }
  std::erase(words, "");
  return words;
}

std::set<fs::path> files_used_by(const CMakeCache& build, const std::string& configuration,
                                 const std::vector<std::string>& targets) {
  if (targets.empty()) return {};
  const auto model = BuildModel::read(build.build_folder(), configuration);
  const auto needed = model ? with_dependencies(*model, targets) : std::vector<ModelTarget>{};
  Mentions mentions = read_by_configuring(build);
  if (contains(build.value("CMAKE_GENERATOR"), "Ninja")) {
    add_from_ninja(build, model ? model->configuration() : configuration, targets, mentions);
  } else {
    add_from_make(build, needed, mentions);
  }
  for (const auto& target : needed) add_from_link_line(target.link_flags, mentions);

  std::set<fs::path> files;
  const fs::path folder = build.build_folder();
  for (const auto& mention : mentions) {
    std::error_code ignored;
    if (fs::path file = folder / mention; fs::is_regular_file(file, ignored)) files.insert(std::move(file));
  }
  return files;
}

std::vector<fs::path> ignored_scripts_read_by(const CMakeCache& build, const fs::path& top) {
  const auto is_from_setting = [&](const fs::path& script) {
    return std::ranges::any_of(build.entries, [&](const auto& entry) {
      return entry.second.is_setting() &&
             std::ranges::any_of(split(entry.second.value, ';'), [&](const auto& item) {
               return item == script || item == script.parent_path();
             });
    });
  };
  std::vector<fs::path> scripts;
  const ToolResult ignored =
      Git(top).run({"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  for (const std::string& name : split_at_nul(ignored.out)) {
    const fs::path script = top / name;
    if (script.extension() == ".cmake" && !is_within(script, resolved(build.build_folder())) &&
        !is_from_setting(script))
      scripts.push_back(script);
  }
  if (scripts.empty()) return {};
  std::set<fs::path> read;
  for (const auto& mention : read_by_configuring(build))
    read.insert(resolved(build.build_folder() / mention));
  std::erase_if(scripts, [&](const fs::path& script) { return !read.contains(script); });
  return scripts;
}

}  // namespace assay
