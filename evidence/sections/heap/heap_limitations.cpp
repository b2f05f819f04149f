#include "evidence/sections/heap/heap_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/sections/cpu/unread_debug_info.hpp"
#include "evidence/sections/heap/heap_scope.hpp"

namespace assay {
namespace {

using HeapFinding = std::optional<Limitation>;

HeapFinding hooks_bypassed(const HeapProfile& profile) {
  if (!are_hooks_displaced(profile)) return {};
  const HeapHooks& hooks = profile.hooks;
  Figures figures{{"attachment", hooks.attachment},
                  {"malloc_owner", hooks.malloc_owner},
                  {"allocator", hooks.built_in_allocator}};
  if (profile.gaps.unseen_repetitions > 0) figures.add({"unseen", profile.gaps.unseen_repetitions});
  return Limitation("heap_hooks_bypassed", figures);
}

HeapFinding direct_allocation(const HeapProfile& profile) {
  const auto& direct = profile.hooks.direct;
  if (!direct || are_hooks_displaced(profile)) return {};
  return Limitation(
      "heap_direct_allocation",
      {{"file", direct->file}, {"function", direct->function}, {"imported", direct->is_imported}});
}

HeapFinding own_allocator(const HeapProfile& profile) {
  const HeapHooks& hooks = profile.hooks;
  if (are_hooks_bypassed(profile) || (!hooks.operator_new_owner && !hooks.built_in_allocator)) return {};
  return Limitation("heap_own_allocator",
                    {{"new_owner", hooks.operator_new_owner}, {"allocator", hooks.built_in_allocator}});
}

HeapFinding no_allocation_seen(const HeapProfile& profile) {
  if (!has_heap_figures(profile) || profile.timed_calls || profile.request.sample_bytes ||
      !profile.process.allocations.empty()) {
    return {};
  }
  return Limitation("heap_nothing_seen");
}

HeapFinding timed_calls_not_seen(const HeapProfile& profile) {
  if (profile.timed_calls != 0 || are_hooks_bypassed(profile)) return {};
  return Limitation("heap_timed_part_not_seen");
}

HeapFinding sampled_blocks(const HeapProfile& profile) {
  if (!profile.request.sample_bytes) return {};
  return Limitation("heap_sampled", {{"bytes", profile.request.sample_bytes}});
}

HeapFinding free_stacks_off(const HeapProfile& profile) {
  if (profile.request.free_stacks) return {};
  return Limitation("heap_no_free_stacks");
}

HeapFinding no_actual_bytes(const HeapProfile& profile) {
  if (profile.hooks.knows_actual_bytes) return {};
  return Limitation("heap_actual_size_unknown");
}

HeapFinding events_lost(const HeapProfile& profile) {
  if (profile.gaps.lost_events <= 0) return {};
  return Limitation("heap_events_lost", {{"events", profile.gaps.lost_events}});
}

HeapFinding regions_lost(const HeapProfile& profile) {
  if (profile.gaps.lost_region_entries <= 0) return {};
  return Limitation("heap_regions_lost", {{"entries", profile.gaps.lost_region_entries}});
}

HeapFinding frees_unseen(const HeapProfile& profile) {
  if (profile.gaps.unseen_frees <= 0) return {};
  return Limitation("heap_frees_unseen", {{"blocks", profile.gaps.unseen_frees}});
}

double share_of_blocks(const HeapProfile& profile, auto has_stack) {
  std::int64_t count = 0;
  for (const HeapAllocations& row : profile.process.allocations)
    count += has_stack(profile.stacks[row.stack]) ? row.allocated.count : 0;
  const std::int64_t total = heap_total(profile.process, HeapViewKind::alloc).count;
  return static_cast<double>(count) / static_cast<double>(std::max<std::int64_t>(total, 1));
}

// The loader's entry point has no unwind table, so what libraries allocate while they start is never marked
// complete, though nothing is missing.
bool begins_in_loader(const HeapProfile& profile, const ProfileStack& stack) {
  const std::optional<int> module = profile.frames[stack.frames.back()].module;
  return module && contains(profile.modules[*module].path, "/ld-");
}

HeapFinding stacks_truncated(const HeapProfile& profile, const LimitationThresholds& notable) {
  const double share = share_of_blocks(profile, [&](const ProfileStack& stack) {
    return !stack.complete && !begins_in_loader(profile, stack);
  });
  if (share < notable.notable_share) return {};
  return Limitation("heap_stacks_truncated", {{"percent", share * 100}});
}

HeapFinding names_missing(const HeapProfile& profile, const LimitationThresholds& notable) {
  const double share = share_of_blocks(profile, [&](const ProfileStack& stack) {
    return !begins_in_loader(profile, stack) &&
           std::none_of(stack.frames.begin(), stack.frames.end(), [&](int index) {
             const ProfileFrame& frame = profile.frames[index];
             return (frame.line || frame.debug_gap) && frame.module &&
                    !contains(profile.modules[*frame.module].path, "/libc");
           });
  });
  if (share < notable.notable_share) return {};
  return Limitation("heap_no_source_lines", {{"percent", share * 100}});
}

HeapFinding lines_unread(const HeapProfile& profile, const LimitationThresholds& notable) {
  std::vector<std::int64_t> blocks(profile.stacks.size());
  for (const HeapAllocations& row : profile.process.allocations) blocks[row.stack] += row.allocated.count;
  return unread_debug_info(profile, blocks, notable);
}

}  // namespace

Limitations heap_limitations(const HeapProfile& profile, const Edition& edition) {
  Limitations limitations;
  for (const HeapFinding& finding :
       {hooks_bypassed(profile), direct_allocation(profile), own_allocator(profile),
        no_allocation_seen(profile), timed_calls_not_seen(profile), sampled_blocks(profile),
        free_stacks_off(profile), no_actual_bytes(profile), events_lost(profile), regions_lost(profile),
        frees_unseen(profile), stacks_truncated(profile, edition.notable),
        names_missing(profile, edition.notable), lines_unread(profile, edition.notable)}) {
    if (finding) limitations.push_back(*finding);
  }
  return limitations;
}

}  // namespace assay
