// The signal that carries sampling ticks, and the host's own view of that signal.
#pragma once

#include <ucontext.h>

#include <csignal>

#include "harness/guest/probe/core/threads.hpp"

namespace assay::probe {

/// Ignored by default, so one that is still pending after exec, or after the host resets its handlers, is
/// harmless.
inline constexpr int kTickSignal = SIGURG;
/// The value that tells our timers' signals from the host's.
inline constexpr int kTickTimerMark = 0x41535359;

struct TickListener {
  /// Runs with every signal blocked. Signals that are not ticks go on to the host's handler.
  void (*on_tick)(const siginfo_t&, const ucontext_t&) = nullptr;
  /// Stops or resumes the calling thread's ticks. A signal waits only once, so a tick that waited while the
  /// host blocks the signal would swallow one that is meant for the host's handler.
  void (*mute)(bool muted) = nullptr;
};

bool install_tick_signal(TickListener listener);

/// Unblocks the signal on the calling thread, and gives the thread a signal stack unless it has one, so that
/// a tick needs no room on a small stack. Thread::inherited is the creating thread's
/// host_blocks_tick_signal().
void admit_tick_signal(Thread& thread);
void withdraw_signal_stack(const Thread& thread);

/// Once the calling thread's ticks have started.
void mute_ticks_if_blocked();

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
