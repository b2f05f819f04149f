#include "harness/project/changes/inert_change.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/project/model/file_kinds.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {
namespace {

constexpr std::uintmax_t kLargestText = 8 << 20;

// The functions by which a program can come upon a file whose name it does not hold.
bool can_explore(const ProjectImage& image) {
  constexpr std::array kStarts{"opendir", "fdopendir",   "scandir", "getdents", "glob",  "nftw",
                               "ftw",     "fts_open",    "wordexp", "system",   "popen", "exec",
                               "fexecve", "posix_spawn", "dlopen",  "dlmopen"};
  return image.candidate.imports.empty() ||
         std::ranges::any_of(image.candidate.imports, [&](const auto& import) {
           return contains(import.first, "directory_iterator") ||
                  std::ranges::any_of(kStarts,
                                      [&](const char* start) { return import.first.starts_with(start); });
         });
}

bool is_cmake_script(const fs::path& file) {
  return file.filename() == "CMakeLists.txt" || file.extension() == ".cmake";
}

// What the build tools and Assay keep for themselves.
bool is_bookkeeping(const fs::path& file) {
  constexpr std::array kNames{"CMakeFiles",         ".cmake",         "assay-layouts",        "assay-links",
                              "assay-made-folders", "Testing",        ".ninja_deps",          ".ninja_log",
                              "Makefile",           "CMakeCache.txt", "compile_commands.json"};
  return std::ranges::count(kNames, file.filename().native()) > 0 ||
         has_extension_among(file, ".a .cmake .ninja ");
}

// With the links to folders, which are not followed.
void add_files(const fs::path& top, bool is_build, std::set<fs::path>& names) {
  for (fs::recursive_directory_iterator entry(top), end; entry != end; ++entry) {
    if (entry->path().filename() == ".git" || (is_build && is_bookkeeping(*entry))) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || !entry->is_directory()) {
      names.insert(entry->path().lexically_relative(top));
    }
  }
}

std::string content_of(const fs::path& file, const ArmFolders& folders) {
  if (!fs::is_regular_file(file))
    return fs::is_symlink(file) ? "link " + folders.neutral(fs::read_symlink(file).native()) : "none";
  if (fs::file_size(file) > kLargestText) return "large " + hash_file_cached(file).sha256;
  return fmt::format("{:o} {}", static_cast<unsigned>(fs::status(file).permissions() & fs::perms::owner_exec),
                     folders.without_entry_names(read_file(file)));
}

struct TreeDifference {
  std::set<fs::path> all;
  std::vector<fs::path> differing;
};

TreeDifference compare_trees(const PerArm<fs::path>& tops, bool is_build, const ArmFolders& folders) {
  TreeDifference trees;
  for (const Arm arm : kArms) add_files(tops[arm], is_build, trees.all);
  for (const fs::path& name : trees.all) {
    if (content_of(tops.reference / name, folders) != content_of(tops.subject / name, folders))
      trees.differing.push_back(name);
  }
  return trees;
}

bool is_named_in(const fs::path& file, const std::vector<std::string>& names) {
  if (is_prose(file) || is_cmake_script(file) || !fs::is_regular_file(file) ||
      fs::file_size(file) > kLargestText)
    return false;
  const std::string text = read_file(file);
  return std::ranges::any_of(names, [&](const std::string& name) {
    for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
      const std::string_view line = trim(std::string_view(text).substr(text.rfind('\n', at) + 1));
      if (!is_code(file) || (!line.starts_with("#include") && !line.starts_with("//"))) return true;
    }
    return false;
  });
}

bool is_named_in_a_flag(const BuildModel& model, const std::vector<std::string>& names) {
  std::string flags;
  for (const std::string& target : model.target_names()) {
    for (const CompileGroup& group : model.target(target).value_or(ModelTarget{}).compile_groups)
      flags += join(group.flags, " ");
  }
  return std::ranges::any_of(names, [&](const std::string& name) { return contains(flags, name); });
}

}  // namespace

std::optional<std::vector<std::string>> inert_change(const Baseline& baseline, const ArmFolders& folders,
                                                     const std::deque<ProjectImage>& images) {
  const auto is_plain = [](const ProjectImage& image) {
    return image.has_same_code() && !can_explore(image);
  };
  if (!baseline.copied_tree || !std::ranges::all_of(images, is_plain)) return std::nullopt;
  const ProjectFolders& before = baseline.folders.reference;
  const ProjectFolders& now = *baseline.copied_tree;

  const TreeDifference builds = compare_trees({before.build, now.build}, true, folders);
  for (const fs::path& name : builds.differing) {
    if (std::ranges::count(images, resolved(now.build / name), &ProjectImage::file) == 0) return std::nullopt;
  }

  const TreeDifference sources = compare_trees({before.top, now.top}, false, folders);
  const CMakeCache cache = require_build_folder(now.build);
  const BuildModel model = require_build_model(cache, choose_configuration(cache, baseline.configuration));
  const std::set<fs::path> compiled = files_compiled_for(baseline);
  std::vector<std::string> names;
  for (const fs::path& name : sources.differing) {
    if (!is_prose(name) && !is_cmake_script(name) && !(is_code(name) && compiled.contains(now.top / name)))
      return std::nullopt;
    names.push_back(name.filename());
    if (std::ranges::any_of(
            images, [&](const ProjectImage& image) { return image.candidate.mentions(names.back()); }))
      return std::nullopt;
  }
  const auto has_mention = [&](const fs::path& top, const TreeDifference& tree) {
    return std::ranges::any_of(tree.all, [&](const fs::path& name) {
      return !ObjectFile::open(top / name) && is_named_in(top / name, names);
    });
  };
  if (has_mention(now.top, sources) || has_mention(now.build, builds) || is_named_in_a_flag(model, names))
    return std::nullopt;
  return names;
}

}  // namespace assay
