// An old record verifies under its own rules, faults and all. These notes tell its reader which faults, since
// corrected, could have touched its verdict. No record holds them, so their words may change freely.
#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// A sentence for each. `record` must follow from `observations`.
std::vector<std::string_view> corrected_faults_of(const Record& record, const Observations& observations);

}  // namespace assay
