#pragma once

// A causal profile in a terminal. `room` is a line's width in characters. What there is none of is empty.

#include "evidence/report/text_sheet.hpp"
#include "evidence/sections/causal/causal_summary.hpp"

namespace assay {

// What the figures below it mean. Needs an experiment.
std::string causal_heading(const CausalSummary& causal);

// A table of the best targets, each with a sketch of its curve.
std::vector<std::string> causal_target_lines(const CausalSummary& causal, std::size_t most, std::size_t room,
                                             const ReportOptions& options);

// The best targets' curves, with each point's interval drawn on one scale.
std::vector<std::string> causal_curve_lines(const CausalSummary& causal, std::size_t most, std::size_t room,
                                            const ReportOptions& options);

std::string causal_decoys_text(const CausalSummary& causal, std::size_t most, const ReportOptions& options);

// The sum for each kind, then the longest waits with the code that held them up.
std::vector<std::string> causal_wait_lines(const CausalSummary& causal, std::size_t most,
                                           const ReportOptions& options);

}  // namespace assay
