#include "harness/guest/probe/heap/recorder.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "harness/guest/probe/core/lifecycle.hpp"
#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/core/timed_part.hpp"
#include "harness/guest/probe/heap/allocator.hpp"
#include "harness/guest/probe/heap/block_table.hpp"
#include "harness/guest/probe/heap/sampling.hpp"
#include "harness/guest/probe/heap/stack_cache.hpp"
#include "harness/guest/probe/heap/turn.hpp"

namespace assay::probe {
namespace {

struct HeapSettings {
  bool is_read = false;
  bool free_stacks = true;
  uint64_t sample_bytes = 0;
  std::optional<uint64_t> clock_cost_ns;  ///< Present if phases are timed.
  AllocatorFacts allocator{};
};

/// The child of a fork abandons all this, so a fork need not wait for the lock. The kernel clears it there,
/// which also silences a child that skipped the fork handlers.
struct Recorder {
  bool is_open;
  SpinLock lock;
  uint64_t threads;
  Ledger ledger;
  StackCache stacks;
  BlockTable blocks;
};

constinit HeapSettings heap_settings;
constinit Recorder* recorder = nullptr;
constinit uint64_t fork_generation = 0;
ASSAY_PROBE_TLS uint32_t own_region = 0;
ASSAY_PROBE_TLS uint64_t own_thread_number = 0;
ASSAY_PROBE_TLS bool was_busy_at_fork = false;

Turn take_turn() { return {recorder->lock, recorder->ledger.summary(), heap_settings.clock_cost_ns}; }

uint64_t key_of(const void* address) { return reinterpret_cast<uintptr_t>(address); }

Place place_without_stack() {
  if (own_region != 0) own_region = recorder->ledger.innermost_open(own_region);
  return {.in_process_scope = is_in_scope(), .region = own_region, .thread = own_thread_number};
}

void add_stack(Place& place, const HookFrame& hook, Turn& turn) {
  turn.lap(&HeapSummaryRecord::ledger_ns);
  place.entry = recorder->stacks.stack_of(hook);
  turn.lap(&HeapSummaryRecord::stack_ns);
}

size_t real_size(void* address, size_t fallback) {
  return next_allocator.usable_size != nullptr ? next_allocator.usable_size(address) : fallback;
}

/// Its address is in use again, so it went back through a function that has no hook.
void release_unseen(const Block& block) {
  ++recorder->ledger.summary().unseen_frees;
  recorder->ledger.release(block, {.in_process_scope = is_in_scope()});
}

/// For the caller to fill. Null if there is no room for it.
Block* place_for_block(void* address) {
  Block* slot = recorder->blocks.find_or_insert(key_of(address));
  if (slot == nullptr) {
    ++recorder->ledger.summary().lost_events;
    return nullptr;
  }
  if (slot->weight != 0) {
    release_unseen(*slot);
  } else {
    count_sampled_address(address, 1);
  }
  return slot;
}

Block take_known_block(void* address) {
  const Block block = recorder->blocks.take(key_of(address));
  if (block.weight != 0) count_sampled_address(address, -1);
  return block;
}

/// A block that is not known is older than the measurement, unless it was merely not sampled.
Block take_block(void* address) {
  const Block known = take_known_block(address);
  if (known.weight != 0 || sample_interval != 0) return known;
  return {.requested = real_size(address, 0), .weight = 1};
}

void release_block(const Block& block, const HookFrame& hook, Turn& turn) {
  if (block.weight == 0) return;
  recorder->ledger.prefetch(block);
  Place place = place_without_stack();
  if (place.is_measured() || block.region_account != 0) {
    ++recorder->ledger.summary().events;
    if (heap_settings.free_stacks) add_stack(place, hook, turn);
  }
  recorder->ledger.release(block, place);
}

HeapSettings read_heap_settings() {
  const uint64_t sample_bytes = number_from_environment(kSampleBytesVariable, 0);
  HeapSettings settings{
      .is_read = true,
      .free_stacks = number_from_environment(kFreeStacksVariable, 1) != 0,
      .sample_bytes = sample_bytes == 0 ? 0 : std::clamp(sample_bytes, kLeastSampleBytes, kMostSampleBytes),
      .allocator = examine_allocator()};
  if (number_from_environment(kOwnCostVariable, 0) != 0)
    settings.clock_cost_ns = Turn::measure_clock_cost_ns();
  return settings;
}

bool start_recording() {
  const HookGuard guard;
  if (!has_next_allocator()) return false;
  if (!heap_settings.is_read) heap_settings = read_heap_settings();
  auto* fresh = static_cast<Recorder*>(map_memory(sizeof(Recorder)));
  if (fresh == nullptr || !fresh->ledger.open(heap_settings.allocator)) return false;
  system_call(SYS_madvise, fresh, sizeof(Recorder), MADV_WIPEONFORK);
  start_sampling(heap_settings.sample_bytes);
  fresh->is_open = true;
  recorder = fresh;
  return true;
}

// Fork handlers that were registered before ours run in between, and in the child they must not reach the
// parent's trace.
void pause_recording_for_fork() { was_busy_at_fork = std::exchange(hook_state.is_busy, true); }
void resume_recording_after_fork() { hook_state.is_busy = was_busy_at_fork; }

void abandon_parents_recording() {
  recorder = nullptr;
  ++fork_generation;
  own_region = 0;
  own_thread_number = 0;
  resume_recording_after_fork();
}

constexpr Tool kHeapTool = {
    .name = "heap",
    .process_started = start_recording,
    .bequest = [] { return uint64_t{0}; },
    .thread_started = [](Thread& /*thread*/) {},
    .thread_stopping = [](Thread& /*thread*/) {},
    .before_fork = pause_recording_for_fork,
    .after_fork_in_parent = resume_recording_after_fork,
    .after_fork_in_child = abandon_parents_recording,
    .process_exiting = note_libraries,
};

}  // namespace

const bool kIsLinkedProbe = false;

const Tool* find_tool(const char* name) {
  return std::strcmp(name, kHeapTool.name) == 0 ? &kHeapTool : nullptr;
}

bool HookGuard::records() const {
  if (was_busy_) return false;
  if (recorder == nullptr && environ != nullptr) start_probe();
  return recorder != nullptr && recorder->is_open;
}

[[gnu::flatten]] void record_allocation(void* address, size_t requested, const HookFrame& hook) {
  const uint32_t weight = draw_weight(requested);
  const bool is_for_new = requested >= hook_state.new_size && requested < hook_state.new_size_limit;
  hook_state.new_size_limit = 0;
  hook_state.last_recorded = address;
  if (address == nullptr || weight == 0) return;
  // Out of scope only a sampled block is worth keeping, for its weight when it is freed.
  if (sample_interval == 0 && own_region == 0 && !is_in_scope()) return;

  const uint64_t asked = is_for_new ? hook_state.new_size : requested;
  const uint32_t slack = std::min<uint64_t>(real_size(address, requested) - asked, UINT32_MAX);
  Turn turn = take_turn();
  recorder->blocks.prefetch(key_of(address));
  Place place = place_without_stack();
  if (place.is_measured()) {
    ++recorder->ledger.summary().events;
    add_stack(place, hook, turn);
  }
  Block* block = place_for_block(address);
  if (block == nullptr) return;
  *block = {.requested = asked, .slack = slack, .weight = weight};
  recorder->ledger.allocate(*block, place);
}

[[gnu::flatten]] void record_free(void* address, const HookFrame& hook) {
  Turn turn = take_turn();
  release_block(take_block(address), hook, turn);
}

Block set_block_aside(void* address) {
  const Turn turn = take_turn();
  return take_block(address);
}

void record_free(const Block& block, const HookFrame& hook) {
  if (block.weight == 0) return;
  Turn turn = take_turn();
  release_block(block, hook, turn);
}

void put_block_back(void* address, const Block& block) {
  if (block.weight == 0) return;
  const Turn turn = take_turn();
  if (Block* known = place_for_block(address)) *known = block;
}

void note_libraries() {
  const HookGuard guard;
  // In the child of a fork, a thread that is gone may hold the loader's lock.
  if (fork_generation == 0 && guard.records()) note_loaded_modules();
}

void forget_code_addresses() {
  const Turn turn = take_turn();
  recorder->stacks.forget_call_sites();
}

/// For <assay/heap.hpp>. Returns what the matching end takes: 0 if nothing was begun.
ASSAY_PROBE_EXPORT uint64_t assay_probe_heap_region_begin(const char* name, size_t name_bytes) {
  const HookGuard guard;
  if (!guard.records()) return 0;
  const Turn turn = take_turn();
  if (own_thread_number == 0) own_thread_number = ++recorder->threads;
  own_region = recorder->ledger.innermost_open(own_region);
  const uint32_t region = recorder->ledger.enter_region({name, name_bytes}, own_region, own_thread_number);
  if (region == 0) return 0;
  own_region = region;
  return fork_generation << 32 | region;
}

ASSAY_PROBE_EXPORT void assay_probe_heap_region_end(uint64_t ticket) {
  const HookGuard guard;
  if (ticket == 0 || ticket >> 32 != fork_generation || !guard.records()) return;
  const Turn turn = take_turn();
  recorder->ledger.close_region(static_cast<uint32_t>(ticket));
  own_region = recorder->ledger.innermost_open(own_region);
}

}  // namespace assay::probe
