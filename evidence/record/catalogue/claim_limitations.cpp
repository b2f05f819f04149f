#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic claim_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "gain_without_baseline",
       .traits = {.forbids_pass = true},
       .meaning = "a gain is claimed for a case that the baseline lacks or skips; there is then no pass",
       .advice = "`--harness`; or leave the case out with `--filter`",
       .text = "The baseline does not run this case, so no gain can be shown.",
       .remedy =
           "If the change adds the benchmark, lay its files over the baseline with --harness. Otherwise "
           "leave the case out with --filter."},
      {.code = "gain_of_identical_arms",
       .traits = {.forbids_pass = true},
       .meaning = "a gain is claimed, and nothing is known to differ between the arms; there is then no pass",
       .advice = "check the baseline; `--inputs` for a script or data",
       .text = "The arms have the same code, declared inputs and arguments, so nothing explains a gain.",
       .remedy = "Check that the baseline is the right one. If a script or a data file changed, declare it "
                 "with --inputs."},
      {.code = "gain_without_ratio",
       .traits = {.forbids_pass = true},
       .meaning = "a gain is claimed in a metric that is not always positive; there is then no pass",
       .advice = "a budget",
       .text = "The metric is not always positive, so its change is a difference, and no percentage.",
       .remedy = "Gate it with a budget."},
      {.code = "gain_only_in_totals",
       .meaning = "the totals have the claimed gain, and the typical pair is shown not to",
       .advice = "a budget on `mean`; more work in each process",
       .text = "In total the candidate changed by {totals|change}, but the typical pair by {typical|change}. "
               "The gain is in a few long runs of the baseline, which the interval gives little weight.",
       .remedy = "Give each process enough work to meet the slow path, or put a budget on the mean."},
      {.code = "imprecise",
       .meaning = "measuring ended before the interval was as narrow as `--precision` asks",
       .advice = "the time that it names",
       .text = "Time ran out before the precision of {asked_percent|g}% was reached: {reached_percent?the "
               "interval reaches {reached_percent|.2f}% from the estimate|there is no interval yet}.",
       .remedy = "{more_ns?Measure for about {more_ns|ns} more, with --time.|{reached_percent?More time is "
                 "unlikely to be enough. Ask for less, or use a quieter machine.|Allow more time.}}"},
  };
  return {"Claims", "claims.md", kRows};
}

}  // namespace assay
