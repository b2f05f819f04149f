#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic ranking_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "order_is_rough",
       .meaning = "in ranking.json: some rows have no interval, so their places are guesses",
       .advice = "more time; `--top`",
       .text =
           "There is no interval for {names|cut 40|most 3|join , }. Too few pairs ran, or a check does not "
           "bear them out, so that part of the order is a guess.",
       .remedy = "Allow more time, or ask only for the best with --top."},
      {.code = "rows_imprecise",
       .meaning = "in ranking.json: an interval is wider than `--precision` asks",
       .advice = "more time, or a wider `--precision`",
       .text = "In {rows|of row} the interval is wider than the {asked_percent|g}% that was asked for: up to "
               "{percent|.2f}%.",
       .remedy = "Allow more time, or ask for less precision."},
      {.code = "rounded_figures",
       .meaning = "a printed figure has few decimals, and the ranking is that of the rounded figures",
       .advice = "print more decimals",
       .text = "The figures are ranked as printed, and the last decimal of one is worth {step_percent|.0f}% "
               "of it. "
               "A ratio may be off by that much, and a tie may hide as much.",
       .remedy = "For closer ratios, have all alternatives print more decimals."},
      {.code = "experiments_disagree",
       .meaning =
           "in ranking.json: the ratios around a circle of alternatives do not add up, so the intervals "
           "are widened",
       .advice = "`--pairing alternate`; a quieter machine",
       .text =
           "The ratio of {candidate|cut 40} to {baseline|cut 40} does not fit their ratios to the others. "
           "Their times depend on the partner or on the moment, and the intervals are widened to allow for "
           "it.",
       .remedy = "Use the pairing alternate, or measure on a quieter machine."},
      {.code = "totals_differ",
       .meaning = "in ranking.json: an experiment's totals give another ratio than its typical pair, and the "
                  "interval covers both",
       .advice = "look for rare slow runs; more time",
       .text = "Against {baseline|cut 40}, {candidate|cut 40} typically reads {typical|change}, but "
               "{totals|change} in total. Occasional long runs make the difference, and the intervals cover "
               "both.",
       .remedy = "Look for rare slow runs, or allow more time if the machine caused them."},
      {.code = "rare_slow_mode",
       .traits = {.is_routine = true},
       .meaning = "in ranking.json, whenever the first row leads: says how rare a slow mode of it can have "
                  "been missed",
       .advice = "more `--pairs`",
       .text = "{name|cut 40} ran {processes|of time}. A slow mode that under {rarest_percent|.1f}% of its "
               "processes have need not have been seen, and could undo its lead.",
       .remedy = "Set the number of pairs to cover the share that matters."},
  };
  return {"Rankings", "ranking.md", kRows};
}

}  // namespace assay
