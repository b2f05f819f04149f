#pragma once

// Where a comparison's time moved, as every format shows it.

#include "evidence/record/record.hpp"

namespace assay {

struct MoveRow {
  std::string name;                          // a function's whole name, or the words for another row
  const FunctionChange* function = nullptr;  // in the record; null for the rest, and for time off the CPU
  std::optional<double> baseline_ns;         // these two are absent if threads would make them negative
  std::optional<double> candidate_ns;
  Estimate change_ns;  // only a function's has an interval
};

struct ChangeView {
  PerArm<double> times_ns;  // of a call; the rows' changes add up to their difference
  std::string basis;        // empty if those are the times that head the case, else such as "CPU time"
  // The moves with the whole, largest first; those against it; time off the CPU, if notable; and the rest.
  // Time off the CPU comes first where it is most of the change, and CPU time does not keep pace.
  std::vector<MoveRow> rows;
  bool has_culprit = false;  // whether the first row stands out from the noise
  std::string sampling;      // a sentence on what ended it

  double change_ns() const { return times_ns.subject - times_ns.reference; }
};

enum class MovesShown {
  that_stand_out,  // or the largest, if none does
  largest
};

// `headline_ns` holds the two times that head the case; absent takes the baseline's median and the ratio.
// Absent if the record has no `change_attribution`. The record must outlive the view.
std::optional<ChangeView> view_change(const Record& record, std::size_t most_functions, MovesShown shown,
                                      std::optional<PerArm<double>> headline_ns = {});

}  // namespace assay
