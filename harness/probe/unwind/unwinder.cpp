#include "harness/probe/unwind/unwinder.hpp"

#include "harness/probe/core/modules.hpp"
#include "harness/probe/unwind/steps.hpp"

namespace assay::probe {
namespace {

constinit StepCache step_cache;

class StackWalk {
 public:
  StackWalk(const machine::Registers& start, StackMemory memory, std::span<Frame> buffer, size_t skipped)
      : start_(start), memory_(memory), buffer_(buffer), skipped_(skipped) {}

  Stack run() {
    const Stack quick = walk(true);
    // Quick steps drop the other registers, and now and then a frame further out is based on one of them.
    return lacked_register_ ? walk(false) : quick;
  }

 private:
  Stack walk(bool use_cache) {
    registers_ = start_;
    const Module* module = nullptr;
    bool guessed = false;
    size_t depth = 0;
    for (size_t visited = 0; depth < buffer_.size(); ++visited) {
      const uintptr_t instruction = registers_.instruction();
      if (module == nullptr || !module->contains(instruction)) module = find_module(instruction);
      const Frame frame = module != nullptr ? module->frame_at(instruction) : make_frame(0, instruction);
      if (visited >= skipped_) buffer_[depth++] = frame;

      const Step step = module != nullptr && use_cache ? cached_step(*module, frame) : thorough_step(module);
      guessed = guessed || step == Step::guessed;
      if (step == Step::failed) return {buffer_.first(depth), StackEnd::broken};
      if (step == Step::outermost || registers_.pc == 0) {
        return {buffer_.first(depth), guessed ? StackEnd::guessed : StackEnd::complete};
      }
    }
    return {buffer_, StackEnd::too_deep};
  }

  Step cached_step(const Module& module, Frame frame) {
    QuickStep step = step_cache.find(frame);
    if (step.kind == QuickStep::unknown) {
      step = compile_quick_step(module, registers_);
      step_cache.store(frame, step);
    }
    if (step.kind == QuickStep::outermost) return Step::outermost;
    if (step.kind != QuickStep::needs_full_rules && take_quick_step(step)) return Step::moved;
    const Step result = full_step(&module, registers_, memory_);
    lacked_register_ = result == Step::failed;
    return result;
  }

  Step thorough_step(const Module* module) {
    const Step step = full_step(module, registers_, memory_);
    if (step != Step::failed || module == nullptr) return step;
    if (!search_for_frame_pointer(*module, registers_, memory_)) return step;
    return full_step(module, registers_, memory_) == Step::moved ? Step::guessed : Step::failed;
  }

  bool take_quick_step(QuickStep step) {
    using machine::kFramePointer;
    using machine::kReturnAddress;
    using machine::kStackPointer;
    const unsigned base = step.kind == QuickStep::from_stack_pointer ? kStackPointer : kFramePointer;
    if (!registers_.has(base)) return false;
    const uintptr_t cfa = registers_.values[base] + step.cfa_offset;
    const uintptr_t slot = cfa + step.return_address_slot * intptr_t{sizeof(uintptr_t)};

    std::optional<uintptr_t> return_address;
    if (step.return_address_slot != 0) {
      return_address = memory_.read(slot);
    } else if (registers_.has(kReturnAddress)) {
      return_address = registers_.values[kReturnAddress];
    }
    if (!return_address) return false;

    registers_.known &= 1U << kFramePointer;
    if (step.frame_pointer_distance != 0) {
      registers_.forget(kFramePointer);
      const auto saved = memory_.read(slot + step.frame_pointer_distance * intptr_t{sizeof(uintptr_t)});
      if (saved) registers_.set(kFramePointer, *saved);
    }
    registers_.set(kStackPointer, cfa);
    registers_.pc = machine::plain_code_address(*return_address);
    registers_.was_interrupted = false;
    return true;
  }

  const machine::Registers& start_;
  machine::Registers registers_;
  StackMemory memory_;
  std::span<Frame> buffer_;
  size_t skipped_;
  bool lacked_register_ = false;
};

StackMemory live_memory(const machine::Registers& registers) {
  return StackMemory::of_this_thread(registers.values[machine::kStackPointer]);
}

}  // namespace

Stack unwind_context(const ucontext_t& context, std::span<Frame> buffer) {
  machine::Registers registers{};
  machine::load_context(context, registers);
  return StackWalk(registers, live_memory(registers), buffer, 0).run();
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
