#pragma once

// What may be concluded from another tool's results. Each needs `observations.imported`, or
// `record.imported`.

#include "evidence/record/record.hpp"

namespace assay {

// Whether an entry of `pairs` stands for many runs of a command, whose times are its batches. Long series are
// stored so. This one takes any observations.
bool holds_pooled_runs(const Observations& observations);

// With the arms' summaries. A comparison never passes, since nothing shows that the machine stayed the same.
Experiment assess_import(const Observations& observations, const Edition& edition);

void add_import_limitations(const Observations& observations, const Edition& edition, const Record& record,
                            Limitations& limitations);

}  // namespace assay
