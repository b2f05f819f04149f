#include "harness/provenance/source.hpp"

#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "harness/project/model/git.hpp"

namespace assay {
namespace {

void add_files_below(const fs::path& path, std::set<fs::path>& files) {
  if (fs::is_regular_file(path)) files.insert(path);
  if (!fs::is_directory(fs::symlink_status(path)) || is_present(path / "CMakeCache.txt")) return;
  for (const auto& entry : entries_of(path)) {
    if (entry.filename() != ".git" && entry.filename() != "assay-evidence") add_files_below(entry, files);
  }
}

}  // namespace

std::optional<std::string> uncommitted_changes(const fs::path& folder, const std::string& commit) {
  // Unlike `git diff`, this neither refreshes the index nor depends on the user's diff settings.
  const TemporaryFolder lfs_storage;  // Git LFS stores each file that git asks it to compare
  ToolResult diff = Git(folder).run({"-c", "lfs.storage=" + lfs_storage.path().string(), "diff-index",
                                     "--patch", "--binary", "--full-index", "--submodule=diff",
                                     "--ignore-submodules=untracked", commit, "--"});
  return diff.ok() ? std::optional(std::move(diff.out)) : std::nullopt;
}

SourceFacts describe_source(const fs::path& folder) {
  const Git git(folder);
  SourceFacts facts;
  facts.source_commit = git.line({"rev-parse", "--verify", "--quiet", "HEAD"});
  if (!facts.source_commit) return facts;
  if (const auto top = git.top(); top && resolved(folder) != resolved(*top))
    facts.project_folder = resolved(folder).lexically_relative(resolved(*top));

  const auto patch = uncommitted_changes(folder, *facts.source_commit);
  if (!patch) return facts;
  facts.dirty = !patch->empty();
  if (*facts.dirty) facts.diff_sha256 = sha256(*patch);
  return facts;
}

HarnessFacts describe_harness(const fs::path& source, const std::vector<fs::path>& files) {
  const fs::path top = Git(source).top().value_or(resolved(source));
  Git::Words last_change{"rev-list", "-1", "HEAD", "--"};
  std::set<fs::path> found;
  for (const auto& file : files) {
    const fs::path path = resolved(file);
    if (!is_present(path)) throw Error("the harness file {} does not exist", file.string());
    if (!is_within(path, top)) {
      throw Error("the harness file {} lies outside the project, {}", file.string(), top.string());
    }
    add_files_below(path, found);
    last_change.push_back(path.lexically_relative(top));
  }

  HarnessFacts facts;
  if (!files.empty()) facts.commit = Git(top).line(last_change);
  for (const auto& path : found) {
    facts.files.push_back({.path = path.lexically_relative(top), .sha256 = sha256_of_file(path)});
  }
  return facts;
}

}  // namespace assay
