#pragma once

#include "harness/workflow/rank/rank.hpp"

namespace assay {

// Prints the table, or else ranking.json, and returns the exit code. Then throws the Error that ended the
// ranking early, if one did.
int print_ranking(const RankResult& result, bool as_json);

}  // namespace assay
