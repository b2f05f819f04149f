// The brackets that a workload's client puts around the timed part of a callable or a benchmark case.
#pragma once

#include <cstdint>

namespace assay::probe {

/// Makes the brackets count, in the open trace. `depth` is the number already open, which a fork inherits.
void start_timed_part(bool timed_only, int64_t depth);
void stop_timed_part();

/// Called on the thread that moves a bracket, while the bracket is open. Null calls nothing.
using BracketListener = void (*)(int64_t depth_change, uint64_t calls);
void listen_to_brackets(BracketListener listener);

/// How many brackets are open, over all threads.
int64_t timed_depth();

/// Whether what happens now belongs in the profile: always, unless the runner asked for the timed part only.
/// Safe in a signal handler.
bool is_in_scope();

}  // namespace assay::probe
