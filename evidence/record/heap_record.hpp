#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// Whether the plan's metric or one of its budgets is read from a heap profile.
bool gates_on_heap(const Plan& plan);

// Whether both arms of a comparison ran under the heap profiler, so that their times say little.
bool compares_heap(const Observations& observations);

// Adds `heap` and its limitations. Needs a heap profile, and the record's budgets.
void add_heap_profile(const Observations& observations, Record& record);

}  // namespace assay
