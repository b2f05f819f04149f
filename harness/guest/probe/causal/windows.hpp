// Runs the plan's experiments. There is no thread for it: whichever thread finds a window complete begins the
// next. A window is a number of visits, not a time, so each half of an experiment holds the same work, and
// phases of the program count by their length. Safe in a signal handler.
#pragma once

#include "harness/guest/probe/causal/virtual_clock.hpp"

namespace assay::probe {

/// For a new process, or the child of a fork.
void reset_windows();

/// The first call ends the program's set-up, which stays out of the profile.
void note_first_progress();

/// Cheap unless something is due. The clock must have caught up, and its thread must call `run_from` or
/// `wait_at` next.
void check_progress(ThreadClock& clock);

/// Writes the latest counts to the trace.
void record_progress(int64_t now_ns);

/// For telling when queues have settled.
void note_active_thread(uint32_t role);
void note_blocked_thread(uint32_t role, int64_t since_ns);

/// Time between timed parts is taken out of the windows.
void enter_timed_part(const ThreadClock& clock);
void leave_timed_part(const ThreadClock& clock);

}  // namespace assay::probe
