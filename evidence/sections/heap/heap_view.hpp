#pragma once

#include "evidence/sections/heap/heap_scope.hpp"

namespace assay {

// What tells stacks apart. Those that are alike in it are merged.
enum class HeapDetail { lines, functions };

// Stand in for the stack of blocks that have none in a view.
inline constexpr std::string_view kUnrecordedFreeFrame = "[free stack not recorded]";
inline constexpr std::string_view kNoCommonFunctionFrame = "[no common function]";

// One view of one scope: distinct stacks, the largest first. They begin at the caller of malloc or operator
// new.
struct HeapView : CallStacks {
  HeapViewKind kind = HeapViewKind::alloc;
  std::vector<HeapAmount> amounts;  // of each stack, summed over the repetitions
  HeapAmount total;
  HeapPer per = HeapPer::repetition;
  double divisor = 1;

  // As it is shown: per repetition, call or entry.
  double value(const HeapAmount& amount, HeapQuantity quantity) const {
    return static_cast<double>(quantity_of(amount, quantity)) / divisor;
  }
};

HeapView make_heap_view(const HeapProfile& profile, const HeapScope& scope, HeapViewKind kind,
                        HeapDetail detail);

// How many outer frames can be printed once for all stacks. The deepest shared function is not among them.
std::size_t context_depth(const HeapView& view);

// Who is responsible: the innermost frame that is not the system's, or else the innermost.
const ProfileFrame& responsible_frame(const CallStacks& profile, const ProfileStack& stack);

}  // namespace assay
