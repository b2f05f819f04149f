#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// Adds none unless there is a timeline.
void add_timeline_limitations(const Observations& observations, const Edition& edition,
                              Limitations& limitations);

}  // namespace assay
