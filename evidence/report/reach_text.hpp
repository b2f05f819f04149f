#pragma once

// What every format says of a run with --only-affected. Each sentence is empty if there is nothing to say.

#include "evidence/record/survey.hpp"

namespace assay {

std::string unaffected_sentence(std::size_t cases);

// The commonest reasons for which cases were measured that were not seen to run changed code.
std::string doubts_sentence(const ReachSummary& reach);

// Leads up to the list of the edited functions that no case runs.
std::string unrun_sentence(const ReachSummary& reach);

// "src/codec.cpp:12"; empty if it is not known.
std::string place_of(const UnrunEdit& edit);

}  // namespace assay
