#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/source.hpp"

namespace assay {

// Makes `destination` hold exactly `commit` of the repository at `top`, submodules included. Files that are
// already right keep their times, so a build there stays incremental. The destination is a repository of its
// own that borrows the user's objects, so `git describe` works in it; the user's repository is only read.
void check_out(const fs::path& top, const std::string& commit, const fs::path& destination);

// Makes `destination` such a repository at `commit`, and leaves its files as they are.
void lend_history(const fs::path& top, const std::string& commit, const fs::path& destination);

// Copies the harness from `top` over `destination`, and returns it with the hashes before and after.
HarnessFacts lay_harness_over(HarnessFacts harness, const fs::path& top, const fs::path& destination);

// The same hashes for a baseline whose source is the user's, and so is left as it is.
HarnessFacts compare_harness(HarnessFacts harness, const fs::path& baseline_top);

}  // namespace assay
