#pragma once

// Completion scripts, made from the tables that the parser reads.

#include "harness/cli/subcommand.hpp"

namespace assay {

// What a shell should offer for a value.
struct Completion {
  enum class Kind { nothing, choices, files, folders, commands, revisions };

  Kind kind = Kind::nothing;
  std::string choices = {};  // plain words, with blanks between them
};

Completion completion_of_value(const Option& option);
Completion completion_of_operands(const Subcommand& subcommand);

// Prints the branches, remote branches and tags of the current repository, in any of the shells.
inline constexpr const char* kListRevisions =
    "git rev-parse --symbolic --branches --remotes --tags 2>/dev/null";

std::string bash_completion(const std::vector<Subcommand>& commands);
std::string zsh_completion(const std::vector<Subcommand>& commands);
std::string fish_completion(const std::vector<Subcommand>& commands);

}  // namespace assay
