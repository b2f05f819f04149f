// The named progress points, spans and waits of this process. They live outside the trace, because the host
// keeps pointers to them across a fork. All but adding one is safe in a signal handler.
#pragma once

#include <atomic>
#include <span>
#include <string_view>

#include "harness/guest/wire/causal_format.hpp"

namespace assay::probe {

/// A count that a program marked with coz.h raises by itself. The second word is that header's.
struct MarkCounter {
  std::atomic<uint64_t> count{0};
  uint64_t unused = 0;
};

struct alignas(64) Mark {
  MarkCounter visits;  ///< For a span, its ends.
  /// A visit that brings the count to this must call check_progress.
  std::atomic<uint64_t> due_visits{1};
  MarkName name{};

  /// Moves the open spans by `change`, at this virtual time.
  void move_spans(int64_t change, int64_t virtual_ns);
  /// The time of all spans so far. Only differences within one window mean anything.
  uint64_t span_reading(int64_t virtual_ns) const;
  static int64_t span_time_between(uint64_t earlier_reading, uint64_t later_reading);

  // The spans of coz.h come without times, so the number that are open is sampled.
  MarkCounter untimed_begins;
  std::atomic<bool> is_sampled{false};
  void add_sampled_time(int64_t virtual_ns);

 private:
  /// The sum of ends less begins above the number of open spans, so that one load sees both.
  std::atomic<uint64_t> spans_{0};
};

/// The mark of this kind and name, which is added if new. Null if there are too many.
Mark* find_mark(MarkKind kind, std::string_view name);

std::span<Mark> all_marks();

/// The mark of the plan's point number `index`, or null until the program has reached it.
Mark* planned_mark(size_t index);

/// For the child of a fork.
void unlock_marks();

}  // namespace assay::probe
