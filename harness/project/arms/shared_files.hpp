// Which of the candidate's files the baseline used. The answer comes from what its build and its processes
// did, however they were led there.
#pragma once

#include <set>

#include "harness/project/arms/baseline.hpp"

namespace assay {

// Those that its targets were built from. Asks the build folder anew, so a cached baseline is checked too.
SharedFiles files_shared_by_build(const Baseline& baseline);

// The user's files that would bring the change into a baseline's process that opened them: the programs and
// libraries of their build, and what the change edits that is neither compiled nor prose.
std::vector<std::string> files_to_watch(const Baseline& baseline);

// `baseline.shared` and those among the libraries that it loaded and the files that it opened, shortened for
// a record. Absent if there are none.
std::optional<SharedFiles> files_shared_by_case(const Baseline& baseline, const std::vector<Library>& loaded,
                                                const std::set<fs::path>& opened);

}  // namespace assay
