#pragma once

#include "evidence/support/files.hpp"
#include "evidence/timeline/repetition.hpp"

namespace assay {

// Adds what one process handed over (harness/timeline/journal_format.hpp) to `timeline`. Throws Error, with a
// clause such as "it ended without ...", if that is unfinished or damaged; what could be read stays added.
void read_timeline_journal(const fs::path& path, int process, RepetitionTimeline& timeline);

}  // namespace assay
