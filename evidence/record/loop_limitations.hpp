#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// How a benchmark's or callable's loop was run and timed, where that bears on the figures. `record` has its
// experiment and its budgets.
void add_loop_limitations(const Observations& observations, const Edition& edition, const Record& record,
                          Limitations& limitations);

}  // namespace assay
