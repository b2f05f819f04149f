#pragma once

#include "evidence/observation/limitation.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// Adds none unless there is a timeline.
void add_timeline_limitations(const Observations& observations, Limitations& limitations);

}  // namespace assay
