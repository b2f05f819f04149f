#include "harness/guest/probe/unwind/unwinder.hpp"

#include <algorithm>
#include <utility>

#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/unwind/steps.hpp"

namespace assay::probe {
namespace {

using machine::kFramePointer;
using machine::kReturnAddress;
using machine::kStackPointer;

/// All that quick steps need, small enough to stay in the CPU's registers. 0 stands for unknown.
struct QuickFrame {
  uintptr_t stack_pointer;
  uintptr_t frame_pointer;
  uintptr_t link;
  uintptr_t pc;

  /// Changes nothing if it fails.
  [[gnu::always_inline]] bool step_out(const QuickStep& step, auto& memory) {
    constexpr intptr_t kWordBytes = sizeof(uintptr_t);
    uintptr_t base = stack_pointer;
    if (step.kind != QuickStep::from_stack_pointer) [[unlikely]] {
      if (step.kind != QuickStep::from_frame_pointer || frame_pointer == 0) return false;
      base = frame_pointer;
    }
    const uintptr_t cfa = base + step.cfa_offset;
    const uintptr_t slot = cfa + step.return_address_slot * kWordBytes;
    const bool is_in_register = machine::kHasLinkRegister && step.return_address_slot == 0;
    const uintptr_t return_address = is_in_register ? link : memory.read(slot).value_or(0);
    if (return_address == 0) return false;
    if (step.frame_pointer_distance != 0) {
      frame_pointer = memory.read(slot + step.frame_pointer_distance * kWordBytes).value_or(0);
    }
    stack_pointer = cfa;
    link = 0;
    pc = machine::plain_code_address(return_address);
    return true;
  }
};

/// The hot loop: steps out of the frames that the previous walk had too, and returns how many those were.
[[gnu::noinline]] size_t repeat_steps(std::span<const RecentSteps::Entry> previous, uintptr_t instruction,
                                      PlainStack memory, QuickFrame& frame, Frame* buffer) {
  QuickFrame at = frame;
  size_t count = 0;
  for (const RecentSteps::Entry& entry : previous) {
    if (entry.instruction != instruction || !at.step_out(entry.step, memory)) break;
    buffer[count++] = entry.frame;
    instruction = at.pc - 1;
  }
  frame = at;
  return count;
}

/// Only a module that may be replaced by another at the same address has a fingerprint.
bool is_permanent(const Module& module) { return module.fingerprint == 0; }

class StackWalk {
 public:
  StackWalk(const machine::Registers& start, StackMemory memory, std::span<Frame> buffer, size_t skipped)
      : start_(start), memory_(memory), buffer_(buffer), skipped_(static_cast<ptrdiff_t>(skipped)) {}

  Stack run(RecentSteps* recent = nullptr) {
    if (recent != nullptr) recent_ = recent->begin_walk();
    const Stack quick = walk(true);
    if (recent != nullptr) recent->end_walk(recent_);
    // Quick steps drop the other registers, and now and then a frame further out is based on one of them.
    return lacked_register_ ? walk(false) : quick;
  }

 private:
  Stack walk(bool use_cache) {
    registers_ = start_;
    depth_ = -skipped_;
    bool guessed = false;
    for (;;) {
      Step step = use_cache && take_quick_steps() ? Step::outermost : Step::moved;
      if (step != Step::outermost) {
        if (depth_ >= std::ssize(buffer_)) return result(StackEnd::too_deep);
        step = take_full_step(use_cache);
      }
      guessed = guessed || step == Step::guessed;
      if (step == Step::failed) return result(StackEnd::broken);
      if (step == Step::outermost || registers_.pc == 0)
        return result(guessed ? StackEnd::guessed : StackEnd::complete);
    }
  }

  Stack result(StackEnd end) const { return {buffer_.first(std::max<ptrdiff_t>(depth_, 0)), end}; }

