#pragma once

namespace assay::launcher {

// Kills and reaps every descendant of this process, which must be a subreaper. One system call if there is
// none.
void end_descendants();

}  // namespace assay::launcher
