#include "harness/guest/probe/core/timed_part.hpp"

#include <algorithm>

#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/trace.hpp"

namespace assay::probe {
namespace {

// The first threads to use a bracket get a slot each and update it without a locked instruction. Slot 0 is
// shared by all later ones.
constinit TraceHeader* timed_header = nullptr;
constinit BracketListener bracket_listener = nullptr;
constinit bool only_timed_part = false;
ASSAY_PROBE_TLS TimedSlot* own_timed_slot = nullptr;

void add_to_own_slot(TimedSlot& slot, int64_t depth, uint64_t calls) {
  store_relaxed(slot.calls, load_relaxed(slot.calls) + calls);
  store_relaxed(slot.depth, load_relaxed(slot.depth) + depth);
}

[[gnu::noinline]] void add_without_own_slot(TraceHeader& header, int64_t depth, uint64_t calls) {
  if (load_relaxed(header.timed_slots_used) < header.timed_slots.size()) {
    const uint64_t index = add_relaxed(header.timed_slots_used, 1);
    if (index < header.timed_slots.size()) {
      own_timed_slot = &header.timed_slots[index];
      add_to_own_slot(*own_timed_slot, depth, calls);
      return;
    }
  }
  add_relaxed(header.timed_slots[0].calls, calls);
  add_relaxed(header.timed_slots[0].depth, depth);
}

void move_bracket(int64_t depth, uint64_t calls) {
  if (own_timed_slot != nullptr) {
    add_to_own_slot(*own_timed_slot, depth, calls);
  } else if (timed_header != nullptr) {
    add_without_own_slot(*timed_header, depth, calls);
  }
}

void open_bracket() {
  move_bracket(1, 0);
  if (bracket_listener != nullptr) bracket_listener(1, 0);
}

void close_bracket(uint64_t calls) {
  if (bracket_listener != nullptr) bracket_listener(-1, calls);
  move_bracket(-1, calls);
}

}  // namespace

void listen_to_brackets(BracketListener listener) { bracket_listener = listener; }

void start_timed_part(bool timed_only, int64_t depth) {
  only_timed_part = timed_only;
  timed_header = trace_header();
  timed_header->timed_slots_used = 1;
  timed_header->timed_slots[0].depth = depth;
}

void stop_timed_part() {
  timed_header = nullptr;
  own_timed_slot = nullptr;
}

int64_t timed_depth() {
  if (timed_header == nullptr) return 0;
  const size_t used =
      std::min(load_relaxed(timed_header->timed_slots_used), timed_header->timed_slots.size());
  int64_t depth = 0;
  for (size_t index = 0; index < used; ++index) depth += load_relaxed(timed_header->timed_slots[index].depth);
  return depth;
}

bool is_in_scope() { return !only_timed_part || timed_depth() > 0; }

}  // namespace assay::probe

ASSAY_PROBE_EXPORT void assay_probe_timed_begin(void) { assay::probe::open_bracket(); }

ASSAY_PROBE_EXPORT void assay_probe_timed_end(uint64_t calls) { assay::probe::close_bracket(calls); }
