#pragma once

#include <sys/types.h>

namespace assay {

// Ends a process and all its descendants, whatever their process groups. Each gets SIGTERM, so that Make and
// the compilers can remove half-written files, and SIGKILL if it is still there after two seconds.
void end_process_tree(pid_t root);

}  // namespace assay
