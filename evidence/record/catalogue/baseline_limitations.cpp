#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic baseline_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "builds_differ",
       .traits = {.arms_differ = true},
       .meaning = "`build_differences` is not empty, so a change need not come from the source",
       .advice = "configure both alike, unless that is the change under test",
       .text = "The arms were not built alike, so a change need not come from the source: {differences|say "
               "build_difference|cut 200|most 4|join ; }.",
       .remedy = "Unless that is the change under test, configure both builds with the same options."},
      {.code = "flags_not_compared",
       .traits = {.arms_differ = true, .bears_on = Bearing::change},
       .meaning = "the flags of the two programs are not both known",
       .advice = "use `--against`, or compile with `-g -grecord-gcc-switches`",
       .text = "The compile flags of the two programs are not both known, so a change may come from how they "
               "were built.",
       .remedy = "Compare CMake targets with --against, or compile both with -g -grecord-gcc-switches."},
      {.code = "baseline_shares_files",
       .meaning =
           "the baseline used untracked files of the candidate's tree or build folder, and nothing that "
           "they may be made from has changed",
       .advice = "have the project's configure step make them, or keep them elsewhere",
       .text = "The baseline used {count|of untracked file} of the candidate's{untracked? ({untracked|first "
               "4})}, "
               "so a change within them is not measured.",
       .remedy = "Have the project's configure step make these files, so that the baseline gets its own."},
      {.code = "baseline_may_hide_change",
       .traits = {.forbids_pass = true},
       .meaning =
           "the baseline used files of the candidate's that differ from its own, or that may be made from "
           "a changed file. The case cannot pass",
       .advice = "make the path relative to the project, or prepare the baseline's build folder yourself",
       .text = "The case cannot pass, since the change may be in both arms.{differing? The baseline used the "
               "candidate's version of {differing|first 4}.}{changed_sources? The baseline used the "
               "candidate's untracked {untracked|first 4}, which may be made from what changed: "
               "{changed_sources|first 4}.}",
       .remedy =
           "Reach these files by paths relative to the project, and have its configure step make the "
           "untracked ones. Or build the baseline in a checkout of its own, and name that build folder. "
           "A changed file that they do not come from can be declared as HARNESS."},
      {.code = "identical_arms",
       .meaning = "code, libraries, inputs and arguments are the same: this build does not exercise the "
                  "change. It is measured all the same",
       .advice = "check that the changed code is compiled in, and the baseline is the right one",
       .text = "Both arms have the same code, linked libraries, declared inputs and arguments, so this build "
               "does not exercise the change.",
       .remedy = "If a change was expected, check that its code is compiled in and that the baseline is the "
                 "right one."},
      {.code = "inputs_differ",
       .meaning = "the arms read different versions of an input",
       .advice = "declare the input as `HARNESS` too",
       .text = "The arms read different input files, so they did not do the same work.",
       .remedy =
           "Declare the inputs as HARNESS files too (--harness), so that both arms get the candidate's."},
      {.code = "harness_overlaid",
       .meaning = "the baseline got harness files that differ from its own",
       .advice = "keep the code under test out of the harness",
       .text = "The baseline was built with the candidate's harness ({files|most 4|join , }), so a change "
               "within those files is not measured.",
       .remedy = "Keep the code under test out of the harness files."},
      {.code = "harness_differs",
       .meaning = "a baseline build folder has other harness files; Assay does not write to it",
       .advice = "name the baseline by its revision",
       .text = "The arms were built with different harness files ({files?{files|most 4|join , }}), so they "
               "may not have done the same work.",
       .remedy = "Name the baseline by its revision, so that Assay can lay the harness over it."},
      {.code = "baseline_source_unknown",
       .traits = {.bears_on = Bearing::change},
       .meaning = "the baseline is an earlier build of the candidate's source folder",
       .advice = "name the baseline by its revision",
       .text = "The baseline is an earlier build of the candidate's own source folder. It was measured as it "
               "was found, and the source that it was built from is not known.",
       .remedy = "Name the baseline by its revision, or give it a source folder of its own."},
      {.code = "unchanged_instructions",
       .traits = {.bears_on = Bearing::change},
       .meaning = "what changed speed has the same machine code in both arms",
       .advice = "compare in [matched layouts](layout.md)",
       .text = "The code that got {slower?slower|faster} ({functions|name 60|first 3}) has the same "
               "instructions in both arms{realigned?, at another alignment}. The change may come from where "
               "code or data lies, unless that code is now called differently{changed?; instructions did "
               "change in {changed|name 60|first 3}}.",
       .remedy = {"A change that remains in matched layouts is not from the addresses of code or static "
                  "data. Look at its callers, and at what it reads.",
                  was(1,
                      "Configure with -DASSAY_STABLE_LAYOUT=ON (--stable-layout with --against) and measure "
                      "again: a change that remains is not from the alignment of functions.")}},
      {.code = "change_off_cpu",
       .traits = {.bears_on = Bearing::change},
       .meaning = "most of the change is waiting or lost parallelism",
       .advice = "profile with `--event wall-time`",
       .text = "Wall time changed by {change_ns|ns} a call, and CPU time accounts for less than half of "
               "that. The rest is waiting or parallelism, which a CPU profile does not show.",
       .remedy = "Profile with --event wall-time."},
      {.code = "change_unexplained",
       .traits = {.bears_on = Bearing::change},
       .meaning = "the time for sampling ran out before the functions that stand out added up to the change",
       .advice = "more `--explain-time`, or more `--suite-time`",
       .text =
           "{had_no_time?The suite had no time left to find where the change is.|After the {limit_ns|ns} for "
           "sampling, the functions that stand out do not add up to the change. It may be spread over many.}",
       .remedy =
           "{had_no_time?Measure this case alone, or give more --suite-time.|Sample for longer, as with "
           "--explain-time 30s.}"},
      {.code = "source_not_compared",
       .traits = {.bears_on = Bearing::cpu_profile},
       .meaning = "a leading function has no debug information, or its source was not found for both arms",
       .advice = "compile with `-g`, and keep both source folders",
       .text = "The source of {functions|name 60|first 3} was not found for both arms, so it is not known "
               "whether it was edited. Without debug information, what is inlined into it counts as its own.",
       .remedy =
           "Compile with -g, which leaves the machine code as it is, and keep both arms' source folders."},
  };
  return {"Baselines", "baselines.md", kRows};
}

}  // namespace assay
