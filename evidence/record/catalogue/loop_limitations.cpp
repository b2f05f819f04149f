#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic loop_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "restarted_loops",
       .traits = {.is_failed_check = true},
       .meaning = "brief loops were timed, and unbroken ones have not backed them; there is then no verdict",
       .advice = "more time",
       .text = "The figures come from brief loops, which only make the workload's first calls. "
               "{unbroken_ratio?They read {restarted_ratio|change}, and {checks|of pair} of unbroken loops "
               "{unbroken_ratio|change}, which is not close enough for a verdict.|Unbroken loops have not "
               "shown that later calls take as long.}",
       .remedy = "Allow more time."},
      {.code = "calls_differ",
       .traits = {.is_routine = true},
       .meaning = "unbroken loops did not agree with brief ones, so only unbroken loops were measured, which "
                  "takes longer",
       .advice = "nothing; a shorter `--benchmark_min_time` or `--calls` decides sooner",
       .text = "Brief loops did not stand for this workload (a call took {restarted_ns|ns} in them and "
               "{unbroken_ns|ns} in an unbroken one), so all figures come from unbroken loops and depend on "
               "their length.",
       .remedy = "None is needed. A shorter loop, set with --benchmark_min_time or --calls, decides sooner."},
      {.code = "library_time_differs",
       .traits = {.bears_on = Bearing::absolute_times},
       .meaning = "the time per call is over 15% from what Google Benchmark reported for its own run",
       .advice = "measure on an idle machine; avoid `PauseTiming` around short work",
       .text = "Google Benchmark's own run reported {library_ns|ns} a call, against {median_ns|ns} here. It "
               "counts the cost of pausing its timer, which Assay does not, and the machine's speed may have "
               "changed in between.",
       .remedy = "Measure on an idle machine, and pause the timer around many calls rather than each."},
      {.code = "slow_first_call",
       .traits = {.bears_on = Bearing::absolute_times},
       .meaning =
           "a callable's first call takes over 1 ms and ten times as long as the others; it is in no figure",
       .advice = "`calls(1)` times it by itself",
       .text = "The first call takes {first_ns|ns}{baseline_ns? ({baseline_ns|ns} in the baseline)}, and "
               "later ones {call_ns|ns}. It is left out of every figure.",
       .remedy = "To gate it, add a workload with calls(1)."},
      {.code = "first_call_slower",
       .traits = {.forbids_pass = true},
       .meaning =
           "a callable's first call has grown by more than the tolerance allows for half a second of calls; "
           "there is then no pass",
       .advice = "move work that is meant to happen once into the set-up",
       .text =
           "The first call takes {first_ns|ns}, against {baseline_ns|ns} in the baseline. With it, half a "
           "second of calls changes by {ratio|change}.",
       .remedy =
           "If that work is meant to happen once, move it into the set-up. With calls(n), the first of n "
           "calls is timed too."},
      {.code = "budget_needs_single_calls",
       .meaning = "a `max` or percentile budget is about single calls, and only batches were timed",
       .advice = "a callable of 2 µs or more, or a budget on `mean` or `median`",
       .text = "Calls were timed in batches, whose means cannot decide {budgets|join , }.",
       .remedy = "Register the code with assay_add_callables, which times each call of 2 µs or more, or put "
                 "the budget on mean or median."},
      {.code = "manual_time",
       .traits = {.is_routine = true},
       .meaning = "the benchmark sets its own time, which stands for wall time",
       .advice = "`--metric cpu_time` for a time that a clock took",
       .text =
           "The benchmark reports its own time with SetIterationTime, and that stands for wall time here.",
       .remedy = "For a time that a clock took, compare cpu_time."},
      {.code = "catch2_without_hooks",
       .meaning = "a Catch2 program is static or has no run-time type information, so the library timed it",
       .advice = "build the benchmarks without `-static` and `-fno-rtti`",
       .text = "Assay could not take over this benchmark's loops, so each process has Catch2's calibration "
               "and the other benchmarks of its section. A profile covers all of that. CPU time was not "
               "measured, and repeats the wall time.",
       .remedy = "Build the benchmarks without -static and without -fno-rtti."},
      {.code = "fixed_addresses",
       .traits = {.is_routine = true},
       .meaning = "Google Benchmark 1.9.3 and later turn address randomisation off, so all processes share "
                  "one layout",
       .advice = "a `main` that does not call `MaybeReenterWithoutASLR`",
       .text = "The library turned address randomisation off, so every process had the same addresses, lucky "
               "or not.",
       .remedy = "Write a main() that does not call benchmark::MaybeReenterWithoutASLR."},
  };
  return {"Benchmarks and callables", "loops.md", kRows};
}

}  // namespace assay
