#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic causal_profile_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "causal_few_visits",
       .meaning = "some point of a curve has fewer than 5 experiments",
       .advice =
           "mark progress 100 times a second or more; more `--time`; fewer targets, with `--causal-target`",
       .text = "{visits|of visit} of \"{progress}\" allowed {experiments|of experiment}, too few for the "
               "curves of {thin_targets} of {targets|of target}.",
       .remedy = "Mark progress where it is passed a hundred times a second or more, allow more --time, or "
                 "name fewer targets with --causal-target."},
      {.code = "causal_few_processes",
       .meaning = "under 5 processes ran experiments, so the intervals come from runs of experiments and "
                  "leave out how processes differ",
       .advice = "more `--time`, or a shorter workload",
       .text = "Experiments ran in {processes|of process}, so the intervals leave out how processes differ.",
       .remedy = "Allow more --time, or shorten the workload."},
      {.code = "causal_noisy",
       .meaning = "an interval of the best target is over 20 points wide",
       .advice = "more `--time`, a quieter machine, or fewer targets",
       .text = "An interval of the best target is {points|.0f} points wide.",
       .remedy = "Allow more --time, use a quieter machine, or name fewer targets with --causal-target."},
      {.code = "causal_not_settled",
       .meaning = "in over a fifth of the experiments, queues were still filling or draining after 250 ms or "
                  "a fifth of the process, so a gain may not last",
       .advice = "profile with shorter queues",
       .text = "In {unsettled|.0f} of {experiments|of experiment}, queues between threads were still filling "
               "or draining, so a gain may not last.",
       .remedy = "Profile with shorter queues."},
      {.code = "causal_more_threads_than_cores",
       .meaning = "over 1.1 threads per core were runnable on average, so the curves may be far off",
       .advice = "run no more busy threads than there are cores",
       .text = "On average {runnable|.1f} threads were runnable on {cores|of core}. Pausing one hands its "
               "core to another, which a real speed-up would not do, so the curves may be far off.",
       .remedy = "Run no more busy threads than there are cores."},
      {.code = "causal_unseen_time",
       .meaning = "samples miss over 15% of the time outside known waits, so the curves may be too low",
       .advice = "an idle machine and `--engine timer`; mark such waits with `ASSAY_WAIT` or "
                 "`ASSAY_WAIT_FOR_THREAD`",
       .text = "Samples do not account for {percent|.0f}% of the time outside known waits: threads were kept "
               "off their cores, or blocked where the probe cannot see{engine=perf:, or in the kernel}. "
               "Curves may be too low.",
       .remedy = "Use an idle machine and the timer engine, and mark such waits with ASSAY_WAIT or "
                 "ASSAY_WAIT_FOR_THREAD."},
      {.code = "causal_several_programs",
       .meaning = "more than one process did a tenth of the work, and pauses stay within a process",
       .advice = "profile the one process that makes the progress",
       .text = "The work was spread over several processes, and an experiment pauses only the threads of its "
               "own.",
       .remedy = "Profile the one process that makes the progress."},
      {.code = "causal_missed_threads",
       .meaning = "the probe could not sample or pause a thread",
       .advice = "fewer threads at once; higher `ulimit -n` and `-i`",
       .text = "The probe could not sample or pause {missed|.0f} of the threads.",
       .remedy = "Run fewer threads at once, or raise the limits on open files and pending signals."},
      {.code = "causal_lost_records",
       .meaning = "the probe ran out of room, so marks, samples or waits are missing",
       .advice = "at most 64 names and 8 progress points; free disk space; a shorter workload",
       .text = "The probe ran out of room, so some marks, samples or waits are missing.",
       .remedy =
           "Use at most 64 names and 8 progress points, free some disk space, or shorten the workload."},
      {.code = "causal_target_not_found",
       .meaning = "no sample or wait fell in a `--causal-target`",
       .advice = "spell it as a profile without that option shows it, and build with `-g`",
       .text = "No sample or wait fell in: {targets|join , }.",
       .remedy = "Spell a target as a profile without --causal-target shows it, and build with -g."},
      {.code = "causal_no_targets",
       .meaning = "too few samples and waits fell in the program's own code while it made progress",
       .advice = "more work between the first and the last progress",
       .text = "Too few samples and waits fell in the program's own code while it made progress.",
       .remedy = "Give each process more work between its first and its last progress."},
      {.code = "causal_no_lines",
       .meaning = "no debug information, so neither lines nor inlined functions were tried",
       .advice = "build with `-g`",
       .text = "The program has no debug information, so neither lines nor inlined functions were tried.",
       .remedy = "Add -g to the compiler's flags; it does not change the machine code."},
      {.code = "causal_no_delays",
       .meaning = "no delay was inserted, so nothing is predicted",
       .advice = "leave out `--no-delays`",
       .text = "No delay was inserted, so nothing is predicted.",
       .remedy = "Leave out --no-delays."},
  };
  return {"Causal profiles", "causal.md", kRows};
}

}  // namespace assay
