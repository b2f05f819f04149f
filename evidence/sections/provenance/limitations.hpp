#pragma once

#include "evidence/observation/limitation.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// Appends what the source, the builds and the host keep this evidence from showing.
void add_provenance_limitations(const Observations& observations, Limitations& limitations);

}  // namespace assay
