#pragma once

#include "harness/os/tool.hpp"

namespace assay {

// Runs git in one folder. Variables that a git hook sets, such as GIT_DIR, do not redirect it, and it never
// prompts.
class Git {
 public:
  using Words = std::vector<std::string>;

  explicit Git(fs::path folder);

  // Reads the repository at `git_dir`, which need not have a work tree.
  static Git of_repository(const fs::path& git_dir);

  // Works in a checkout of ours with the filters, remotes and credentials of the user's `config` file, which
  // is only read. Unlike any other, it may fetch what a partial clone lacks: into that checkout.
  static Git of_checkout(const fs::path& checkout, const fs::path& config);

  // A missing git or folder is reported as a failed result.
  ToolResult run(const Words& arguments, std::string input = {}) const;

  // Its standard output. Throws Error with git's message if it fails.
  std::string output(const Words& arguments, std::string input = {}) const;

  // Its one line of output; absent if it fails or prints nothing.
  std::optional<std::string> line(const Words& arguments) const;

  // The commit that a revision names.
  std::optional<std::string> commit_of(const std::string& revision) const;

  // The top of the work tree; absent outside a repository.
  std::optional<fs::path> top() const;

  const fs::path& folder() const { return folder_; }

 private:
  fs::path folder_;
  Environment environment_;
  Words settings_;  // before the subcommand
};

// The entries of output that was asked for with -z.
std::vector<std::string> split_at_nul(std::string_view output);

// The environment without the variables that tie git to one repository.
Environment without_repository_variables(Environment environment);

}  // namespace assay
