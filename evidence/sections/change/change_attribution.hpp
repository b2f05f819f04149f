#pragma once

#include "evidence/gate/edition.hpp"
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

  // Whether the row's interval shows a change in the direction of the whole's.
  bool is_shown(const FunctionChange& row) const {
    return change_ns.estimate >= 0 ? row.change_ns.above(0) : row.change_ns.below(0);
  }

  void describe(auto& field) {
    field("method", method, "How the figures and intervals are made, with its version.");
    field("level", level, "The two-sided confidence level of each interval by itself, from 0 to 1.");
    field("event", event, "The kind of time: cpu-time or wall-time.");
    field("baseline_ns", baseline_ns, "That time for one call of the baseline, unprofiled, in nanoseconds.");
    field("change_ns", change_ns, "Its change, in nanoseconds. All functions' changes add up to it.");
    field("baseline_samples", baseline_samples, "Samples of the baseline.");
    field("candidate_samples", candidate_samples, "Samples of the candidate.");
    field("functions", functions,
          "Those that changed the most with the whole, then a few that moved against it.");
  }
};

// What the unprofiled pairs measured, in the kind of time that was sampled.
struct CallTime {
  double baseline_ns = 0;
  Estimate ratio;  // with a 95% interval
};

// The change in nanoseconds a call of something that had these shares, from 0 to 1, of the two arms' time.
Estimate change_interval(const Estimate& before, const Estimate& after, const CallTime& time);

// A function's time is its share of its arm's samples times that arm's time per call. The second factor comes
// from the pairs, which are far more precise than two profiles taken one after the other. The errors of the
// two shares and of the ratio are combined in quadrature, side by side (Zou and Donner's MOVER).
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
