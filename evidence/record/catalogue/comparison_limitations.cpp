#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic comparison_limitations() {
  static constexpr const char* kRunAlone =
      "{fell_back?Assay fell back to alternating whole processes, which is valid but needs more time.|Use "
      "the pairing auto or alternate, which runs each process alone.}";
  static constexpr LimitationRow kRows[] = {
      {.code = "wide_interval",
       .traits = {.speaks_of_limit = true},
       .meaning = "the interval reaches to both sides of the tolerance",
       .advice = "the time that it names",
       .text = {"The interval includes both {claimed?the claimed gain and less|changes within the tolerance "
                "and changes beyond it}.",
                was(1, "The interval reaches to both sides of the tolerance.")},
       .remedy = "{more_ns?Measure for about {more_ns|ns} more.|The estimate is so near the "
                 "{claimed?claimed gain|tolerance} that more time is unlikely to decide.}"},
      {.code = "not_concurrent",
       .traits = {.bears_on = Bearing::indecision},
       .meaning = "a duet or a relay would be more precise",
       .advice = "`--concurrent`",
       .text = {"The two commands ran one after the other. That is several times noisier than letting them "
                "take short turns.",
                was(1, "The processes ran one after the other, which is several times noisier than a duet.")},
       .remedy =
           "If two copies of the command may run at once, say so with --concurrent (CONCURRENT in CMake)."},
      {.code = "waiting",
       .traits = {.is_failed_check = true, .bears_on = Bearing::indecision},
       .meaning = "an arm sleeps or waits, which a duet leaves out",
       .advice = "pairing `auto`",
       .text =
           "Run alone, the {reference} arm waits for {reference_percent|.1f}% of its time and the {subject} "
           "arm for {subject_percent|.1f}%, and a duet compares CPU time, which leaves waiting out.",
       .remedy = kRunAlone},
      {.code = "parallel_work",
       .traits = {.is_failed_check = true, .bears_on = Bearing::indecision},
       .meaning = "an arm uses several cores, which one shared core hides",
       .advice = "pairing `auto`",
       .text = "Run alone, the {arm} arm works on several threads or processes ({cores?{cores|.1f} cores "
               "busy|{off_main_thread_percent|.0f}% of its CPU time is off the main thread}), and sharing "
               "one core hides a gain or loss of parallelism.",
       .remedy = kRunAlone},
      {.code = "cache_interference",
       .traits = {.is_failed_check = true, .bears_on = Bearing::indecision},
       .meaning = "the arms evict each other's data",
       .advice = "pairing `auto`",
       .text = "{arm?The {arm} arm takes {longer_percent|.0f}% longer paired than alone.|After its partner's "
               "turn rather than its own, the {reference} arm is {reference_percent|.1f}% slower and the "
               "{subject} arm {subject_percent|.1f}%.} The arms disturb each other's caches, which distorts "
               "their ratio.",
       .remedy = kRunAlone},
      {.code = "threads_unknown",
       .traits = {.is_failed_check = true, .bears_on = Bearing::indecision},
       .meaning =
           "the time of an arm's other threads could not be read, so parallel work cannot be ruled out",
       .advice = "pairing `auto`",
       .text = "The system did not say whether the {arm} arm works on several threads, and sharing one core "
               "would hide a gain or loss of parallelism.",
       .remedy = kRunAlone},
      {.code = "solo_ratio_differs",
       .traits = {.is_failed_check = true, .bears_on = Bearing::indecision},
       .meaning = "solo pairs give another ratio than the finely paired ones",
       .advice = "pairing `auto`",
       .text = "Run alone, the arms differ by {solo_ratio|change} over {solo_pairs|of pair}, but paired by "
               "{paired_ratio|change}. Sharing a core distorts their ratio.",
       .remedy = kRunAlone},
      {.code = "relay_distorts",
       .traits = {.is_failed_check = true, .bears_on = Bearing::indecision},
       .meaning = "solo pairs give another ratio than the relay",
       .advice = "pairing `auto`",
       .text = "Run alone, the arms differ by {solo_ratio|change} over {solo_pairs|of pair}, but in a relay "
               "by {paired_ratio|change}. Something goes on while an arm is stopped, such as a device or a "
               "timer, or being stopped costs one arm more.",
       .remedy = kRunAlone},
      {.code = "clock_runs_on",
       .traits = {.is_failed_check = true, .bears_on = Bearing::indecision},
       .meaning = "the workload times itself by a clock that a relay cannot stop",
       .advice = "pairing `auto`; link dynamically",
       .text = "In a relay the {arm} arm reports {factor|.1f} times as much time as alone. It probably reads "
               "a clock that Assay cannot stop, as static programs and the processor's cycle counter do.",
       .remedy = kRunAlone},
      {.code = "solo_pairs_undecided",
       .traits = {.speaks_of_limit = true},
       .meaning = "the interval gives a relay's verdict or a claimed gain, but the solo pairs are too few or "
                  "too noisy to bear it out",
       .advice = "more time, or a quieter machine",
       .text =
           "{claimed?Pairing can distort a gain, so this verdict|A relay cannot see what goes on while an "
           "arm is stopped, so its verdict} needs the support of solo runs. {solo_pairs|of pair} did not "
           "give that{solo_ratio?; they differ by "
           "{solo_ratio|change}}.",
       .remedy = "Allow more time, or measure on a quieter machine."},
      {.code = "relay_failed",
       .traits = {.bears_on = Bearing::indecision},
       .meaning = "the workload failed when it was stopped and continued, so Assay did without a relay",
       .advice = "repeat calls that fail with `EINTR`; pairing `alternate`",
       .text = "The workload failed in a relay, which stops and continues it, so Assay began again without "
               "one. {message}",
       .remedy = "Ask for the pairing alternate, which saves the attempt. A stop makes some system calls "
                 "fail with EINTR. If it fails "
                 "now and then by itself, find out why."},
      {.code = "coarse_figure",
       .traits = {.forbids_pass = true, .speaks_of_limit = true},
       .meaning = "the printed figure has too few decimals to show a change of the tolerance's size; there "
                  "is then no pass",
       .advice = "print more decimals",
       .text = "The last decimal of the printed figure is worth {step_percent|.0f}% of it, so rounding could "
               "{claimed?make up the gain|hide a slowdown beyond the tolerance}.",
       .remedy = "Print more decimals, or give the workload more to do."},
      {.code = "slow_mode",
       .traits = {.speaks_of_limit = true},
       .meaning = "some processes of the candidate took much longer than its others, and may be too "
                  "frequent for the tolerance; there is then no pass",
       .advice = "more time",
       .text = "{slow} of the candidate's {processes|of process} took {factor|.1f} times as long as the "
               "others, against {slow_in_baseline} of the baseline's. It is not shown that this is rare "
               "enough to {claimed?leave the claimed gain|stay within the tolerance}.",
       .remedy = "Allow more time, and look for what differs between runs: seeds, addresses, races."},
      {.code = "stalls",
       .meaning = "the totals are worse than the typical pair",
       .advice = "look for rare slow paths; a `p99` or `max` budget",
       .text = {"The candidate's total is {totals|value} against a typical pair's {typical|value}. "
                "Occasional long calls make the difference, and the interval gives them little weight.",
                was(1,
                    "In total the candidate is {totals|value} worse, but typically {typical|value}: "
                    "occasional long calls, which the interval discounts, weigh on it.")},
       .remedy = "Look for rare slow paths. A budget on p99 or max gates them directly."},
      {.code = "rare_stalls",
       .traits = {.is_routine = true},
       .meaning = "always: says how rare a stall, or a slow kind of process, can have been missed",
       .advice = "more `--calls` or `--pairs`",
       .text = {"The candidate was timed for {total_ns|ns} {in_cpu_time?of CPU time }in all, and at most "
                "{longest_ns|ns} {in_cpu_time?of it }in one "
                "process. Stalls that are rarer, or come later, would not be seen. Nor need a slow mode that "
                "under {rarest_percent|.0f}% of processes have, since {processes} ran.",
                was(1,
                    "The candidate was timed for {total_ns|ns} in all, and at most {longest_ns|ns} in one "
                    "process. Stalls that are rarer, or come later, would not be seen.")},
       .remedy = "Set the number of calls or pairs to cover the period that matters."},
      {.code = "setup_differs",
       .traits = {.arms_differ = true},
       .meaning = "untimed set-up differs twofold between the arms",
       .advice = "time it in a case of its own",
       .text = "Untimed set-up takes {baseline_ns|ns} in the baseline and {candidate_ns|ns} in the "
               "candidate. The ratio leaves it out.",
       .remedy = "If set-up matters, time it in a case of its own."},
      {.code = "unequal_iterations",
       .traits = {.bears_on = Bearing::change},
       .meaning = "Google Benchmark calibrated each arm by itself",
       .advice = "drop `MinTime`; register the target",
       .text = "The arms ran different numbers of iterations, which can bias a ratio by about 1%.",
       .remedy = "Remove MinTime from the benchmark, or register its target with assay_add_benchmarks."},
      {.code = "instructions_only",
       .traits = {.is_routine = true},
       .meaning = "instructions are not time",
       .advice = "confirm with `wall_time`",
       .text = "Instructions are not time: cache misses, waiting and the kernel are left out{by_valgrind?, "
               "and under Valgrind no time was measured}.",
       .remedy = "Confirm with the metric wall_time."},
  };
  return {"Comparisons", "gates.md", kRows};
}

}  // namespace assay