  /// Notes frames and steps out of them for as long as they have quick steps. Returns whether it
  /// has noted the outermost frame.
  bool take_quick_steps() {
    const auto value_of = [this](unsigned number) {
      return registers_.has(number) ? registers_.values[number] : 0;
    };
    QuickFrame at{value_of(kStackPointer), value_of(kFramePointer), value_of(kReturnAddress), registers_.pc};
    const ptrdiff_t first_depth = depth_;
    const Module* module = nullptr;
    QuickStep step;
    uintptr_t looked_up = 0;  // Recursion returns to one instruction many times.
    for (uintptr_t instruction = registers_.instruction(); depth_ < std::ssize(buffer_);
         instruction = at.pc - 1) {
      if (repeat_recent_steps(instruction, at)) continue;
      if (module == nullptr || !module->contains(instruction)) module = find_module(instruction);
      if (module == nullptr) break;
      if (std::exchange(looked_up, instruction) != instruction) step = quick_step_at(*module, instruction);
      const Frame frame = module->frame_at(instruction);
      if (is_permanent(*module)) recent_.note({at.stack_pointer, instruction, frame, step});
      if (depth_ >= 0) buffer_[depth_] = frame;
      if (!at.step_out(step, memory_)) break;
      ++depth_;
    }
    if (depth_ != first_depth) arrive_at(at);
    if (step.kind == QuickStep::outermost) ++depth_;
    return step.kind == QuickStep::outermost;
  }

  bool repeat_recent_steps(uintptr_t instruction, QuickFrame& at) {
    const std::span<const RecentSteps::Entry> previous = recent_.from(at.stack_pointer);
    if (previous.empty() || previous.front().instruction != instruction || depth_ < 0) return false;
    const std::span<Frame> room = buffer_.subspan(depth_);
    const size_t count = repeat_steps(previous.first(std::min(previous.size(), room.size())), instruction,
                                      memory_.plain_part(), at, room.data());
    recent_.keep(count);
    depth_ += static_cast<ptrdiff_t>(count);
    return count > 0;
  }

  void arrive_at(const QuickFrame& at) {
    registers_.known = 0;
    registers_.set(kStackPointer, at.stack_pointer);
    if (at.frame_pointer != 0) registers_.set(kFramePointer, at.frame_pointer);
    registers_.pc = at.pc;
    registers_.was_interrupted = false;
  }

  [[gnu::noinline]] Step take_full_step(bool after_quick_steps) {
    const uintptr_t instruction = registers_.instruction();
    const Module* module = find_module(instruction);
    if (depth_ >= 0)
      buffer_[depth_] = module != nullptr ? module->frame_at(instruction) : make_frame(0, instruction);
    ++depth_;
    if (!after_quick_steps || module == nullptr) return thorough_step(module);
    const Step step = full_step(module, registers_, memory_);
    lacked_register_ = step == Step::failed;
    return step;
  }

  Step thorough_step(const Module* module) {
    const Step step = full_step(module, registers_, memory_);
    if (step != Step::failed || module == nullptr) return step;
    if (!search_for_frame_pointer(*module, registers_, memory_)) return step;
    return full_step(module, registers_, memory_) == Step::moved ? Step::guessed : Step::failed;
  }

  const machine::Registers& start_;
  machine::Registers registers_;
  StackMemory memory_;
  std::span<Frame> buffer_;
  RecentSteps::Cursor recent_;
  ptrdiff_t skipped_;
  ptrdiff_t depth_ = 0;  ///< Negative while frames are being skipped.
  bool lacked_register_ = false;
};

StackMemory live_memory(const machine::Registers& registers) {
  return StackMemory::of_this_thread(registers.values[machine::kStackPointer]);
}

}  // namespace

Stack unwind_context(const ucontext_t& context, std::span<Frame> buffer, RecentSteps* recent) {
  machine::Registers registers;
  machine::load_context(context, registers);
  return StackWalk(registers, live_memory(registers), buffer, 0).run(recent);
}

[[gnu::noinline]] Stack unwind_here(std::span<Frame> buffer, size_t skipped) {
  machine::Registers registers{};
  machine::load_current(registers);
  return StackWalk(registers, live_memory(registers), buffer, skipped + 1).run();
}

Stack unwind_copy(const machine::Registers& registers, std::span<const char> copy, std::span<Frame> buffer) {
  return StackWalk(registers, StackMemory::of_copy(registers.values[machine::kStackPointer], copy), buffer, 0)
      .run();
}

}  // namespace assay::probe
