#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic measurement_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "few_pairs",
       .traits = {.is_about_ratio = true, .bears_on = Bearing::indecision},
       .meaning = "too few pairs for an interval",
       .advice = "more time or pairs",
       .text = "Only {pairs|of pair} ran, and an interval needs {needed}, so the ratio is a reading without "
               "bounds.",
       .remedy = "Allow more time, or ask for at least {needed} pairs."},
      {.code = "overhead_unknown",
       .traits = {.is_about_ratio = true, .bears_on = Bearing::indecision},
       .meaning = "the profiler's overhead is not known to within 1.5 points",
       .advice = "`--concurrent`, no `--pairs`, more time, or a quieter machine",
       .text = {"The pairs are too noisy to say closely what profiling cost.",
                was(1, "The pairs are too noisy to say what profiling cost.")},
       .remedy =
           {"{has_fixed_pairs?{|say finer_overhead}leave out --pairs.|{lacks_time?{|say "
            "finer_overhead}{time_s?allow --time {time_s|.0f}s|keep a warm-up}.|{needs_concurrency?For a "
            "narrower interval, say with --concurrent (CONCURRENT in CMake) that two copies may run at "
            "once, if they may.|Four times the pairs would about halve the interval; a quieter machine "
            "narrows it too.}}}",
            was(1, "Allow more time, or use a quieter machine.")}},
      {.code = "failed_in_pair",
       .meaning = "the workload failed beside its profiled copy",
       .advice = "`--exclusive`, or no `--concurrent`",
       .text = "The workload failed beside its profiled copy, so every later process ran alone: {message}",
       .remedy =
           "If two copies cannot run at once, say so with --exclusive (EXCLUSIVE in CMake), and leave out "
           "--concurrent."},
      {.code = "interrupted",
       .traits = {.cuts_short = true},
       .meaning = "Ctrl-C or SIGTERM ended the run",
       .advice = "let it finish",
       .text = "The run was interrupted; the record holds what had been measured by then.",
       .remedy = "Let the run finish."},
      {.code = "profiling_failed",
       .traits = {.cuts_short = true},
       .meaning = "the profiled process failed; no verdict depends on it",
       .advice = "`assay doctor`, or `--profile none`",
       .text = "Profiling stopped, which changes no verdict: {message}{last_error_line? Its error output "
               "ends: {last_error_line|printable|cut 200}}",
       .remedy = "See `assay doctor`, or measure with --profile none."},
      {.code = "outputs_differ",
       .traits = {.arms_differ = true},
       .meaning = "the arms printed different standard output, or wrote different `--outputs`",
       .advice = "check that it is intended; `--require-same-output` fails it",
       .text = "{varies?Standard output differs from run to run, so it cannot show that the arms did the "
               "same work.|The arms printed different output, so they may not have done the same work.}",
       .remedy = "Check that the difference is intended. --require-same-output makes it a failure."},
      {.code = "self_calibrating",
       .traits = {.forbids_pass = true},
       .meaning =
           "a benchmark that chooses its own length was timed as a whole process. The case cannot pass",
       .advice = "`--gbench`, `--catch2` or `--nanobench`; in CMake, `assay_add_benchmarks`",
       .text =
           "The command is a {library} program, which repeats its work for a set time. So the whole process "
           "takes about as long whatever the speed of the code, and the case cannot pass.",
       .remedy = "Measure it with {flag}, or register it with assay_add_benchmarks."},
      {.code = "test_differs",
       .traits = {.forbids_pass = true},
       .meaning =
           "the arms define a [test](tests.md) with different arguments, variables or set-up. The case "
           "cannot pass",
       .advice = "declare the file that defines the test as `HARNESS`",
       .text = "The case cannot pass, since the arms may do different work: the change edits the test's "
               "{differences|first 4}.",
       .remedy =
           "Declare the file that defines the test as HARNESS (--harness FILE), so that both arms get the "
           "new definition."},
      {.code = "heavy_output",
       .meaning = "over 100 MB/s of output, which hashing may have slowed",
       .advice = "write to a file in `{scratch}`",
       .text =
           {"The workload prints {bytes|bytes} so fast that it may have had to wait for Assay to read them.",
            was(1,
                "The workload prints {bytes|bytes} so fast that hashing it may have held the workload up.")},
       .remedy = "Have it write to a file in \\{scratch\\}, or to /dev/null."},
      {.code = "batched_calls",
       .traits = {.is_routine = true},
       .meaning = "percentiles are those of batch means",
       .advice = "a callable of 2 µs or more",
       .text = "Calls were timed in batches of {batch_size|.0f}, so percentiles, minimum and maximum are "
               "those of batch means.",
       .remedy = "For the spread of single calls, register the code as a callable that takes 2 µs or more."},
  };
  return {"Any measurement", "measuring.md", kRows};
}

}  // namespace assay
