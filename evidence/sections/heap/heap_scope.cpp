#include "evidence/sections/heap/heap_scope.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

class HeapChecker {
 public:
  explicit HeapChecker(const HeapProfile& profile) : profile_(profile) {}

  void check_stacks() const {
    for (const ProfileFrame& frame : profile_.frames) check_index(frame.module, profile_.modules, "module");
    for (const ProfileStack& stack : profile_.stacks) {
      if (stack.frames.empty()) throw Error("the heap profile has a stack without frames");
      for (const int frame : stack.frames) check_index(frame, profile_.frames, "frame");
    }
  }

  void check_scope(const HeapScope& scope) {
    check_number(scope.entries);
    for (const HeapAllocations& row : scope.allocations) {
      check_index(row.stack, profile_.stacks, "stack");
      for (const HeapAmount& amount : {row.allocated, row.peak, row.added}) check_amount(amount);
    }
    for (const HeapFrees& row : scope.frees) {
      check_index(row.stack, profile_.stacks, "stack");
      check_index(row.allocating_stack, profile_.stacks, "stack");
      for (const HeapAmount& amount : {row.freed, row.churn}) check_amount(amount);
    }
  }

  // If the sum of all numbers fits, so does that of any of them.
  void check_number(std::int64_t number) {
    if (number < 0) throw Error("the heap profile holds the negative amount {}", number);
    if (__builtin_add_overflow(sum_, number, &sum_)) throw Error("the heap profile's amounts are too large");
  }

 private:
  static void check_index(std::optional<int> index, const auto& list, std::string_view noun) {
    if (index && (*index < 0 || *index >= std::ssize(list)))
      throw Error("the heap profile refers to {} {}, and has {}", noun, *index, list.size());
  }

  void check_amount(const HeapAmount& amount) {
    for (const HeapQuantity quantity : kHeapQuantities) check_number(quantity_of(amount, quantity));
  }

  const HeapProfile& profile_;
  std::int64_t sum_ = 0;
};

}  // namespace

void check_heap_profile(const HeapProfile& profile) {
  HeapChecker checker(profile);
  checker.check_stacks();
  checker.check_number(profile.repetitions);
  checker.check_number(profile.timed_calls.value_or(0));
  if (profile.process.region) throw Error("the heap profile gives the process a region's name");
  checker.check_scope(profile.process);
  for (const HeapScope& scope : profile.regions) {
    if (!scope.region) throw Error("the heap profile has a region without a name");
    checker.check_scope(scope);
  }
}

std::int64_t quantity_of(const HeapAmount& amount, HeapQuantity quantity) {
  if (quantity == HeapQuantity::count) return amount.count;
  return quantity == HeapQuantity::requested ? amount.requested_bytes : amount.actual_bytes;
}

bool has_quantity(HeapViewKind view, HeapQuantity quantity) {
  return view != HeapViewKind::dealloc || quantity != HeapQuantity::requested;
}

HeapQuantity sort_quantity(HeapViewKind view) {
  return view >= HeapViewKind::churn ? HeapQuantity::count : HeapQuantity::actual;
}

std::string_view meaning_of(HeapViewKind view) {
  constexpr std::array<std::string_view, kHeapViewKinds.size()> kMeanings{
      "all allocations",
      "blocks live at the peak",
      "blocks still live at the end",
      "all frees, by the freeing stack",
      "blocks allocated and freed, by the deepest function common to both stacks",
      "blocks allocated and freed, by the allocating stack"};
  return kMeanings[static_cast<std::size_t>(view)];
}

const HeapScope* find_heap_scope(const HeapProfile& profile, const std::optional<std::string>& region) {
  if (!region) return &profile.process;
  const auto found = std::find_if(profile.regions.begin(), profile.regions.end(),
                                  [&](const HeapScope& scope) { return scope.region == region; });
  return found == profile.regions.end() ? nullptr : &*found;
}

HeapPer heap_per(const HeapProfile& profile, const HeapScope& scope, HeapViewKind view) {
  if (!profile.timed_calls || view == HeapViewKind::peak) return HeapPer::repetition;
  return scope.region ? HeapPer::entry : HeapPer::call;
}

double heap_divisor(const HeapProfile& profile, const HeapScope& scope, HeapViewKind view) {
  const HeapPer per = heap_per(profile, scope, view);
  std::int64_t divisor = profile.repetitions - std::max<std::int64_t>(profile.gaps.unseen_repetitions, 0);
  if (per == HeapPer::call) divisor = *profile.timed_calls;
  if (per == HeapPer::entry) divisor = scope.entries;
  return static_cast<double>(std::max<std::int64_t>(divisor, 1));
}

HeapAmount heap_total(const HeapScope& scope, HeapViewKind view) {
  HeapAmount total;
  for_each_heap_amount(scope, view, [&](const HeapAmount& amount, auto... /*stacks*/) { total += amount; });
  return total;
}

bool are_hooks_bypassed(const HeapProfile& profile) {
  return are_hooks_displaced(profile) || profile.hooks.direct;
}

bool are_hooks_displaced(const HeapProfile& profile) {
  const HeapHooks& hooks = profile.hooks;
  return hooks.attachment != Attachment::preloaded || profile.gaps.unseen_repetitions > 0 ||
         hooks.malloc_owner || hooks.built_in_allocator == "malloc" ||
         (hooks.built_in_allocator && hooks.operator_new_owner);
}

bool has_heap_figures(const HeapProfile& profile) {
  if (profile.repetitions == 0 || profile.timed_calls == 0) return false;
  return !are_hooks_bypassed(profile) || !profile.process.allocations.empty();
}

}  // namespace assay
