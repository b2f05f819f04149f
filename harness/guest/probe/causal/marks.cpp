#include "harness/guest/probe/causal/marks.hpp"

#include <algorithm>

#include "harness/guest/probe/causal/plan.hpp"
#include "harness/guest/probe/causal/records.hpp"
#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

constexpr unsigned kOpenSpanBits = 20;

struct MarkTable {
  std::array<Mark, kMostMarks> marks{};
  std::atomic<size_t> used{0};
  std::array<std::atomic<Mark*>, kMostProgressPoints> planned{};
  std::atomic<bool> is_locked{false};
};
constinit MarkTable mark_table;

Mark* find_or_add_mark(const MarkName& name) {
  for (Mark& mark : all_marks()) {
    if (mark.name == name) return &mark;
  }
  if (mark_table.used == kMostMarks) {
    add_relaxed(causal_summary().lost_records, 1);
    return nullptr;
  }
  Mark& mark = mark_table.marks[mark_table.used];
  mark.name = name;
  ++mark_table.used;
  const CausalPlan* plan = causal_plan();
  for (size_t index = 0; plan != nullptr && index < plan->point_count; ++index) {
    if (plan->points[index] == name) mark_table.planned[index] = &mark;
  }
  return &mark;
}

}  // namespace

void Mark::move_spans(int64_t change, int64_t virtual_ns) {
  const auto step = static_cast<uint64_t>(change);
  spans_.fetch_add(step - step * (static_cast<uint64_t>(virtual_ns) << kOpenSpanBits),
                   std::memory_order_relaxed);
}

void Mark::add_sampled_time(int64_t virtual_ns) {
  const uint64_t ends = visits.count;
  const uint64_t open = untimed_begins.count - ends;
  spans_.fetch_add(open * static_cast<uint64_t>(virtual_ns) << kOpenSpanBits, std::memory_order_relaxed);
}

uint64_t Mark::span_reading(int64_t virtual_ns) const {
  const uint64_t spans = spans_.load(std::memory_order_relaxed);
  const auto open =
      static_cast<uint64_t>(static_cast<int64_t>(spans << (64 - kOpenSpanBits)) >> (64 - kOpenSpanBits));
  return spans - open + open * (static_cast<uint64_t>(virtual_ns) << kOpenSpanBits);
}

int64_t Mark::span_time_between(uint64_t earlier_reading, uint64_t later_reading) {
  return static_cast<int64_t>(later_reading - earlier_reading) >> kOpenSpanBits;
}

Mark* find_mark(MarkKind kind, std::string_view name) {
  // The end of a long name is kept, since coz.h names a point by its path and line.
  if (name.size() > kLongestMarkName) name.remove_prefix(name.size() - kLongestMarkName);
  MarkName wanted{kind, {}};
  std::copy(name.begin(), name.end(), wanted.text.begin());
  while (mark_table.is_locked.exchange(true)) system_call(SYS_sched_yield);
  Mark* mark = find_or_add_mark(wanted);
  unlock_marks();
  return mark;
}

std::span<Mark> all_marks() { return {mark_table.marks.data(), mark_table.used.load()}; }

Mark* planned_mark(size_t index) { return mark_table.planned[index].load(std::memory_order_acquire); }

void unlock_marks() { mark_table.is_locked = false; }

}  // namespace assay::probe
