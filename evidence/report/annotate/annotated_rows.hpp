#pragma once

// From one function's samples and text to the rows of its annotation.

#include "evidence/report/annotate/annotation.hpp"
#include "evidence/report/annotate/function_choice.hpp"
#include "evidence/report/annotate/function_source.hpp"
#include "evidence/sections/change/change_attribution.hpp"

namespace assay {

// One arm's side of a function.
struct FunctionInArm {
  FunctionLines lines;
  FunctionSource source;
};

// Shares of all samples: self and total. Without the text, there is a row for each sampled line.
std::vector<AnnotatedRow> rows_of_shares(const FunctionInArm& function, const LineProfile& profile);

// The diff of the two texts, with each line's time per call in both arms, and its change.
std::vector<AnnotatedRow> rows_of_changes(const PerArm<FunctionInArm>& function,
                                          const ScaledProfiles& profiles, const CallTime& time);

// Leaves out, if there are many rows, those that are far from any figure or edit.
std::vector<AnnotatedRow> without_cold_rows(std::vector<AnnotatedRow> rows);

}  // namespace assay
