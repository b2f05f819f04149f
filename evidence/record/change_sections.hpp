#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// Fills `build_differences` and `change_attribution`, with their limitations. Needs the record's comparison.
void add_change_sections(const Observations& observations, const Edition& edition, Record& record);

}  // namespace assay
