#include "evidence/record/catalogue/rows.hpp"

namespace assay {

std::span<const SentenceRow> method_sentences() {
  static constexpr SentenceRow kRows[] = {
      // An experiment's `pairing_reason`.
      {"pairing_asked_for", "This pairing was asked for."},
      {"pairing_alternates", "Whole processes alternate, because {|say obstacle}."},
      {"obstacle",
       {"{obstacle=absolute_times:absolute times come from processes that run alone|imported:the results "
        "were imported|not_a_time:the metric is no time|exclusive:the workload is "
        "exclusive|set_up_commands:set-up or clean-up commands surround each process|library_times:its "
        "library has to time this case itself (it is threaded or manually timed, or takes no "
        "hooks)|no_turns:a command cannot take turns|not_concurrent:the command was not declared safe to run "
        "twice at once|too_short:the command is so short that a finer pairing would distort it|memory:two "
        "would not fit in "
        "memory together|not_positive:the metric is not always positive|mostly_waits:an arm waits for most "
        "of its time|relay_failed:the workload failed in a relay|kind_of_profile:taking turns would change "
        "what this "
        "kind of profile costs|fixed_pairs:their number is fixed, and times and the profile come from "
        "processes "
        "that run alone|no_time:further pairs for the overhead alone might not fit into the "
        "time|failed_in_pair:the "
        "workload failed beside its profiled copy}",
        was(1,
            "{obstacle=absolute_times:absolute times come from processes that run alone|imported:the results "
            "were "
            "imported|not_a_time:the metric is neither wall_time nor cpu_time|exclusive:the workload is "
            "exclusive|set_up_commands:set-up or clean-up commands surround each "
            "process|library_times:Google "
            "Benchmark has to time this case itself (it is threaded, manually timed or has a MinTime, or the "
            "library is linked statically without assay_add_benchmarks)|no_turns:a command cannot take "
            "turns|not_concurrent:the command was not declared safe to run twice at once|too_short:the "
            "command is "
            "so short that sharing its exit would distort a duet|memory:two would not fit in memory "
            "together}")}},
      {"pairing_failed_check", "Whole processes alternate. {check|say}"},
      {"pairing_fell_back", "Assay began with {pairing} and fell back. {check|say}"},
      {"pairing_long_turns",
       "{setup_ns?Each turn would repeat {setup_ns|ns} of set-up|One call takes {call_ns|ns}}, so both arms "
       "run one long turn at once, on one core."},
      {"pairing_short_turns",
       {"Short turns on one core are the most precise pairing for this workload.",
        was(1,
            "Short turns on one core are the most precise pairing, and solo runs show nothing that they "
            "hide.")}},
      {"pairing_of_commands",
       "The command may run twice at once, and solo runs show one thread that does not wait."},
      {"pairing_of_unbroken_loops",
       "Each arm runs the benchmark as it was written, both at once on one core."},
      {"pairing_relay",
       "The arms are stopped and continued in short turns, {on_one_core?on one core|each with all cores}, "
       "and their clocks stand still in between.{check? {check|say}}"},
      {"pairing_imported", "{|say tool} measured, in runs of its own."},

      // Its `measured_as`.
      {"measured_time",
       "{is_cpu_time?CPU|wall} time{timing=process: of the whole process|library: per iteration, as Google "
       "Benchmark reports it|turns: per call{is_cpu_time?|, less what other programs took}}{at_once?, with "
       "both arms running at once on one core}{is_relayed?, in the arm's own turns}"},
      {"measured_by_tool", "{metric}, as {|say tool} reported it"},
      {"measured_value",
       "{family=peak_rss:the peak resident memory of each process|manual_time:the time per iteration that "
       "the benchmark reports itself|instructions:user-mode instructions per call{counter?, counted by "
       "{counter}}|counter:a Google Benchmark counter|output:the last number that the regex captured from "
       "the output}"},
      {"measured_heap",
       "{family=allocations:heap blocks allocated|allocated_bytes:the actual size of the heap blocks "
       "allocated|requested_bytes:the requested size of the heap blocks allocated|peak_bytes:the actual size "
       "of the heap blocks live at the peak|added_bytes:the actual size of the heap blocks still live at the "
       "end}{region?, in the region {region}}"},
      {"measured_series",
       "{statistic=mean:the mean|quantile:percentile {percentile|g}|min:the least|max:the greatest|total:the "
       "sum}, in each process, of the {kind=mark:times leading up to|*:durations of} the {kind} "
       "'{name|printable}'"},

      // What a ratio `estimates`.
      {"ratio_of_counts", "counts on which all repetitions of each arm agreed"},
      {"ratio_of_pairs",
       "the centre of the pairs' log ratios, with deviations clipped at "
       "±{of_rounds=wide:100|*:{clip_percent|.2g}}%{of_rounds=totals:; a pair's ratio is that of its totals, "
       "since some turns are much slower than others|neighbours:; a pair's log ratio is the median of those "
       "of neighbouring turns|wide:, since some processes are much slower than others}{exit_percent?; the "
       "interval is widened away from 1 by {exit_percent|.2g}%, since the command that ends last exits "
       "faster}{layouts?; the interval also holds the mean over matched layouts, going by {layouts} of "
       "them}"},
      {"ratio_of_steady_counts",
       "counts on which all repetitions of each arm nearly agreed; the interval is twice their spread"},
      {"ratio_of_separate_arms",
       "the median ratio of the first pairs, in which the arms lay wholly apart; the interval runs between "
       "their extremes"},
      {"difference_of_pairs", "the centre of the pairs' differences, with deviations clipped at ±{clip|.2g}"},
      {"ratio_of_means", "the arms' means, compared without an interval"},
      {"ratio_of_reported_means",
       "the ratio of the means that the tool reported, if the machine's speed moved by at most "
       "{drift_percent|g}% between them"},
      {"ratio_of_samples",
       "the ratio of the arms' 20% trimmed geometric means, if the machine's speed moved by at most "
       "{drift_percent|g}% between them"},

      // What a budget's value `estimates`.
      {"budget_unmeasured", "nothing: no process measured it"},
      {"budget_of_count", "a count on which all processes agreed"},
      {"budget_of_longest", "the longest of the calls that were measured, and no others"},
      {"budget_of_largest", "the largest of the processes that were measured, and no others"},
      {"budget_of_mean",
       "the mean of all calls that were measured; the interval allows for little that is rarer"},
      {"budget_of_all_calls",
       "that percentile of all calls; the interval also holds the typical process's own"},
      {"budget_of_median_batch", "the median of the means of batches of calls"},
      {"budget_of_batches",
       "the figure of batch means; the interval holds what follows from them for single calls"},
      {"budget_of_typical_process", "the median, over processes, of each one's own figure"},
      {"budget_of_clipped_mean", "the mean over processes, with deviations clipped at ±{clip_ns|ns}"},
      {"budget_of_percentile", "percentile {percentile|g} over processes"},

      // The `grounds` of an unaffected case.
      {"unaffected_grounds",
       "{basis=same_code:Its programs and libraries have the same code and data in both arms, and no file "
       "that "
       "it could read differs.|*:{basis=cache:An earlier run|*:One run} of it reached "
       "{functions?{functions|of function}|functions}{files? and used {files|of file}} of the project, and "
       "none of them differs between the arms.}"},

      // What the intervals of a CPU profile's shares cover.
      {"share_intervals",
       "Sampling error and variation between processes. Not covered: skid, unsampled time, lost samples, "
       "truncated stacks and aliasing, none of which shrinks with more samples."},
  };
  return kRows;
}

}  // namespace assay
