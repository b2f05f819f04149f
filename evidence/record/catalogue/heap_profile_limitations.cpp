#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic heap_profile_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "heap_hooks_bypassed",
       .meaning =
           "the program is static, sanitised, set-ID or linked with `Assay::probe`, or has its own `malloc`",
       .advice = "profile a dynamic build, with the allocator as a shared library",
       .text =
           "The allocation hooks were bypassed: {attachment=static_program:the program is linked "
           "statically|linked:the program has the CPU probe linked in|sanitised_program:a sanitiser has "
           "taken over the allocator|setuid_program:the program gains privileges, so it ignores preloaded "
           "libraries|foreign_program:the program is built for another machine or C library than the "
           "probe|*:{unseen?{unseen|of repetition} never loaded the probe|{malloc_owner?{malloc_owner} has a "
           "malloc of its own|the program has an allocator built in ({allocator})}}}. Heap figures leave out "
           "what they did not see, and no heap budget or gate is judged.",
       .remedy = "{attachment=static_program:Profile a dynamically linked build.|linked:Profile a "
                 "dynamically linked build without Assay::probe.|sanitised_program:Profile a build without "
                 "it.|setuid_program:Profile a copy without the set-ID bits and file "
                 "capabilities.|foreign_program:Build Assay with the program's toolchain.|*:{unseen?Check "
                 "that the temporary folder is writable and has room.|Link the allocator as a shared "
                 "library, or profile a build without it.}}"},
      {.code = "heap_direct_allocation",
       .meaning =
           "the program or a library can call an allocator's own functions, such as `mi_malloc` or `mallocx`",
       .advice = "allocate with `malloc` or `new`, or gate `peak_rss`",
       .text = "{file} {imported?calls|contains} {function}, which allocates past the hooks. Heap figures "
               "leave out such "
               "blocks, and no heap budget or gate is judged.",
       .remedy =
           "Profile a build that allocates with malloc or new, with the allocator as a shared library in "
           "their place; or gate peak_rss."},
      {.code = "heap_own_allocator",
       .meaning = "`operator new` is replaced, or an allocator is built in beside `malloc`",
       .advice = "profile without it, unless it calls `malloc` for each block",
       .text = "{new_owner?{new_owner} has its own operator new|The program has an allocator built in "
               "({allocator})}. Its blocks are counted only as far as it takes them from malloc.",
       .remedy = "If it does not call malloc for each block, profile a build without it."},
      {.code = "heap_nothing_seen",
       .meaning = "no allocation in the whole process",
       .advice = "gate `peak_rss`",
       .text = "The hooks saw no allocation in the whole process. Memory that it takes straight from the "
               "kernel is not in a heap profile.",
       .remedy = "Gate peak_rss, or profile page faults with --event page-faults."},
      {.code = "heap_timed_part_not_seen",
       .meaning = "no timed call ended under the probe",
       .advice = "register and rebuild the target",
       .text = "The probe saw no timed call end, so there are no heap figures per call.",
       .remedy = "Register the target with assay_add_benchmarks or assay_add_callables, and rebuild it."},
      {.code = "heap_region_not_entered",
       .meaning = "a gate names a region that was never entered",
       .advice = "check the name",
       .text = "The region \"{region}\" was never entered, so {metric} is not judged.",
       .remedy = "{entered?The regions that were entered are {entered|join , |cut 200}.|Mark it with "
                 "assay::HeapRegion.}"},
      {.code = "heap_sampled",
       .meaning = "figures are estimates, and the peak tends to read high",
       .advice = "leave out `--heap-sample`",
       .text = "Heap figures are estimates, from one sample per {bytes|bytes} allocated. Sums are unbiased, "
               "but the peak tends to read high, and a stack that allocates less than that may be missing.",
       .remedy = "Leave out --heap-sample for exact figures."},
      {.code = "heap_no_free_stacks",
       .meaning = "frees have no stacks",
       .advice = "use `churn-alloc`",
       .text = "The stacks of frees were not recorded, so the dealloc and churn views hold only totals.",
       .remedy = "Use the churn-alloc view, or leave out --no-free-stacks."},
      {.code = "heap_actual_size_unknown",
       .meaning = "the allocator has no `malloc_usable_size`",
       .advice = "give it one",
       .text = "The allocator does not tell a block's real size, so actual bytes are the requested ones, and "
               "frees of older blocks count no bytes.",
       .remedy = "Give the allocator a malloc_usable_size."},
      {.code = "heap_events_lost",
       .meaning = "the trace (1 GiB), its disk or memory was full",
       .advice = "make room, or sample",
       .text = "There was no room for {events|of event}, so heap figures are incomplete and no heap budget "
               "or gate is judged on the repetitions that lost them.",
       .remedy =
           "Make room in the temporary folder, lift limits on file size and memory, or use --heap-sample."},
      {.code = "heap_regions_lost",
       .meaning = "more than 1000 region names",
       .advice = "use fewer",
       .text = "There was no room for a region on {entries|of occasion}; what happened in it counts towards "
               "the region around it.",
       .remedy = "Use at most 1000 different region names."},
      {.code = "heap_frees_unseen",
       .meaning = "blocks were freed past the hooks, as by `sdallocx`",
       .advice = "use `free` or `delete`",
       .text = "At least {blocks|of block} went back to the allocator past the hooks, so the peak and added "
               "views read high.",
       .remedy = "Free with free or delete, not with the allocator's own functions such as sdallocx."},
      {.code = "heap_stacks_truncated",
       .meaning = "stacks lack callers",
       .advice = "keep unwind tables, and stacks under 1000 frames",
       .text = "The stacks of {percent|.0f}% of the blocks may lack callers. Totals are not affected, but "
               "their churn may find no common function.",
       .remedy = "Keep unwind tables in all code, and stacks under 1000 frames."},
      {.code = "heap_no_source_lines",
       .meaning = "no debug information",
       .advice = "build with `-g`",
       .text =
           "The stacks of {percent|.0f}% of the blocks have no source lines, and so no inlined functions.",
       .remedy = "Build with -g, which leaves the machine code as it is, and do not strip."},
  };
  return {"Heap profiles", "heap.md", kRows};
}

}  // namespace assay
