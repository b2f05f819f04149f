#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic import_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "imported",
       .meaning = "another tool measured; the program, its build and the machine's load are not recorded",
       .advice = "measure with `assay run` or `assay compare`",
       .text = "{|say tool} measured this, not Assay. The program, its build and the machine's load are not "
               "recorded.",
       .remedy = "Measure with `assay run` or `assay compare`."},
      {.code = "not_paired",
       .meaning = "all of one arm ran, then all of the other",
       .advice = "let `assay compare` run both programs",
       .text = "The arms were not paired: all of one ran, then all of the other, so a change in the machine "
               "reads as a change in the code. An interval assumes at most {drift_percent|g}% of that, and "
               "cannot pass a gate.",
       .remedy = "Let `assay compare` run both programs in turns."},
      {.code = "aggregates_only",
       .meaning = "a file holds a mean but no samples",
       .advice = "export every repetition; for Catch2, measure with `--catch2`",
       .text = "{catch2?Catch2's XML holds a mean but no samples, so there is no median or percentile.|A "
               "file holds a mean but no samples, so nothing is known of the spread.}",
       .remedy = "{catch2?Let Assay run the program, with --catch2.|Export every repetition: leave out "
                 "--benchmark_report_aggregates_only.}"},
      {.code = "different_machines",
       .meaning = "the files name different hosts or CPU counts",
       .advice = "measure both arms on one machine",
       .text = "The files come from different machines, so their ratio says nothing of the code.",
       .remedy = "Measure both arms on one machine."},
      {.code = "threaded_real_time",
       .meaning =
           "the benchmark ran on several threads, whose real time changed meaning in Google Benchmark 1.9.0",
       .advice = "compare only results from one version",
       .text = "The benchmark ran on several threads, whose real time Google Benchmark counts differently "
               "from version 1.9.0 on.",
       .remedy = "Compare only results from one version of the library."},
  };
  return {"Imported results", "importing.md", kRows};
}

}  // namespace assay
