#pragma once

// What may be concluded from another tool's results. Each needs `observations.imported`, or
// `record.imported`.

#include "evidence/record/record.hpp"

namespace assay {

// With the arms' summaries. A comparison never passes, since nothing shows that the machine stayed the same.
Experiment assess_import(const Observations& observations, const Edition& edition);

void add_import_limitations(const Observations& observations, const Edition& edition, const Record& record,
                            Limitations& limitations);

}  // namespace assay
