#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/observation/change_sampling.hpp"
#include "evidence/observation/compared_function.hpp"
#include "evidence/observation/cpu_profile.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

struct FunctionChange {
  std::int64_t rank = 0;
  std::string symbol;
  std::optional<std::string> source;
  bool inlined = false;
  double baseline_ns = 0;
  double candidate_ns = 0;
  Estimate change_ns;
  double inclusive_change_ns = 0;
  std::optional<std::string> mostly_in;
  std::optional<bool> source_touched;
  std::optional<bool> same_instructions;
  std::optional<bool> alignment_differs;
  std::optional<bool> stands_out;
  std::optional<std::string> former_symbol;
  std::optional<std::vector<std::string>> absorbed;
  std::optional<std::vector<std::string>> split_off;
  std::optional<bool> was_inlined;

  void describe(auto& field) {
    field("rank", rank, "The place by change in the direction of the whole's change, from 1.");
    field("symbol", symbol, "The function, or a state in brackets.");
    field("source", source, "file:line of the line that it spends the most time on.");
    field("inlined", inlined, "Whether it was only ever seen inlined.");
    field("baseline_ns", baseline_ns,
          "Its time per call of the workload in the baseline, in nanoseconds: its own code and the system "
          "libraries that it calls, but not the project's other functions.");
    field("candidate_ns", candidate_ns, "The same in the candidate.");
    field("change_ns", change_ns, "Candidate less baseline, in nanoseconds per call of the workload.");
    field("inclusive_change_ns", inclusive_change_ns, "The same with everything that it calls.");
    field("mostly_in", mostly_in, "The library function that accounts for more than half of the change.");
    field("source_touched", source_touched, "Whether the text of its definition differs between the arms.");
    field("same_instructions", same_instructions,
          "Whether the machine code that holds it is the same in both arms but for addresses.");
    field("alignment_differs", alignment_differs,
          "Whether that code starts at another offset in a 64-byte line.");
    field("stands_out", stands_out,
          "Whether it moved by more than chance would move any of the functions. Absent before paired/2.");
    field("former_symbol", former_symbol, "Its name in the baseline, if that was another.");
    field("absorbed", absorbed,
          "Functions that it calls in the baseline only, and whose work it now does. They count as its own.");
    field(
        "split_off", split_off,
        "Functions that it calls in the candidate only, and that took over its work. They count as its own.");
    field("was_inlined", was_inlined,
          "Whether it was only seen inlined in the baseline, if that has changed.");
  }
};

// The line of the candidate that a reader should look at first.
struct ChangeLine {
  std::string file;
  int line = 0;
  bool in_repository = false;
  bool edited = false;
  std::string symbol;

  void describe(auto& field) {
    field("file", file,
          "From the top of the repository if `in_repository`, else of the project, or absolute.");
    field("line", line, "Its number, from 1.");
    field("in_repository", in_repository, "Whether the file is one of the repository's.");
    field("edited", edited, "Whether the change is known to have touched the line.");
    field("symbol", symbol,
          "The function that holds it: the one that changed the most, or an edited caller.");
  }
};

// The record's `change_attribution`: where the time went.
struct ChangeAttribution {
  std::string method = "shares-times-paired-ratio/1";
  double level = 0;
  SampledEvent event = SampledEvent::cpu_time;
  double baseline_ns = 0;
  Estimate change_ns;
  std::int64_t baseline_samples = 0;
  std::int64_t candidate_samples = 0;
  std::vector<FunctionChange> functions;
  std::optional<bool> accounted_for;
  std::optional<ChangeSampling> sampling;
  std::optional<ChangeLine> look_at;

  // Whether the row's interval shows a change in the direction of the whole's.
  bool is_shown(const FunctionChange& row) const {
    return change_ns.estimate >= 0 ? row.change_ns.above(0) : row.change_ns.below(0);
  }

  void describe(auto& field) {
    field("method", method, "How the figures and intervals are made, with its version.");
    field("level", level, "The two-sided confidence level of each interval by itself, from 0 to 1.");
    field("event", event,
          "The kind of time: cpu-time or wall-time. Where the two are much the same, the figures are those "
          "of the comparison's own metric.");
    field("baseline_ns", baseline_ns, "That time for one call of the baseline, unprofiled, in nanoseconds.");
    field("change_ns", change_ns, "Its change, in nanoseconds. All functions' changes add up to it.");
    field("baseline_samples", baseline_samples, "Samples of the baseline.");
    field("candidate_samples", candidate_samples, "Samples of the candidate.");
    field("functions", functions,
          "Those that changed the most with the whole, then a few that moved against it.");
    field("accounted_for", accounted_for,
          "Whether the functions that stand out, or time off the CPU, make up the change. Absent before "
          "paired/2.");
    field("sampling", sampling, "How the sampling went, if a change was shown.");
    field("look_at", look_at, "The line to look at; absent if no function stands out, or it has no lines.");
  }
};

// What the unprofiled pairs measured, in the kind of time that was sampled.
struct CallTime {
  double baseline_ns = 0;
  Estimate ratio;  // with a 95% interval
};

// The change in nanoseconds a call of something that had these shares, from 0 to 1, of the two arms' time.
// Their errors and the ratio's are combined in quadrature, side by side (Zou and Donner's MOVER).
Estimate change_interval(const Estimate& before, const Estimate& after, const CallTime& time);

// A function's time is its share of its arm's samples times that arm's time per call. The second factor comes
// from the pairs, which no sampler disturbed. A function that was renamed, inlined or split keeps one row.
//
// Absent unless both profiles have samples of the same kind of time. Throws Error if one is malformed.
std::optional<ChangeAttribution> attribute_change(const CpuProfile& baseline, const CpuProfile& candidate,
                                                  const CallTime& time,
                                                  const std::vector<ComparedFunction>& compared,
                                                  const Edition& edition);

using ChangeRows = std::vector<const FunctionChange*>;

// The functions that are shown to have changed, largest first. Of twenty unchanged ones, one passes its 95%
// interval by chance, so a row must also carry weight.
ChangeRows leading_rows(const ChangeAttribution& attribution);

}  // namespace assay
