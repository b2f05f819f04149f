#include "evidence/sections/heap/heap_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/sections/heap/heap_scope.hpp"

namespace assay {
namespace {

using HeapFinding = std::optional<Limitation>;

constexpr double kNotableShareOfBlocks = 0.05;

Limitation hooks_bypassed_because(std::string_view cause, std::string remedy) {
  return {"heap_hooks_bypassed",
          fmt::format("The allocation hooks were bypassed: {}. Heap figures leave out what they did not see, "
                      "and no heap budget or gate is judged.",
                      cause),
          std::move(remedy)};
}

HeapFinding hooks_bypassed(const HeapProfile& profile) {
  if (!are_hooks_bypassed(profile)) return {};
  const HeapHooks& hooks = profile.hooks;
  switch (hooks.attachment) {
    case Attachment::static_program:
      return hooks_bypassed_because("the program is linked statically",
                                    "Profile a dynamically linked build.");
    case Attachment::linked:
      return hooks_bypassed_because("the program has the CPU probe linked in",
                                    "Profile a dynamically linked build without Assay::probe.");
    case Attachment::sanitised_program:
      return hooks_bypassed_because("a sanitiser has taken over the allocator",
                                    "Profile a build without it.");
    case Attachment::setuid_program:
      return hooks_bypassed_because("the program gains privileges, so it ignores preloaded libraries",
                                    "Profile a copy without the set-ID bits and file capabilities.");
    case Attachment::foreign_program:
      return hooks_bypassed_because("the program is built for another machine or C library than the probe",
                                    "Build Assay with the program's toolchain.");
    case Attachment::preloaded:
      break;
  }
  if (profile.gaps.unseen_repetitions > 0) {
    return hooks_bypassed_because(
        fmt::format("{} never loaded the probe", counted(profile.gaps.unseen_repetitions, "repetition")),
        "Check that the temporary folder is writable and has room.");
  }
  return hooks_bypassed_because(
      hooks.malloc_owner
          ? fmt::format("{} has a malloc of its own", *hooks.malloc_owner)
          : fmt::format("the program has an allocator built in ({})", *hooks.built_in_allocator),
      "Link the allocator as a shared library, or profile a build without it.");
}

HeapFinding own_allocator(const HeapProfile& profile) {
  const HeapHooks& hooks = profile.hooks;
  if (are_hooks_bypassed(profile) || (!hooks.operator_new_owner && !hooks.built_in_allocator)) return {};
  const std::string fact =
      hooks.operator_new_owner
          ? fmt::format("{} has its own operator new", *hooks.operator_new_owner)
          : fmt::format("The program has an allocator built in ({})", *hooks.built_in_allocator);
  return Limitation{"heap_own_allocator",
                    fact + ". Its blocks are counted only as far as it takes them from malloc.",
                    "If it does not call malloc for each block, profile a build without it."};
}

HeapFinding no_allocation_seen(const HeapProfile& profile) {
  if (!has_heap_figures(profile) || profile.timed_calls || profile.request.sample_bytes ||
      !profile.process.allocations.empty()) {
    return {};
  }
  return Limitation{
      "heap_nothing_seen",
      "The hooks saw no allocation in the whole process. Memory that it takes straight from the "
      "kernel is not in a heap profile.",
      "Gate peak_rss, or profile page faults with --event page-faults."};
}

HeapFinding timed_calls_not_seen(const HeapProfile& profile) {
  if (profile.timed_calls != 0 || are_hooks_bypassed(profile)) return {};
  return Limitation{"heap_timed_part_not_seen",
                    "The probe saw no timed call end, so there are no heap figures per call.",
                    "Register the target with assay_add_benchmarks or assay_add_callables, and rebuild it."};
}

HeapFinding sampled_blocks(const HeapProfile& profile) {
  if (!profile.request.sample_bytes) return {};
  return Limitation{
      "heap_sampled",
      fmt::format(
          "Heap figures are estimates, from one sample per {} allocated. Sums are unbiased, but the peak "
          "tends to read high, and a stack that allocates less than that may be missing.",
          format_bytes(static_cast<double>(*profile.request.sample_bytes))),
      "Leave out --heap-sample for exact figures."};
}

HeapFinding free_stacks_off(const HeapProfile& profile) {
  if (profile.request.free_stacks) return {};
  return Limitation{"heap_no_free_stacks",
                    "The stacks of frees were not recorded, so the dealloc and churn views hold only totals.",
                    "Use the churn-alloc view, or leave out --no-free-stacks."};
}

HeapFinding no_actual_bytes(const HeapProfile& profile) {
  if (profile.hooks.knows_actual_bytes) return {};
  return Limitation{
      "heap_actual_size_unknown",
      "The allocator does not tell a block's real size, so actual bytes are the requested ones, "
      "and frees of older blocks count no bytes.",
      "Give the allocator a malloc_usable_size."};
}

HeapFinding events_lost(const HeapProfile& profile) {
  if (profile.gaps.lost_events <= 0) return {};
  return Limitation{
      "heap_events_lost",
      fmt::format("There was no room for {}, so heap figures are incomplete and no heap budget or "
                  "gate is judged on the repetitions that lost them.",
                  counted(profile.gaps.lost_events, "event")),
      "Make room in the temporary folder, lift limits on file size and memory, or use "
      "--heap-sample."};
}

HeapFinding regions_lost(const HeapProfile& profile) {
  if (profile.gaps.lost_region_entries <= 0) return {};
  return Limitation{
      "heap_regions_lost",
      fmt::format("There was no room for a region on {}; what happened in it counts towards the "
                  "region around it.",
                  counted(profile.gaps.lost_region_entries, "occasion")),
      "Use at most 1000 different region names."};
}

HeapFinding frees_unseen(const HeapProfile& profile) {
  if (profile.gaps.unseen_frees <= 0) return {};
  return Limitation{
      "heap_frees_unseen",
      fmt::format("At least {} went back to the allocator past the hooks, so the peak and added "
                  "views read high.",
                  counted(profile.gaps.unseen_frees, "block")),
      "Free with free or delete, not with the allocator's own functions such as sdallocx."};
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

HeapFinding stacks_truncated(const HeapProfile& profile) {
  const double share = share_of_blocks(profile, [&](const ProfileStack& stack) {
    return !stack.complete && !begins_in_loader(profile, stack);
  });
  if (share < kNotableShareOfBlocks) return {};
  return Limitation{
      "heap_stacks_truncated",
      fmt::format("The stacks of {:.0f}% of the blocks may lack callers. Totals are not affected, "
                  "but their churn may find no common function.",
                  share * 100),
      "Keep unwind tables in all code, and stacks under 1000 frames."};
}

HeapFinding names_missing(const HeapProfile& profile) {
  const double share = share_of_blocks(profile, [&](const ProfileStack& stack) {
    return !begins_in_loader(profile, stack) &&
           std::none_of(stack.frames.begin(), stack.frames.end(), [&](int index) {
             const ProfileFrame& frame = profile.frames[index];
             return frame.line && frame.module && !contains(profile.modules[*frame.module].path, "/libc");
           });
  });
  if (share < kNotableShareOfBlocks) return {};
  return Limitation{"heap_no_source_lines",
                    fmt::format("The stacks of {:.0f}% of the blocks have no source lines, and so no inlined "
                                "functions.",
                                share * 100),
                    "Build with -g, which leaves the machine code as it is, and do not strip."};
}

}  // namespace

Limitations heap_limitations(const HeapProfile& profile) {
  Limitations limitations;
  for (const auto rule : {hooks_bypassed, own_allocator, no_allocation_seen, timed_calls_not_seen,
                          sampled_blocks, free_stacks_off, no_actual_bytes, events_lost, regions_lost,
                          frees_unseen, stacks_truncated, names_missing}) {
    if (HeapFinding finding = rule(profile)) limitations.push_back(std::move(*finding));
  }
  return limitations;
}

}  // namespace assay
