#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// What the pairing and the statistics leave open. `record` has everything but its limitations and conclusion.
void add_experiment_limitations(const Observations& observations, const Edition& edition,
                                const Record& record, Limitations& limitations);

}  // namespace assay
