#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic cpu_profile_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "probe_not_attached",
       .meaning = "the program takes no preloaded library, or wrote no trace",
       .advice = "[link the probe](profiling.md#programs-that-take-no-preloaded-library)",
       .text = "The program itself was not sampled: {attachment=static_program:it is linked "
               "statically|setuid_program:it is set-user-ID, set-group-ID or has file "
               "capabilities|sanitised_program:its sanitiser refuses to run behind a preloaded "
               "library|foreign_program:it is built for another machine or C library than the probe|*:it "
               "never loaded the probe, or could not write to the temporary folder}.",
       .remedy = "Link the probe into it: target_link_libraries(<target> PRIVATE Assay::probe)."},
      {.code = "timed_part_not_seen",
       .meaning = "only the timed part was wanted, and the probe saw no timed call",
       .advice = "register the target through Assay's CMake functions",
       .text = "The probe saw no timed call end, so it could not tell them from set-up.",
       .remedy = "Register the target with assay_add_benchmarks or assay_add_callables, and rebuild it."},
      {.code = "too_short_to_sample",
       .meaning = "a process gave fewer than 5 samples on average",
       .advice = "more work per process, or a higher `--rate`",
       .text = "A process ran long enough for only {samples|.1f} samples on average. Its start and its end "
               "are under-sampled, however often it is repeated.",
       .remedy = "Give each process more work, or raise --rate. If it mostly waits, use --event wall-time."},
      {.code = "few_samples",
       .meaning = "a profile has fewer than 400 samples, or an imported file fewer than 3",
       .advice = "more `--time` or `--pairs`; for an import, `--benchmark_repetitions=10` or hyperfine's "
                 "`--runs 10`",
       .text = "{imported?A file holds fewer than {needed} samples, too few for an interval.|The profile has "
               "{samples|of sample}, so its shares and their order are rough.}",
       .remedy = "{imported?Use --benchmark_repetitions=10, or hyperfine's --runs 10.|Measure for longer, "
                 "with --time or --pairs.}"},
      {.code = "one_profiled_process",
       .meaning = "variation between processes is unknown",
       .advice = "at least 5 `--pairs`",
       .text =
           "All samples come from one process, so the intervals of shares leave out variation between runs.",
       .remedy = "Profile at least five processes, with --pairs."},
      {.code = "fallback_engine",
       .traits = {.is_routine = true},
       .meaning = "perf events were refused, to the run or to a thread",
       .advice = "see `assay doctor`",
       .text = "CPU timers took the samples, at the kernel's tick rate at most, because "
               "{refusal?{refusal}|{threads|of thread} could not open a perf event}.",
       .remedy = "Run `assay doctor`, which says what to change."},
      {.code = "aliasing_possible",
       .traits = {.is_routine = true},
       .meaning = "the period was not varied, so periodic work may fall in step with it",
       .advice = "the `perf` engine, or a second rate",
       .text = "The sampling period could not be varied at random, so work that repeats in step with it may "
               "be over- or under-counted. The intervals do not cover this.",
       .remedy = "{by_time?Use the perf engine, which varies its period.|Compare with a profile at another "
                 "--rate.}"},
      {.code = "rate_not_reached",
       .meaning = "the achieved rate is under 80% of the requested one",
       .advice = "the `perf` engine, or more `--time`",
       .text = "The sampler achieved {achieved_hz|.0f} Hz of the {requested_hz|.0f} Hz asked for.",
       .remedy = "{engine=timer:Timers fire at the kernel's tick rate at most. Use the perf engine, or "
                 "measure for longer.|*:Measure for longer, and see whether CPU time went unsampled.}"},
      {.code = "lost_samples",
       .meaning = "the trace (256 MiB a process), its disk or a kernel buffer was full",
       .advice = "free space, or a lower `--rate`",
       .text = "{lost|of sample} lost beside the {kept} kept: {for_room} for lack of room in the trace, "
               "{in_kernel} in the kernel. They need not be a fair selection.",
       .remedy = "{trace_was_full?Free space in the temporary folder, or lower --rate.|Set a lower --rate.}"},
      {.code = "truncated_stacks",
       .meaning = "over 0.5% of stacks may lack callers: no unwind tables, fibers, more than 1,024 frames",
       .advice = "`-fasynchronous-unwind-tables`",
       .text = "{percent|.1f}% of the stacks may lack callers, whose inclusive shares are then too low.",
       .remedy = "Build with -fasynchronous-unwind-tables. Generated code, fibers and recursion beyond 1024 "
                 "frames also end a stack."},
      {.code = "unsampled_cpu_time",
       .meaning = "no sample stands for over 5% of the CPU time",
       .advice = "`--engine timer` for kernel time; otherwise longer processes",
       .text = "No sample stands for {percent|.0f}% of the CPU time{kernel_percent? ({kernel_percent|.0f}% "
               "in the kernel)}. Shares are of the rest, and their intervals do not cover it.",
       .remedy = "{may_be_kernel?Use --engine timer, which charges kernel time to the code that asked for "
                 "it.|Give each process more work than its start-up. Link Assay::probe into child programs "
                 "that are static, and let children keep their environment.}"},
      {.code = "missed_threads",
       .meaning = "a thread could not be sampled; at most 4,096 are at once",
       .advice = "higher `ulimit -n` and `-l`",
       .text = "{missed} of {threads|of thread} could not be sampled.",
       .remedy =
           "Raise the limits on open files and locked memory (ulimit -n, -l), or run fewer threads at once."},
      {.code = "sample_skid",
       .meaning = "a hardware counter was sampled",
       .advice = "trust large functions more than single lines",
       .text = "{address_is_exact?Each event's instruction is exact, but its callers were read a little "
               "later and may be those of other code.|Each event is charged to an instruction some way after "
               "its cause, perhaps in another function.} The intervals do not cover this.",
       .remedy = "Trust large functions and their callers more than single lines."},
      {.code = "missing_symbols",
       .meaning = "over 5% of samples are in code without names",
       .advice = "do not strip it, or install its debug symbols",
       .text = "{percent|.0f}% of the samples are in code without names, most of them in {module}.",
       .remedy = "Build it with -g and do not strip it, or install its debug symbols."},
      {.code = "missing_debug_info",
       .meaning = "over 5% of samples are in code without lines",
       .advice = "`-g`",
       .text = "{percent|.0f}% of the samples are in code without debug information, most of them in "
               "{module}: they have no source line, and inlined functions count as their callers.",
       .remedy = "Build it with -g, which changes no machine code, or install its debug symbols."},
      {.code = "unread_debug_info",
       .meaning = "over 5% of a CPU or heap profile is in code whose `.dwo` is missing, or whose `.dwp` or "
                  "compression this libdw cannot read",
       .advice = "keep the `.dwo` files; compress with zlib; or a newer elfutils",
       .text =
           "{percent|.0f}% of the profile is in code whose debug information could not be read, most of it "
           "in {module|file}, so inlined functions count as their callers{cause=compression: and lines may "
           "be "
           "missing. Its sections are compressed in a way that this libelf cannot undo, such as "
           "zstd|dwp_file:. Its .dwp file is of another build, or this libdw is too old for it|dwo_file:. A "
           ".dwo file is missing, or of another build}.",
       .remedy =
           "{cause=compression:Compress with zlib (-gz=zlib, --compress-debug-sections=zlib) or not at "
           "all, or use elfutils 0.189 or later.|dwp_file:Keep the .dwo files where the compiler wrote "
           "them, or use elfutils 0.191 or later with the .dwp of this build.|dwo_file:Keep the .dwo files "
           "where the compiler wrote them, or build without -gsplit-dwarf.}"},
  };
  return {"CPU profiles", "profiling.md", kRows, Bearing::cpu_profile};
}

}  // namespace assay
