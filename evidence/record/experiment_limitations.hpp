#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// What the pairing and the statistics leave open. `record` has everything but its limitations and conclusion.
void add_experiment_limitations(const Observations& observations, const Record& record,
                                Limitations& limitations);

// Whether the two arms of a command are shown to print different things.
bool outputs_differ(const Pair& pair);

}  // namespace assay
