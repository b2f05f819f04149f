// The lists of options of the commands that measure.
#include "evidence/base/text.hpp"
#include "harness/cli/measure_options.hpp"

namespace assay {
namespace {

std::vector<Option> with_method_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {
          {"--out", "DIR", "Where evidence goes (./assay-evidence)"},
          {"--gbench", "", "The program is a Google Benchmark binary: one record per case"},
          {"--catch2", "", "The program is a Catch2 binary: one record per benchmark"},
          {"--nanobench", "", "The program uses nanobench: one record per benchmark"},
          {"--callables", "", "The program holds Assay callables; needed only behind a wrapper"},
          {"--filter", "RE", "Only the cases that match this POSIX extended regex; a leading - negates"},
          {"--time", "10s", "Measuring time per case; stops once decided, and a gain's size is known"},
          {"--pairs", "N", "Exactly N pairs of processes, with no early stop"},
          {"--calls", "N", "Timed calls in each benchmark or callable process"},
          {"--warmups", "N", "Pairs that run first and do not count (1)"},
          {"--timeout", "5m", "The limit for one process"},
          {"--precision", "0.5%", "Measure until the interval is that narrow on each side"},
          with_choices(
              {"--metric", "NAME",
               "wall_time, cpu_time, peak_rss, instructions, manual_time, counter:NAME, output:REGEX, "
               "allocations, allocated_bytes, requested_bytes, peak_bytes or added_bytes"},
              "wall_time, cpu_time, peak_rss, instructions, manual_time, allocations, allocated_bytes, "
              "requested_bytes, peak_bytes, added_bytes"),
          {"--higher-is-better", "",
           "The metric's direction; the default for counters that end in _per_second"},
          {"--lower-is-better", "", "The default for every other metric"},
          {"--require-same-output", "",
           "Fail if the arms differ in their standard output or their --outputs"},
          with_choices({"--pairing", "NAME", fmt::format("One of {}", kPairingChoices)}, kPairingChoices),
          with_choices(
              {"--layouts", "NAME",
               "matched, the default against a revision, or as-built, which gates the shipped binaries"},
              all_names<LayoutMode>()),
          {"--concurrent", "", "Two copies of the command may run at once, which is far more precise"},
          {"--exclusive", "", "Two copies of a benchmark or callable must never be alive at once"},
          {"--heap-sample", "512KiB", "Estimate the heap from one block per so many bytes, at little cost"},
      });
  return own;
}

// A ranking has none of these.
std::vector<Option> with_gate_and_profile_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {
          {"--suite-time", "5m", "Measuring time for all cases together, spent on the undecided"},
          {"--jobs", "N",
           "Measure N single-threaded cases at once, each on a core of its own (ASSAY_JOBS, or 1)"},
          {"--max-slowdown", "2%", "The gate's tolerance; 0% asks for any slowdown"},
          {"--min-speedup", "10%", "Pass only if the candidate is shown to take that much less time"},
          {"--budget", "LIMIT", "An absolute limit, such as median<5ms, p99<20ms or peak_rss<200MiB", true},
          with_choices({"--profile", "KIND",
                        "One of " + all_names<ProfileKind>() + "; each kind gets a record of its own", true},
                       all_names<ProfileKind>()),
          {"--explain-time", "8s",
           "The most time for finding where a shown change is; stops once it is found"},
          {"--rate", "HZ", "Samples per second; by default what costs about 2%, and more after a verdict"},
          {"--event", "NAME", "What the sampler counts; `assay doctor` lists what works here"},
          with_choices({"--engine", "NAME", "The sampler's engine: auto, perf or timer"},
                       "auto, perf, timer"),
          {"--no-free-stacks", "", "A faster heap profile, without the stacks of frees"},
          {"--heap-cost", "", "Report what the heap profiler itself cost"},
          {"--causal-target", "WHAT", "Experiment only on this function, FILE:LINE or marked wait", true},
          {"--causal-speedup", "50%", "A speed-up to try (10%, 25%, 50%, 75% and 100%)", true},
          {"--causal-progress", "NAME", "The progress point that ranks the targets (the most visited)"},
          {"--no-delays", "", "Run the causal profiler without experiments, to measure its own cost"},
          {"--store-source", "", "Store the sampled source files with a CPU profile (ASSAY_STORE_SOURCE=1)"},
      });
  return own;
}

std::vector<Option> with_workload_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {
          {"--stdin", "FILE", "What each process reads as its standard input (/dev/null)"},
          {"--exit-codes", "0,1", "The exit codes with which the command has succeeded (0)", true},
          {"--shell", "", "Run the command, its set-up and its clean-up through sh"},
          {"--outputs", "PATH", "A file or folder that the command writes; it is hashed, and not kept", true},
          {"--setup", "COMMAND", "Run before each process, untimed"},
          {"--cleanup", "COMMAND", "Run after each process, untimed"},
          {"--inputs", "PATH", "A file or folder that the workload reads; its hashes are recorded", true},
          {"--harness", "PATH", "A file or folder that defines the measurement; laid over the baseline",
           true},
          {"--working-directory", "DIR", "Where the workload runs"},
          {"--environment", "NAME=VALUE", "A variable for the workload; it is recorded", true},
          {"--secret-environment", "NAME", "A variable whose value is never recorded", true},
          {"--name", "NAME", "The workload's name in the record"},
          {"--description", "TEXT", "What the workload does"},
          {"--issue", "REF", "The number or URL of the issue that the evidence is for"},
          {"--store-patch", "",
           "Store uncommitted changes, so that replay can rebuild them (ASSAY_STORE_PATCH=1)"},
          {"--seed", "N", "The seed of the schedule and the layouts (random)"},
      });
  return own;
}

}  // namespace

std::vector<Option> with_experiment_options(std::vector<Option> own) {
  return with_workload_options(with_method_options(std::move(own)));
}

std::vector<Option> with_measure_options(std::vector<Option> own) {
  return with_workload_options(with_gate_and_profile_options(with_method_options(std::move(own))));
}

}  // namespace assay
