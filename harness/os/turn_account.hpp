#pragma once

// How long one turn of a relay lasted, and how long it would have taken on an idle machine.

#include <cstdint>
#include <span>

namespace assay {

// What one task did, from being continued until it had stopped.
struct TaskTurn {
  std::int64_t running_ns = 0;
  std::int64_t queued_ns = 0;
  std::int64_t late_ns = 0;  // for how long after the signal it was still seen runnable
  std::int64_t sleeps = 0;   // of its own accord
  bool had_work = true;      // the signals wake sleeping tasks too, which lose nothing by queueing
  bool had_work_throughout = false;
};

struct TurnAccount {
  // Tasks went on for so long after the signal: in a long system call, or while the thread that was to take
  // the signal had no CPU.
  std::int64_t overrun_ns = 0;
  std::int64_t displaced_ns = 0;  // lost to other programs
  bool starves_a_task = false;    // one with work hardly ran
};

// `signalled_ns` is the time from continuing the tasks to telling them to stop. They may use `cores`.
TurnAccount account_for_turn(std::int64_t signalled_ns, std::span<const TaskTurn> tasks, int cores);

}  // namespace assay
