#include "evidence/record/catalogue/rows.hpp"

namespace assay {

std::span<const SentenceRow> conclusion_sentences() {
  static constexpr SentenceRow kRows[] = {
      // Parts that several sentences share. A reading has an estimate, low, high and unit.
      {"interval",
       "{exact?exact|{bounded?{low|value} to {high|value}|{low?at least {low|value}|{high?at most "
       "{high|value}|no interval}}}}"},
      {"reading", "{estimate|value} ({|say interval})"},
      {"reading_with_both_bounds", "{estimate|value} ({bounded?{low|value} to {high|value}|no interval})"},
      {"tolerance", "the tolerance of {tolerance_percent|g}%"},
      {"claim",
       "{higher_percent?a value at least {higher_percent|.1f}% higher|{is_time?at least {gain_percent|g}% "
       "less time|a value at least {gain_percent|g}% lower}}"},
      {"worse", "{is_time?slower|worse}"},
      {"tool",
       "{tool=google_benchmark:Google Benchmark|hyperfine:hyperfine|timeline_marks:The program's own "
       "timeline|catch2:Catch2}"},
      {"finer_overhead",
       "For a narrower interval, {needs_concurrency?add --concurrent if two copies may run at once, and }"},
      {"whose_limitation", "{in_baseline?In the baseline: }"},
      {"timeline_owner", "The {arm?{arm}|workload}"},
      {"which_builds", "{builds=both:Each arm|*:The {builds}}"},
      {"build_difference",
       "{kind=compile_flags:compile flags{subject? of {subject}}|link_flags:link flags{subject? of "
       "{subject}}|*:{kind}{subject? {subject}}}: {baseline?{candidate?{baseline} in the baseline, "
       "{candidate} in the candidate|only the baseline has {baseline}}|only the candidate has "
       "{candidate?{candidate}}}"},

      // The record's `purpose`.
      {"purpose_of_comparison",
       "Whether the candidate does worse than the baseline on \"{name}\", by more than "
       "{tolerance_percent|g}%."},
      {"purpose_of_claim", "Whether the candidate has a claimed gain on \"{name}\": {claim|say claim}."},
      {"purpose_in_ranking", "How the two arms of \"{name}\" compare, as one experiment of a ranking."},
      {"purpose_of_run",
       "How long \"{name}\" takes{profile=none:|heap:, what it allocates, and what profiling costs|causal:, "
       "what would make it faster, and what profiling costs|*:, where the time goes, and what profiling "
       "costs}."},

      // Its `conclusion`, in the order of the sentences.
      {"failed", "The workload failed: {message} No claim about its performance is supported."},
      {"replay",
       "This replay of the record {digest|cut 13} {outcome=reproduced:reproduces it|inconclusive:is "
       "inconclusive|not_reproduced:does not reproduce it}. {quotient?{|say replayed_figures}|The two have "
       "no figure in common that can be divided.}"},
      {"replayed_figures",
       {"{figure=change:The change|*:The median call} read {original|value} then and {replayed|value} now; "
        "{bounded?their quotient is {quotient|.3f} ({low|.3f} to {high|.3f}), {|say replayed_quotient}|an "
        "interval for their quotient needs {needed} pairs in each}. {hotspots_outcome?{|say "
        "replayed_hotspots} "
        "}Host, build and inputs {differences?show {differences|of difference}|are the same}.",
        was(1,
            "{figure=change:The change|overhead:The profiler's overhead|time:The median call} read "
            "{original|value} then and {replayed|value} now; {bounded?their quotient is {quotient|.3f} "
            "({low|.3f} "
            "to {high|.3f}), {outcome=reproduced:within|not_reproduced:wholly outside|*:partly outside} "
            "{|say "
            "tolerance}|an interval for their quotient needs {needed} pairs in each}. Host, build and inputs "
            "{differences?show {differences|of difference}|are the same}.")}},
      {"replayed_quotient",
       "{figure_outcome=reproduced:within {|say tolerance}|not_reproduced:wholly outside {|say "
       "tolerance}|*:{drift_percent?outside {|say tolerance}, but a machine's own speed can move by "
       "{drift_percent|g}% between two runs|partly outside {|say tolerance}}}"},
      {"replay_ground",
       "{ground=exact_changes:Both changes are exact, and they {outcome=reproduced:agree|*:differ}.|"
       "opposite_verdicts:One passes and the other is a regression.|*:The verdict is the same, and the new "
       "change lies within the original's interval; only its exact size is open.}"},
      {"replayed_verdict",
       "The verdict is reproduced, {outcome=inconclusive:and only the size of the change is open|*:but the "
       "size of the change is not}."},
      {"replayed_hotspots",
       "{function?{hotspots_outcome=reproduced:The hotspots agree|not_reproduced:The hotspots differ|*:The "
       "hotspots may differ}: {function|name 80} had {original_percent|.0f}% of the samples then and "
       "{replayed_percent|.0f}% now.|{hotspots_outcome=reproduced:Neither has a hotspot.|*:The replay has no "
       "samples to compare hotspots by.}}"},
      {"imported_comparison",
       "{change?{verdict=regression:The candidate is worse than the baseline by more than|*:It is not shown "
       "whether the candidate stays within} {|say tolerance}. In two separate runs that were not paired, its "
       "{metric} reads {change|say reading}.|The files do not both hold {metric}, so nothing can be said "
       "about a change.}"},
      {"imported_marks", "{timeline?The file holds {timeline|say timeline}.|The file is withheld.}"},
      {"timeline",
       "{events|of event}, {zones|of zone} and {marks|of mark}{repetitions? in {repetitions|of "
       "repetition}}{peak_bytes?; resident peak {peak_bytes|bytes}}{change_bytes?, change "
       "{grew?+}{change_bytes|bytes}}"},
      {"imported_run",
       "{median_ns?As {|say tool} measured it, the median call took {median_ns|ns}, over {samples|of "
       "sample}.|{|say tool} reported {mean_ns?a mean of {mean_ns|ns}|no mean}, and no samples.}"},
      {"no_pair", "No pair was completed, so nothing can be said about a change."},
      {"gate",
       "{verdict=regression:The candidate is {|say worse} than the baseline by more than|pass:The candidate "
       "is not {|say worse} than the baseline by more than|*:It is not shown whether the candidate stays "
       "within} {|say tolerance}."},
      {"accepted",
       "{commit?The commit {commit|cut 13}|An option} raised the tolerance from {usual_percent|g}%, for this "
       "change only."},
      {"claim_judged",
       "{verdict=pass:The candidate is shown to have the claimed gain|regression:The candidate is shown to "
       "fall short of the claimed gain|*:The claimed gain is not shown}: {claim|say claim}."},
      {"short_but_better", "It is {is_time?faster|better}, but by less."},
      {"precision_reached",
       "The {is_comparison?ratio|median process} is known to within {reached_percent|.2f}%, where "
       "{asked_percent|g}% was asked for."},
      {"ranked",
       "{verdict=measured:The ranking takes this interval for the candidate against the baseline|*:The "
       "ranking "
       "takes no interval from this experiment, only a rough place for the candidate}. It gates nothing."},
      {"change",
       {"Its {metric} changed by {change|say reading}, over {pairs|of pair} with {pairing} pairing.",
        was(1, "Its {metric} reads {change|say reading} over {pairs|of pair}, with {pairing} pairing.")}},
      {"passed_and_better",
       {"It is shown to be {is_time?faster|better}.", was(1, "An improvement is shown.")}},
      {"passed_and_worse", "It is shown to be slightly {|say worse}."},
      {"time",
       "Unprofiled, the median call took {median_ns|ns}, over {calls|of call} in {processes|of process}."},
      {"overhead",
       {"{reading?Profiling cost {reading|say reading}.|The cost of profiling is inconclusive.}",
        was(1,
            "{cost?Profiling cost {cost|say reading}.|{most?Profiling cost at most {most|change}.|The cost "
            "of "
            "profiling is inconclusive.}}")}},
      {"budget",
       "The budget {budget} {verdict=pass:holds|regression:is exceeded|*:is not decided}: {value?{value|say "
       "reading}|it was not measured}."},
      {"where",
       "{function?The largest change in {|say kind_of_time} is in {function|name 120}{edited?, which was "
       "edited}: {change|say reading_with_both_bounds} a call.|No single function is shown to account for a "
       "change in {|say kind_of_time}.}"},
      {"kind_of_time", "{is_cpu_time?CPU time|wall time}"},
      {"hottest", "The most samples fell in {function|name 120} itself: {share|say reading}."},
      {"heap",
       "{is_estimate?By an estimate from samples, each|Each} {per} allocated {blocks|count} "
       "{is_one?block|blocks} of {bytes|bytes} in all and left {added_bytes|bytes} live; the heap's peak was "
       "{peak_bytes|bytes}."},
      {"heap_grew", "In {metric}, the stack that grew most is that of {stack|say heap_stack}."},
      {"heap_over_budget", "In {metric}, the largest stack is that of {stack|say heap_stack}."},
      {"heap_stack",
       "{function|name 120}{source? ({source})}{callers? from {callers|name 60|join  from }}: "
       "{baseline?{baseline|value} to }{value|value}"},
      {"no_causal_experiment", "No causal experiment ran, so nothing is predicted."},
      {"no_causal_gain", "In {experiments|of experiment}, no target is shown to be worth optimising."},
      {"causal_gain",
       "Taking {speedup_percent|g}% off {target|say causal_target} is predicted to save {saving|say "
       "reading_with_both_bounds} of the time per visit of \"{progress}\"."},
      {"causal_latency", "It would save {saving|say reading_with_both_bounds} of the latency of \"{span}\"."},
      {"causal_decoys", "Hot, but not worth optimising: {targets|say causal_decoy|join ; }."},
      {"causal_decoy", "{|say causal_target} ({share_percent|.0f}% of the samples)"},
      {"causal_target",
       "{kind=function:{symbol|name 100}|line:line {line?{line}} in {symbol|name 100}|*:{wait=marked:the "
       "wait "
       "\"{symbol|cut 100}\"{line? at {line}}|*:the {wait=sleep:sleep|*:I/O}{line? at {line}} in "
       "{symbol|name "
       "100}}}"},
      {"causal_waits",
       "Waits ({kind}) in {place|name 100} add up to {share_percent|.0f}% of the elapsed time, held up by "
       "{holder|name 100}."},
      {"scope",
       {"This holds only for this workload, build and machine{codes?, and within these limitations: "
        "{codes|join , }}.",
        was(1,
            "This holds for this workload, build and machine alone{codes?, and within these limitations: "
            "{codes|join , }}.")}},
  };
  return kRows;
}

}  // namespace assay
