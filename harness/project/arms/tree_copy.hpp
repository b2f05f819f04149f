#pragma once

// A copy of the user's work tree, uncommitted changes and all, so that building the candidate never writes to
// it.

#include <map>

#include "evidence/base/files.hpp"
#include "evidence/observation/source.hpp"

namespace assay {

// What git tracks or does not ignore, and the harness, by their paths from the top. Build folders are left
// out. Outside a repository every other file counts as tracked.
struct TreeListing {
  std::map<std::string, std::string> tracked;
  std::map<std::string, std::string> untracked;
  std::map<std::string, std::string> repositories;

  bool operator==(const TreeListing&) const = default;

  void describe(auto& field) {
    field("tracked", tracked, "Each file, with a digest of its content and mode.");
    field("untracked", untracked, "The same for those that git does not track.");
    field("repositories", repositories, "The top and each repository within, with its commit.");
  }
};

TreeListing list_work_tree(const fs::path& top, const std::optional<HarnessFacts>& harness);

// Makes `destination`, which holds `before`, hold `now`. Files that are the same in both keep their times.
// What a build has added there is removed.
void copy_work_tree(const fs::path& top, const TreeListing& before, const TreeListing& now,
                    const fs::path& destination);

// Whether `copy` has a file other than code that is not listed, or was written after `since`.
bool holds_generated_data(const fs::path& copy, const TreeListing& listing, fs::file_time_type since);

// Whether the build tool's own dependencies are enough to get from one to the other. They know of edits to
// code. They do not know of a new header that hides another, nor of what configuring has left behind.
bool differ_only_by_edits(const TreeListing& before, const TreeListing& now);
bool differ_only_by_edits(const fs::path& top, const std::string& commit, const std::string& other_commit);

}  // namespace assay
