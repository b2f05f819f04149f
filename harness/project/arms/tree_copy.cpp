#include "harness/project/arms/tree_copy.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/sha256.hpp"
#include "harness/project/arms/checkout.hpp"
#include "harness/project/model/file_kinds.hpp"
#include "harness/project/model/git.hpp"

namespace assay {
namespace {

using Digests = std::map<std::string, std::string>;

// Such a file is data. The copy links to it.
bool is_large(const fs::path& file) {
  constexpr std::uintmax_t kLargeBytes = 8 << 20;
  return fs::file_size(file) > kLargeBytes && !is_code(file);
}

std::string digest_of_tree_file(const fs::path& file) {
  if (fs::is_symlink(file)) return "link " + sha256(fs::read_symlink(file).native());
  const auto mode = static_cast<unsigned>(fs::status(file).permissions());
  if (!is_large(file)) return fmt::format("{:o} {}", mode, sha256_of_file(file));
  return fmt::format("{} {}", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count());
}

// What a build or Assay has written, where the project does not ignore it.
bool is_output(const fs::path& top, const fs::path& name) {
  for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    const std::string last = folder.filename();
    if (last == "assay-evidence" || last == "CMakeFiles" || is_present(top / folder / "CMakeCache.txt") ||
        is_present(top / folder / "assay-entry.lock"))
      return true;
  }
  return name == "CMakeCache.txt";
}

void add_repository(const fs::path& top, const fs::path& below, TreeListing& listing) {
  const Git git(top / below);
  listing.repositories[below] = git.commit_of("HEAD").value_or("");
  for (const bool is_tracked : {true, false}) {
    const auto names =
        git.output({"ls-files", "-z", "--exclude-standard", is_tracked ? "--cached" : "--others"});
    for (const std::string& name : split_at_nul(names)) {
      const fs::path path = below / (name.ends_with('/') ? name.substr(0, name.size() - 1) : name);
      const fs::file_status status = fs::symlink_status(top / path);
      if (!is_tracked && is_output(top, path)) continue;
      if (fs::is_directory(status) && is_present(top / path / ".git")) add_repository(top, path, listing);
      if (!fs::is_symlink(status) && !fs::is_regular_file(status)) continue;
      if (is_tracked || fs::is_symlink(status) || ::access((top / path).c_str(), R_OK) == 0)
        (is_tracked ? listing.tracked : listing.untracked)[path] = digest_of_tree_file(top / path);
    }
  }
}

void add_plain_folder(const fs::path& top, TreeListing& listing) {
  for (fs::recursive_directory_iterator entry(top, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    const fs::path name = entry->path().lexically_relative(top);
    if (is_output(top, name) || name.filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() ||
               (entry->is_regular_file() && ::access(entry->path().c_str(), R_OK) == 0)) {
      listing.tracked[name] = digest_of_tree_file(entry->path());
    }
  }
}

Digests all_files(const TreeListing& listing) {
  Digests files = listing.tracked;
  files.insert(listing.untracked.begin(), listing.untracked.end());
  return files;
}

std::vector<fs::path> names_in_copy(const fs::path& copy) {
  std::vector<fs::path> names;
  if (!is_present(copy)) return names;
  for (fs::recursive_directory_iterator entry(copy), end; entry != end; ++entry) {
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || !entry->is_directory()) {
      names.push_back(entry->path().lexically_relative(copy));
    }
  }
  return names;
}

void copy_tree_file(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  remove_tree(to);
  if (fs::is_symlink(from)) return fs::copy_symlink(from, to);
  if (is_large(from)) return fs::create_symlink(from, to);
  fs::copy_file(from, to);
}

bool is_seen_by_build_tool(const fs::path& file, bool is_edit) {
  return is_prose(file) || (is_edit && is_code(file));
}

// Logs and results come and go in a work tree.
bool is_stray(const fs::path& file) {
  return file.has_extension() && !is_code(file) && file.filename() != "CMakeLists.txt" &&
         !has_extension_among(file, ".cmake .def .in .inc .ld .S .s .tcc ");
}

}  // namespace

TreeListing list_work_tree(const fs::path& top, const std::optional<HarnessFacts>& harness) {
  TreeListing listing;
  Git(top).top() ? add_repository(top, "", listing) : add_plain_folder(top, listing);
  for (const auto& file : harness.value_or(HarnessFacts{}).files) {
    listing.untracked.erase(file.path);
    listing.tracked[file.path] = digest_of_tree_file(top / file.path);
  }
  return listing;
}

void copy_work_tree(const fs::path& top, const TreeListing& before, const TreeListing& now,
                    const fs::path& destination) {
  const Digests old_files = all_files(before);
  const Digests files = all_files(now);
  for (const fs::path& name : names_in_copy(destination)) {
    if (!files.contains(name)) remove_tree(destination / name);
  }
  for (const auto& [name, digest] : files) {
    const auto old = old_files.find(name);
    if (old == old_files.end() || old->second != digest) copy_tree_file(top / name, destination / name);
  }
  for (const auto& [folder, commit] : now.repositories) {
    if (!commit.empty()) lend_history(top / folder, commit, destination / folder);
  }
}

bool holds_generated_data(const fs::path& copy, const TreeListing& listing, fs::file_time_type since) {
  const Digests files = all_files(listing);
  return std::ranges::any_of(names_in_copy(copy), [&](const fs::path& name) {
    if (is_code(name) || name.extension() == ".pyc") return false;
    return !files.contains(name) ||
           (!fs::is_symlink(copy / name) && fs::last_write_time(copy / name) > since);
  });
}

bool differ_only_by_edits(const TreeListing& before, const TreeListing& now) {
  const Digests old_files = all_files(before);
  const Digests files = all_files(now);
  Digests changed;
  std::ranges::set_symmetric_difference(old_files, files, std::inserter(changed, changed.end()));
  return std::ranges::all_of(changed, [&](const auto& entry) {
    const std::string& name = entry.first;
    const bool is_tracked = before.tracked.contains(name) || now.tracked.contains(name);
    return is_seen_by_build_tool(name, old_files.contains(name) && files.contains(name)) ||
           (!is_tracked && is_stray(name));
  });
}

bool differ_only_by_edits(const fs::path& top, const std::string& commit, const std::string& other_commit) {
  const ToolResult diff =
      Git(top).run({"diff-tree", "-r", "-z", "--name-status", "--no-renames", commit, other_commit});
  const auto fields = split_at_nul(diff.out);
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    if (!is_seen_by_build_tool(fields[i + 1], fields[i] == "M")) return false;
  }
  return diff.ok();
}

}  // namespace assay
