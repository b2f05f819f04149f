#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic timeline_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "timeline_dropped",
       .meaning = "records were dropped; statistics cover the rest",
       .advice = "fewer zones, or higher limits in `Options`",
       .text = "{|say timeline_owner} dropped {dropped|of record} and kept {kept}. The statistics cover only "
               "those kept, and a repetition with drops has no zone metrics.",
       .remedy = "Use fewer zones or names, or raise zones_per_thread or max_spill_bytes in "
                 "assay::timeline::Options."},
      {.code = "timeline_unfinished",
       .meaning = "a process ended without handing over",
       .advice = "return from main, or call `hand_over()`",
       .text = "{|say timeline_owner} left an incomplete timeline in {unfinished} of {processes|of "
               "repetition}, which give no metrics. Of the first such process: "
               "{problem?{problem|printable}|the cause is unknown}.",
       .remedy = "Let each process return from main, or call assay::timeline::hand_over() before it ends."},
      {.code = "timeline_abandoned_events",
       .meaning = "events were given up, and are in no figure",
       .advice = "end every event",
       .text = "{|say timeline_owner} gave up {abandoned|of event}. The phases describe only the {ended} "
               "that ended.",
       .remedy = "End every event before the run ends."},
      {.code = "timeline_too_many_names",
       .meaning = "statistics are kept for 1,000 names of each kind",
       .advice = "put numbers in annotations or tags",
       .text = "{|say timeline_owner} used more than {most_names} names of one kind, so the statistics leave "
               "out {unlisted|of duration}.",
       .remedy = "Put numbers into a mark's annotation or a thread's tag, not into names."},
      {.code = "timeline_thinned",
       .meaning = "only the longest 50,000 zones and 5,000 events, and at most 10,000 spaced marks, are "
                  "drawn or traced",
       .advice = "a shorter run, or the program's own CSV",
       .text = "{|say timeline_owner} recorded too much to draw: the lanes and the trace show the longest "
               "zones and events and evenly spaced marks, and leave out {omitted}. The statistics cover all.",
       .remedy = "Record a shorter run, or read the program's own CSV files, which are complete."},
      {.code = "timeline_dense",
       .meaning = "recording may be 1% of the time or more",
       .advice = "record less, or `ASSAY_TIMELINE=off`",
       .text = "{|say timeline_owner} recorded {zones_per_second|count} zones and {others_per_second|count} "
               "marks and events a second, and the cost of recording is part of every time here.",
       .remedy = "Record less, or time the workload with ASSAY_TIMELINE=off in its environment."},
      {.code = "timeline_whole_process",
       .meaning = "a benchmark's or callable's set-up and warm-up are included",
       .advice = "name set-up zones apart",
       .text = "The timeline covers whole processes, so it includes set-up and warm-up calls.",
       .remedy = "Give zones in set-up code names of their own, and prefer the median to the total."},
      {.code = "timeline_metric_missing",
       .meaning = "the series that a metric names is not there",
       .advice = "use a name from `timeline.series`",
       .text = "{|say timeline_owner} recorded no {series|printable}.{nearest? Did you mean "
               "{nearest|printable}?}",
       .remedy = "Use a name from the record's timeline.series, without any thread's tag."},
      {.code = "timeline_one_run",
       .meaning = "an imported file is a single run",
       .advice = "let `assay run` repeat the program",
       .text = "A marks file counts as one run, from its first row to its last, so nothing is known of the "
               "spread between runs.",
       .remedy = "Let `assay run` repeat the program; it collects the timeline itself."},
      {.code = "timeline_rounded",
       .meaning = "a spreadsheet has rounded an imported file's times",
       .advice = "import the original",
       .text = "The file's times have been rounded to steps of {step_ns|ns}, so a time between marks may be "
               "off by that much, and zones are drawn out of place. Their durations are exact.",
       .remedy =
           "Import the original file, or format steady_time_ns as a number without decimals before saving."},
  };
  return {"Timelines", "timeline.md", kRows};
}

}  // namespace assay
