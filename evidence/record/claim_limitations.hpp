#pragma once

#include "evidence/record/record.hpp"

namespace assay {

// What keeps a claimed gain from being shown, or a precision from being reached. It comes after the other
// rules, and tells those that speak of the gate's limit that this is a gain.
void add_claim_limitations(const Observations& observations, const Edition& edition, Record& record);

}  // namespace assay
