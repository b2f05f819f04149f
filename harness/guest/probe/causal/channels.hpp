// Tells the descriptors by which threads of this process may wake each other from files and the network. Safe
// in a signal handler, and errno never changes.
#pragma once

#include "harness/guest/probe/causal/causal_thread.hpp"

namespace assay::probe {

/// What a reader and a writer wait for. Both are 0 unless the other end may be in this process.
struct Channel {
  WaitObject data = 0;
  WaitObject room = 0;
};

/// What a poll waits for: a write to any channel.
inline constexpr WaitObject kAnyChannel = 1;

/// Remembered for a few milliseconds, in case the number is closed out of our sight.
Channel channel_of(int descriptor, int64_t now_ns);
void forget_channel(int descriptor);

}  // namespace assay::probe
