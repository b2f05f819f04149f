// Finds the record of the stack that called a hook.
//
// A stack is known by a hash of its frames. The innermost ones change from event to event, and are walked one
// by one. Further out, the same runs of frames come again and again. A run is decided by the words that its
// walk read, so comparing those again stands in for the walk: loads that do not wait for each other.
#pragma once

#include <array>
#include <span>

#include "harness/guest/probe/heap/flat_map.hpp"
#include "harness/guest/probe/unwind/stack_memory.hpp"
#include "harness/guest/probe/unwind/step_cache.hpp"
#include "harness/guest/wire/machine/machine.hpp"

namespace assay::probe {

/// A point in a hook, from which its stack can be walked until the hook returns.
struct HookFrame {
  uintptr_t pc;
  uintptr_t stack_pointer;
  uintptr_t frame_pointer;

  [[gnu::always_inline]] static HookFrame here() {
    machine::Registers registers;
    machine::load_current(registers);
    return {registers.pc, registers.values[machine::kStackPointer], registers.values[machine::kFramePointer]};
  }
};

/// Offsets of records in the trace.
struct StackEntry {
  uint32_t record;
  uint32_t process_account;  ///< The ledger's, kept here to spare each allocation a search.
};

/// Not thread-safe, and all objects share their scratch space. Takes no lock and calls no allocator. All
/// zeros is a valid state.
class StackCache {
 public:
  /// Each stack, without the probe's own frames, has one record. Null if there is no room for it. Valid until
  /// the next call. `hook` must itself lie on the stack.
  StackEntry* stack_of(const HookFrame& hook);

  /// For when code addresses change their meaning. Stacks keep their records.
  void forget_call_sites();

 private:
  /// A QuickStep with its sums worked out. Offsets count from the register that `kind` names.
  struct alignas(32) CallSite {
    uintptr_t return_address;
    Frame frame;  ///< 0 in the probe's own code.
    int32_t cfa_offset;
    int32_t return_address_offset;
    int32_t frame_pointer_offset;
    bool saves_frame_pointer;
    QuickStep::Kind kind;
  };

  /// Where a walk stands. Few frames are based on the frame pointer, so it is read only for those.
  struct Cursor {
    uintptr_t return_address;
    uintptr_t stack_pointer;
    uintptr_t frame_pointer_slot;
  };

  enum class Walked : uint8_t { enough, to_the_end, needs_full_rules };

  /// One word that a run depends on.
  struct Check {
    int32_t offset;
    int32_t relative_mask;  ///< All ones if the word points into the stack.
    uint64_t word;
  };

  static constexpr size_t kInnerFrames = 16;
  static constexpr size_t kRunFrames = 8;

  /// A walk over kRunFrames frames, or to the end. Places in the stack count from its first stack pointer.
  struct Run {
    uintptr_t first_return_address;
    uintptr_t first_frame_pointer;
    WordPair hash;
    Cursor after;
    uint32_t reach;  ///< The largest offset of a check.
    uint8_t length;
    Walked walked;
    bool is_usable;
    bool reads_first_frame_pointer;
    bool saves_frame_pointer;
    std::array<Check, 2 * kRunFrames> checks;

    bool holds(const Cursor& at, PlainStack stack) const;
  };

  /// Moves `at` out of `count` frames besides the probe's own. `read(address, points_into_stack)` gives a
  /// word, or 0.
  Walked walk(Cursor& at, size_t count, auto read, auto visit);
  void learn_run(Run& run, Cursor start, StackMemory& memory);
  static void describe(CallSite& site, uintptr_t return_address);
  StackEntry* record_new(WordPair key, Cursor at, StackMemory& memory);
  StackEntry* unwind_in_full();
  StackEntry* find_or_record(WordPair key, std::span<const Frame> frames, StackEnd end);

  FlatMap<WordPair, StackEntry> stacks_;   ///< By a 128-bit hash of the frames.
  std::array<CallSite, 4096> call_sites_;  ///< By the low bits of the return address.
  std::array<Run, 512> runs_;              ///< By a hash of where they start.
};

}  // namespace assay::probe
