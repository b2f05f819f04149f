#include "harness/guest/probe/heap/stack_cache.hpp"

#include <algorithm>

#include "harness/guest/probe/core/stack_table.hpp"
#include "harness/guest/probe/core/threads.hpp"
#include "harness/guest/probe/core/trace.hpp"
#include "harness/guest/probe/unwind/steps.hpp"
#include "harness/guest/probe/unwind/unwinder.hpp"

namespace assay::probe {
namespace {

using Check = StackCache::Check;

/// A stack with frames of varying size has endless paths, so a full cache starts again.
constexpr size_t kMostChecks = 4 << 20;
constexpr size_t kMostPaths = 1 << 19;
constexpr WordPair kRootEdge{1, 0};

constinit std::array<Frame, kDeepestStack> frame_scratch{};
constinit std::array<Check, 2 * kDeepestStack> check_scratch{};

/// Repeats the unwinder's quick steps, to list the words that they read.
class CheckList {
 public:
  /// `start` must itself lie on the stack, which makes its frame pointer a word like any other.
  explicit CheckList(const machine::Registers& start)
      : registers_(start),
        base_(start.values[machine::kStackPointer]),
        frame_pointer_slot_(reinterpret_cast<uintptr_t>(&start.values[machine::kFramePointer])),
        memory_(StackMemory::of_this_thread(base_)) {}

  /// Whether the checks decide the whole stack. If not, they lead up to a frame that needs the full rules.
  bool walk() {
    for (size_t depth = 0; depth < kDeepestStack && registers_.pc != 0; ++depth) {
      const QuickStep step = next_step();
      if (step.kind == QuickStep::outermost) return true;
      if (step.kind == QuickStep::needs_full_rules || !take(step)) return false;
    }
    return true;
  }

  std::span<const Check> checks() const { return {check_scratch.data(), count_}; }

 private:
  QuickStep next_step() const {
    const Module* module = find_module(registers_.instruction());
    if (module == nullptr) return {.kind = QuickStep::needs_full_rules};
    return quick_step_at(*module, registers_.instruction());
  }

  bool take(QuickStep step) {
    constexpr intptr_t kWord = sizeof(uintptr_t);
    std::optional<uintptr_t> frame_base = registers_.values[machine::kStackPointer];
    if (step.kind == QuickStep::from_frame_pointer) frame_base = read(frame_pointer_slot_, true);
    if (!frame_base || step.return_address_slot == 0) return false;
    const uintptr_t cfa = *frame_base + step.cfa_offset;
    const uintptr_t slot = cfa + step.return_address_slot * kWord;
    const std::optional<uintptr_t> return_address = read(slot, false);
    if (!return_address) return false;

    if (step.frame_pointer_distance != 0) frame_pointer_slot_ = slot + step.frame_pointer_distance * kWord;
    registers_.set(machine::kStackPointer, cfa);
    registers_.pc = machine::plain_code_address(*return_address);
    registers_.was_interrupted = false;
    return true;
  }

  std::optional<uintptr_t> read(uintptr_t address, bool is_relative) {
    if (address - base_ > INT32_MAX) return std::nullopt;
    const std::optional<uintptr_t> word = memory_.read(address);
    if (!word) return std::nullopt;
    check_scratch[count_++] = {static_cast<int32_t>(address - base_), is_relative ? -1 : 0,
                               is_relative ? *word - base_ : *word};
    return word;
  }

