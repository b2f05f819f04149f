#pragma once

#include <sys/types.h>

namespace assay::probe {

/// Adds to the summary how long the thread has run on a core, and how long it has queued for one.
void record_core_time(pid_t thread);

}  // namespace assay::probe
