#include "harness/probe/unwind/unwinder.hpp"

#include <algorithm>
#include <utility>

#include "harness/probe/core/modules.hpp"
#include "harness/probe/unwind/steps.hpp"

namespace assay::probe {
namespace {

constinit StepCache step_cache;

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
  [[gnu::always_inline]] bool step_out(QuickStep step, StackMemory& memory) {
    constexpr intptr_t kWordBytes = sizeof(uintptr_t);
    uintptr_t base = stack_pointer;
    if (step.kind != QuickStep::from_stack_pointer) {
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
    while (depth_ < std::ssize(buffer_)) {
      const uintptr_t instruction = registers_.instruction();
      const Module* module = find_module(instruction);
      const bool is_cached = module != nullptr && use_cache;
      if (is_cached && take_quick_steps(*module)) continue;

      const Frame frame = module != nullptr ? module->frame_at(instruction) : make_frame(0, instruction);
      if (depth_ >= 0) buffer_[depth_] = frame;
      ++depth_;
      const Step step = is_cached ? unusual_step(*module, frame) : thorough_step(module);
      guessed = guessed || step == Step::guessed;
      if (step == Step::failed) return result(StackEnd::broken);
      if (step == Step::outermost || registers_.pc == 0)
        return result(guessed ? StackEnd::guessed : StackEnd::complete);
    }
    return result(StackEnd::too_deep);
  }

  Stack result(StackEnd end) const { return {buffer_.first(std::max<ptrdiff_t>(depth_, 0)), end}; }

  static QuickStep step_for(const Module& module, Frame frame) {
    QuickStep step = step_cache.find(frame);
    if (step.kind != QuickStep::unknown) return step;
    step = compile_quick_step(module, {.pc = frame_address(frame) + module.bias, .was_interrupted = true});
    step_cache.store(frame, step);
    return step;
  }

  /// The hot loop: notes frames and steps out of them for as long as they lie in `module` and have quick
  /// steps. Returns whether it got anywhere.
  bool take_quick_steps(const Module& module) {
    const auto value_of = [this](unsigned number) {
      return registers_.has(number) ? registers_.values[number] : 0;
    };
    QuickFrame at{value_of(kStackPointer), value_of(kFramePointer), value_of(kReturnAddress), registers_.pc};
    const Module code = module;
    const std::span<Frame> buffer = buffer_;
    ptrdiff_t depth = depth_;
    RecentSteps::Cursor recent = recent_;
    for (uintptr_t instruction = registers_.instruction();
         depth < std::ssize(buffer) && code.contains(instruction); instruction = at.pc - 1, ++depth) {
      const Frame frame = code.frame_at(instruction);
      const RecentSteps::Entry* same = recent.find(at.stack_pointer, frame);
      const QuickStep step = same != nullptr ? same->step : step_for(module, frame);
      recent.note({at.stack_pointer, frame, step});
      if (!at.step_out(step, memory_)) break;
      if (depth >= 0) buffer[depth] = frame;
    }
    recent_ = recent;
    if (std::exchange(depth_, depth) == depth) return false;

    registers_.known = 0;
    registers_.set(kStackPointer, at.stack_pointer);
    if (at.frame_pointer != 0) registers_.set(kFramePointer, at.frame_pointer);
    registers_.pc = at.pc;
    registers_.was_interrupted = false;
    return true;
  }

  Step unusual_step(const Module& module, Frame frame) {
    if (step_cache.find(frame).kind == QuickStep::outermost) return Step::outermost;
    const Step step = full_step(&module, registers_, memory_);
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
