#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// Adds `heap` and its limitations. Needs a heap profile, and the record's budgets.
void add_heap_profile(const Observations& observations, const Edition& edition, Record& record);

}  // namespace assay
