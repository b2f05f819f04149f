#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// What a comparison's verdict owes to the addresses of its code.
void add_layout_limitations(const Observations& observations, const Edition& edition,
                            const Experiment& comparison, Limitations& limitations);

}  // namespace assay
