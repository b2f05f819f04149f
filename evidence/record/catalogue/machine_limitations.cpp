#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic machine_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "busy_host",
       .traits = {.shares_cores = true, .bears_on = Bearing::absolute_times},
       .meaning = "other work took 15% of the usable cores on average, or 50% in one window",
       .advice = "measure when the machine is idle",
       .text = "Other work used {mean_percent|.0f}% of the usable cores on average, and {peak_percent|.0f}% "
               "at its peak. Absolute times may be too long, and intervals are wider.",
       .remedy = "Measure when the machine is idle."},
      {.code = "stolen_time",
       .traits = {.shares_cores = true, .bears_on = Bearing::absolute_times},
       .meaning = "the hypervisor took 2% of their time or more",
       .advice = "use dedicated cores",
       .text = "The hypervisor gave {percent|.1f}% of the cores' time to other machines. Absolute times may "
               "be too long.",
       .remedy = "Measure on dedicated cores."},
      {.code = "cpu_quota",
       .traits = {.bears_on = Bearing::absolute_times},
       .meaning = "the cgroup's quota is below the usable cores, or it throttled the run",
       .advice = "raise the limit, or use a cpuset",
       .text = "A quota of {quota_cores|g} of the {usable_cores|of usable core} applied to this run, and "
               "{throttled_ms?held it back for {throttled_ms|.0f} ms, which wall times include|caps what "
               "parallel work can gain}.",
       .remedy = "Raise the container's CPU limit, or give it whole cores with a cpuset."},
      {.code = "frequency_scaling",
       .traits = {.bears_on = Bearing::absolute_times},
       .meaning =
           "the governor is not `performance`, or an imported file says that the clock speed could vary",
       .advice = "`cpupower frequency-set --governor performance`",
       .text = "{governor?The {governor} governor changes the CPU's clock with its load, so absolute times "
               "may not repeat.|The tool found that the CPU's clock speed could vary.}",
       .remedy = "{governor?Run `cpupower frequency-set --governor performance` before measuring.|Use the "
                 "performance governor.}"},
      {.code = "unoptimised_build",
       .meaning = "the program, or a library of the project, has a compile line whose last `-O` is missing, "
                  "`-O0` or `-Og`",
       .advice = "build as Release",
       .text = "{|say which_builds} has code that was compiled without optimisation{targets? ({targets|most "
               "4|join , })}. Its times and hotspots say little about an optimised build.",
       .remedy = "Configure with -DCMAKE_BUILD_TYPE=Release, or compile with -O2."},
      {.code = "sanitised_build",
       .meaning = "a sanitiser or coverage counters are built in",
       .advice = "measure a build without them",
       .text = "{|say which_builds} is instrumented ({tools|join , }), which slows some code far more than "
               "other code.",
       .remedy = "Measure a build without -fsanitize and coverage flags."},
      {.code = "dirty_tree",
       .traits = {.is_routine = true},
       .meaning = "either arm's source had uncommitted changes",
       .advice = "commit, and measure again",
       .text = "The {in_candidate?source|baseline's source} had uncommitted changes, so its commit alone "
               "does not rebuild what was measured.",
       .remedy = "Commit the changes and measure again."},
      {.code = "profiled_binary_differs",
       .traits = {.bears_on = Bearing::cpu_profile},
       .meaning = "the profiled program's code is not the timed one's",
       .advice = "time and profile the same program",
       .text = "The profiled program is not the timed one. Its hotspots may differ, and the overhead "
               "includes the difference between the two programs.",
       .remedy = "Time and profile the same program."},
  };
  return {"The machine and the build", "provenance.md", kRows};
}

}  // namespace assay
