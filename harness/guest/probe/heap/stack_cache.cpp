#include "harness/guest/probe/heap/stack_cache.hpp"

#include <algorithm>
#include <utility>

#include "harness/guest/probe/core/stack_table.hpp"
#include "harness/guest/probe/core/threads.hpp"
#include "harness/guest/probe/core/trace.hpp"
#include "harness/guest/probe/unwind/steps.hpp"
#include "harness/guest/probe/unwind/unwinder.hpp"

namespace assay::probe {
namespace {

constinit std::array<Frame, kDeepestStack> frame_scratch{};

uint32_t own_module() { return frame_module(frame_at(reinterpret_cast<uintptr_t>(&own_module))); }

void add_to_hash(WordPair& hash, uint64_t word) {
  hash.first = scatter(std::rotl(hash.first, 29) ^ word);
  hash.second = (std::rotl(hash.second, 37) + word) * 0xd6e8'feb8'6659'fd93;
}

WordPair key_of(WordPair hash, StackEnd end) {
  return {hash.first | 1, hash.second + static_cast<uint64_t>(end)};
}

/// 0 if it cannot be read.
uintptr_t word_at(uintptr_t address, PlainStack plain, StackMemory& memory) {
  return plain.holds(address) ? PlainStack::at(address) : memory.read(address).value_or(0);
}

}  // namespace

[[gnu::always_inline]] inline StackCache::Walked StackCache::walk(Cursor& at, size_t count, auto read,
                                                                  auto visit) {
  while (count > 0) {
    const uintptr_t return_address = machine::plain_code_address(at.return_address);
    CallSite& site = call_sites_[return_address / 4 % call_sites_.size()];
    if (site.return_address != return_address) [[unlikely]]
      describe(site, return_address);
    if (site.frame != 0) [[likely]] {
      visit(site.frame);
      --count;
    }
    uintptr_t base = at.stack_pointer;
    if (site.kind != QuickStep::from_stack_pointer) [[unlikely]] {
      if (site.kind == QuickStep::outermost) return Walked::to_the_end;
      if (site.kind != QuickStep::from_frame_pointer) return Walked::needs_full_rules;
      base = read(at.frame_pointer_slot, true);
      if (base < at.stack_pointer) return Walked::needs_full_rules;
    }
    const uintptr_t saved_slot = base + site.frame_pointer_offset;
    at = {read(base + site.return_address_offset, false), base + site.cfa_offset,
          site.saves_frame_pointer ? saved_slot : at.frame_pointer_slot};
  }
  return Walked::enough;
}

inline bool StackCache::Run::holds(const Cursor& at, PlainStack stack) const {
  const uintptr_t base = at.stack_pointer;
  if (!is_usable || first_return_address != at.return_address || !stack.holds(base) ||
      !stack.holds(base + reach))
    return false;
  uint64_t difference = 0;
  if (reads_first_frame_pointer)
    difference = (stack.read(at.frame_pointer_slot).value_or(0) - base) ^ first_frame_pointer;
#pragma GCC unroll 4
  for (const Check& check : std::span(checks.data(), length))
    difference |= (PlainStack::at(base + check.offset) - (base & intptr_t{check.relative_mask})) ^ check.word;
  return difference == 0;
}

StackEntry* StackCache::stack_of(const HookFrame& hook) {
  static_assert((kDeepestStack - kInnerFrames) % kRunFrames == 0, "record_new must stop at the same frame");
  // A return address lies just after its instruction.
  const Cursor start{hook.pc + 1, hook.stack_pointer, reinterpret_cast<uintptr_t>(&hook.frame_pointer)};
  StackMemory memory = StackMemory::of_this_thread(hook.stack_pointer);
  const PlainStack plain = memory.plain_part();
  Cursor at = start;
  WordPair hash;
  Walked walked = walk(
      at, kInnerFrames,
      [&](uintptr_t address, bool /*points_into_stack*/) { return word_at(address, plain, memory); },
      [&](Frame frame) { add_to_hash(hash, frame); });
  for (size_t depth = kInnerFrames; walked == Walked::enough && depth < kDeepestStack; depth += kRunFrames) {
    Run& run = runs_[(scatter(at.return_address ^ at.stack_pointer << 16) >> 48) % runs_.size()];
    const uintptr_t base = at.stack_pointer;
    if (!run.holds(at, plain)) learn_run(run, at, memory);
    walked = run.walked;
    at = {run.after.return_address, base + run.after.stack_pointer,
          run.saves_frame_pointer ? base + run.after.frame_pointer_slot : at.frame_pointer_slot};
    add_to_hash(hash, run.hash.first);
    add_to_hash(hash, run.hash.second);
  }
  if (walked == Walked::needs_full_rules) return unwind_in_full();
  const WordPair key = key_of(hash, walked == Walked::to_the_end ? StackEnd::complete : StackEnd::too_deep);
  StackEntry* known = stacks_.find(key);
  return known != nullptr && known->record != 0 ? known : record_new(key, start, memory);
}

/// The run says how this walk went even if it cannot be used again.
[[gnu::noinline]] void StackCache::learn_run(Run& run, Cursor start, StackMemory& memory) {
  const PlainStack plain = memory.plain_part();
  const uintptr_t base = start.stack_pointer;
  size_t length = 0;
  uintptr_t reach = 0;
  run.reads_first_frame_pointer = false;
  const auto read = [&](uintptr_t address, bool points_into_stack) {
    const uintptr_t word = word_at(address, plain, memory);
    if (points_into_stack && address == start.frame_pointer_slot) {
      run.reads_first_frame_pointer = true;
      run.first_frame_pointer = word - base;
    } else if (length < run.checks.size()) {
      run.checks[length++] = {static_cast<int32_t>(address - base), points_into_stack ? -1 : 0,
                              points_into_stack ? word - base : word};
      reach = std::max(reach, address - base);
    } else {
      reach = UINTPTR_MAX;
    }
    return word;
  };
  Cursor at = start;
  WordPair hash;
  run.walked = walk(at, kRunFrames, read, [&](Frame frame) { add_to_hash(hash, frame); });
  run.hash = hash;
  run.after = {at.return_address, at.stack_pointer - base, at.frame_pointer_slot - base};
  run.saves_frame_pointer = at.frame_pointer_slot != start.frame_pointer_slot;
  run.length = length;
  run.reach = reach;
  run.first_return_address = start.return_address;
  run.is_usable = reach <= INT32_MAX && run.walked != Walked::needs_full_rules;
}

[[gnu::noinline]] StackEntry* StackCache::record_new(WordPair key, Cursor at, StackMemory& memory) {
  Frame* next = frame_scratch.data();
  const Walked walked = walk(
      at, frame_scratch.size(),
      [&](uintptr_t address, bool /*points_into_stack*/) { return memory.read(address).value_or(0); },
      [&](Frame frame) { *next++ = frame; });
  return find_or_record(key, {frame_scratch.data(), next},
                        walked == Walked::to_the_end ? StackEnd::complete : StackEnd::too_deep);
}

[[gnu::noinline]] void StackCache::describe(CallSite& site, uintptr_t return_address) {
  constexpr int64_t kWord = sizeof(uintptr_t);
  site = {.return_address = return_address, .kind = QuickStep::needs_full_rules};
  const uintptr_t instruction = return_address - 1;
  const Module* module = find_module(instruction);
  if (module == nullptr) return;
  const QuickStep step = quick_step_at(*module, instruction);
  const int64_t return_offset = step.cfa_offset + step.return_address_slot * kWord;
  const int64_t frame_pointer_offset = return_offset + step.frame_pointer_distance * kWord;
  if (step.kind != QuickStep::outermost && step.return_address_slot == 0) return;
  if (!std::in_range<int32_t>(return_offset) || !std::in_range<int32_t>(frame_pointer_offset)) return;
  const Frame frame = module->frame_at(instruction);
  site = {.return_address = return_address,
          .frame = frame_module(frame) == own_module() ? 0 : frame,
          .cfa_offset = step.cfa_offset,
          .return_address_offset = static_cast<int32_t>(return_offset),
          .frame_pointer_offset = static_cast<int32_t>(frame_pointer_offset),
          .saves_frame_pointer = step.frame_pointer_distance != 0,
          .kind = step.kind};
}

/// For a stack with a signal frame, code without tables, or rules that no QuickStep can hold.
[[gnu::noinline]] StackEntry* StackCache::unwind_in_full() {
  const Stack stack = unwind_here(frame_scratch);
  const uint32_t own = own_module();
  const std::span frames(stack.frames.begin(),
                         std::remove_if(stack.frames.begin(), stack.frames.end(),
                                        [own](Frame frame) { return frame_module(frame) == own; }));
  WordPair hash;
  for (const Frame frame : frames) add_to_hash(hash, frame);
  return find_or_record(key_of(hash, stack.end), frames, stack.end);
}

[[gnu::noinline]] StackEntry* StackCache::find_or_record(WordPair key, std::span<const Frame> frames,
                                                         StackEnd end) {
  StackEntry* entry = stacks_.find_or_insert(key);
  if (entry == nullptr || entry->record != 0) return entry;
  const StackRecord* record = append_stack(frames, end);
  if (record == nullptr) return nullptr;
  entry->record = offset_of_record(record);
  return entry;
}

/// Writing only where needed leaves the other pages untouched.
void StackCache::forget_call_sites() {
  for (CallSite& site : call_sites_) {
    if (site.return_address != 0) site = {};
  }
  for (Run& run : runs_) {
    if (run.is_usable) run.is_usable = false;
  }
}

}  // namespace assay::probe
