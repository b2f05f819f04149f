#pragma once

#include "harness/project/model/git.hpp"

namespace assay {

bool is_shallow(const Git& git);

// The top of the repository around `source`. Throws Error, with the remedy, if there is none.
fs::path require_repository(const fs::path& source);

// The commit that `text` names: a revision, or `A...B` for their merge base, where a side left out is HEAD.
// Throws Error with the remedy, which differs for a shallow clone.
std::string resolve_revision(const Git& git, const std::string& text);

// "1a2b3c4d Speed up the parser".
std::string commit_title(const Git& git, const std::string& commit);

}  // namespace assay