  machine::Registers registers_;
  uintptr_t base_;
  uintptr_t frame_pointer_slot_;
  StackMemory memory_;
  size_t count_ = 0;
};

uint64_t word_found(const Check& check, uintptr_t base) {
  uintptr_t word = 0;
  __builtin_memcpy(&word, reinterpret_cast<const void*>(base + check.offset), sizeof(word));
  return word - (base & intptr_t{check.relative_mask});
}

/// The end of `checks` if all hold. Most of the time of an event goes here.
const Check* first_failing(std::span<const Check> checks, uintptr_t base) {
  const Check* check = checks.data();
#pragma GCC unroll 4
  for (; check != checks.data() + checks.size(); ++check) {
    if (word_found(*check, base) != check->word) break;
  }
  return check;
}

/// For a fiber's or a signal handler's stack, whose bounds are unknown. Null if a word cannot be read.
[[gnu::noinline]] const Check* first_failing(std::span<const Check> checks, uintptr_t base,
                                             StackMemory memory) {
  for (const Check& check : checks) {
    if (!memory.read(base + check.offset)) return nullptr;
    if (word_found(check, base) != check.word) return &check;
  }
  return checks.data() + checks.size();
}

uint32_t reach_of(std::span<const Check> checks) {
  int32_t reach = 0;
  for (const Check& check : checks) reach = std::max(reach, check.offset);
  return reach;
}

std::span<Frame> without_own_frames(std::span<Frame> frames) {
  const uint32_t own_module = frame_module(frames.front());
  const auto end = std::remove_if(frames.begin(), frames.end(),
                                  [own_module](Frame frame) { return frame_module(frame) == own_module; });
  return {frames.begin(), end};
}

WordPair wide_hash(std::span<const Frame> frames, StackEnd end) {
  WordPair hash{frames.size(), static_cast<uint64_t>(end)};
  for (const Frame frame : frames) {
    hash.first = scatter(std::rotl(hash.first, 29) ^ frame);
    hash.second = (std::rotl(hash.second, 37) + frame) * 0xd6e8'feb8'6659'fd93;
  }
  return {hash.first | 1, hash.second};
}

}  // namespace

[[gnu::noinline]] uint32_t StackCache::stack_here() {
  machine::Registers start;
  machine::load_current(start);
  return look_up(start);
}

[[gnu::noinline]] uint32_t StackCache::look_up(const machine::Registers& start) {
  const uintptr_t base = start.values[machine::kStackPointer];
  const StackMemory memory = StackMemory::of_this_thread(base);
  WordPair edge = kRootEdge;
  size_t checks_before = 0;
  while (const Path* path = paths_.find(edge)) {
    const std::span checks(path->checks, path->length);
    const bool is_plain = memory.is_plain(base) && memory.is_plain(base + path->reach);
    const Check* check = is_plain ? first_failing(checks, base) : first_failing(checks, base, memory);
    if (check == checks.data() + checks.size()) return path->stack != 0 ? path->stack : unwind_and_record();
    if (check == nullptr) return unwind_and_record();
    edge = {reinterpret_cast<uintptr_t>(check), word_found(*check, base)};
    checks_before += check - path->checks + 1;
  }
  return learn(start, edge, checks_before);
}

[[gnu::noinline]] uint32_t StackCache::learn(const machine::Registers& start, WordPair edge,
                                             size_t checks_before) {
  const uint32_t stack = unwind_and_record();
  if (checks_used_ + check_scratch.size() > kMostChecks || paths_.size() >= kMostPaths) {
    forget_paths();
    return stack;
  }
  CheckList list(start);
  const bool is_decided = list.walk();
  if (list.checks().size() < checks_before) return stack;
  const std::span<const Check> remaining = list.checks().subspan(checks_before);
  const Check* kept = keep(remaining);
  Path* path = kept != nullptr ? paths_.find_or_insert(edge) : nullptr;
  if (path == nullptr) return stack;
  *path = {kept, static_cast<uint32_t>(remaining.size()), reach_of(remaining), is_decided ? stack : 0};
  return stack;
}

[[gnu::noinline]] uint32_t StackCache::unwind_and_record() {
  const Stack stack = unwind_here(frame_scratch);
  const std::span<Frame> frames = stack.frames.empty() ? stack.frames : without_own_frames(stack.frames);
  uint32_t* offset = records_.find_or_insert(wide_hash(frames, stack.end));
  if (offset == nullptr) return 0;
  if (*offset == 0) {
    const StackRecord* record = intern_stack(frames, stack.end, 0);
    if (record != nullptr) *offset = offset_of_record(record);
  }
  return *offset;
}

const Check* StackCache::keep(std::span<const Check> checks) {
  if (checks_ == nullptr) checks_ = static_cast<Check*>(map_memory(kMostChecks * sizeof(Check)));
  if (checks_ == nullptr) return nullptr;
  Check* kept = checks_ + checks_used_;
  std::copy(checks.begin(), checks.end(), kept);
  checks_used_ += checks.size();
  return kept;
}

void StackCache::forget_paths() {
  paths_.clear();
  checks_used_ = 0;
}

}  // namespace assay::probe
