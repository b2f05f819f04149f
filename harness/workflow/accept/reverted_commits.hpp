#pragma once

#include <set>

#include "harness/project/model/git.hpp"

namespace assay {

// The commits that those of `baseline..head` undo, going by the messages that `git revert` writes. A revert
// that is itself reverted undoes nothing. Throws Error if git fails.
std::set<std::string> reverted_commits(const Git& git, const std::string& baseline, const std::string& head);

}  // namespace assay
