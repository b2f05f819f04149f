#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/source.hpp"

namespace assay {

// The commit of the repository around `folder`, and how its tracked files differ. Writes nothing, not even
// to the index. Empty outside a repository, or without git.
SourceFacts describe_source(const fs::path& folder);

// How the tracked files differ from `commit`, as the patch that `diff_sha256` names. Absent if git fails.
std::optional<std::string> uncommitted_changes(const fs::path& folder, const std::string& commit);

// The hashes of harness files, and of every file below those that are folders. Paths are stored relative to
// the top of the repository around `source`. Throws Error if one is missing or lies outside it.
HarnessFacts describe_harness(const fs::path& source, const std::vector<fs::path>& files);

}  // namespace assay
