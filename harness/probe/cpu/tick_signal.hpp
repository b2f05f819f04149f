// The signal that carries sampling ticks, and the host's own view of that signal.
#pragma once

#include <ucontext.h>

#include <csignal>

#include "harness/probe/core/threads.hpp"

namespace assay::probe {

/// Ignored by default, so one that is still pending after exec, or after the host resets its handlers, is
/// harmless.
inline constexpr int kTickSignal = SIGURG;
/// The value that tells our timers' signals from the host's.
inline constexpr int kTickTimerMark = 0x41535359;

/// `handler` runs with every signal blocked. Signals that are not ticks go on to the host's handler.
bool install_tick_signal(void (*handler)(const siginfo_t&, const ucontext_t&));

/// Unblocks the signal on the calling thread, and gives the thread a signal stack unless it has one, so that
/// a tick needs no room on a small stack. Thread::inherited is the creating thread's
/// host_blocks_tick_signal().
void admit_tick_signal(Thread& thread);
void withdraw_signal_stack(const Thread& thread);

/// Keeps ticks from the calling thread for a short while. Calls do not nest.
void hold_ticks();
void release_ticks();

// For the wrappers of the C library's signal functions. The host sees the action and the mask that it set.
// While it has no handler of its own for the signal, its blocking the signal has no effect.

bool is_tick_signal(int number);  ///< False until install_tick_signal.
bool host_blocks_tick_signal();
void exchange_host_action(const struct sigaction* action, struct sigaction* previous);

using SetSignalMask = int(int, const sigset_t*, sigset_t*);
int change_host_mask(SetSignalMask* real, int how, const sigset_t* set, sigset_t* previous);

/// For the child of a fork.
void adopt_tick_signal();

}  // namespace assay::probe
