// The totals of a heap profile's scopes, which need no names.
#pragma once

#include "evidence/observation/heap_metric.hpp"
#include "evidence/observation/heap_profile.hpp"

namespace assay {

// What the figures of a scope are given per.
enum class HeapPer { repetition, call, entry };
constexpr auto names_of(HeapPer) { return enum_names("repetition", "call", "entry"); }

// Throws Error if an index is out of range, or an amount is negative or too large to add up. Everything else
// in this folder relies on it.
void check_heap_profile(const HeapProfile& profile);

std::int64_t quantity_of(const HeapAmount& amount, HeapQuantity quantity);
bool has_quantity(HeapViewKind view, HeapQuantity quantity);
HeapQuantity sort_quantity(HeapViewKind view);

// Completes "the view holds ...".
std::string_view meaning_of(HeapViewKind view);

// The scope of a region, or of the process if `region` is absent. Null if it was never entered.
const HeapScope* find_heap_scope(const HeapProfile& profile, const std::optional<std::string>& region);

// The number of timed calls varies between processes, so where only they are measured the process is given
// per call and a region per entry. A peak is never divided among calls or entries.
HeapPer heap_per(const HeapProfile& profile, const HeapScope& scope, HeapViewKind view);

// What the scope's sums are divided by to be per that; at least 1.
double heap_divisor(const HeapProfile& profile, const HeapScope& scope, HeapViewKind view);

// Calls `visit` with the amount, allocating stack and freeing stack of each entry of the view that has
// blocks.
void for_each_heap_amount(const HeapScope& scope, HeapViewKind view, auto visit) {
  if (view <= HeapViewKind::added) {
    for (const HeapAllocations& row : scope.allocations) {
      const HeapAmount& amount = view == HeapViewKind::alloc  ? row.allocated
                                 : view == HeapViewKind::peak ? row.peak
                                                              : row.added;
      if (amount.count != 0) visit(amount, std::optional(row.stack), std::optional<int>());
    }
    return;
  }
  for (const HeapFrees& row : scope.frees) {
    const HeapAmount& amount = view == HeapViewKind::dealloc ? row.freed : row.churn;
    if (amount.count != 0) visit(amount, row.allocating_stack, row.stack);
  }
}

HeapAmount heap_total(const HeapScope& scope, HeapViewKind view);

// Whether the program is known to allocate where the hooks cannot see it.
bool are_hooks_bypassed(const HeapProfile& profile);

// The worse kind of that: not even malloc and operator new lead to the hooks.
bool are_hooks_displaced(const HeapProfile& profile);

// False if the profile is empty only because the hooks were bypassed, or the timed calls never seen.
bool has_heap_figures(const HeapProfile& profile);

}  // namespace assay
