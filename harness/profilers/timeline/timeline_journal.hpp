#pragma once

#include "evidence/base/files.hpp"
#include "evidence/sections/timeline/repetition.hpp"

namespace assay {

// Adds what one process handed over (harness/guest/wire/journal_format.hpp) to `timeline`. Throws Error, with
// a clause such as "it ended without ...", if that is unfinished or damaged; what could be read stays added.
void read_timeline_journal(const fs::path& path, int process, RepetitionTimeline& timeline);

}  // namespace assay
