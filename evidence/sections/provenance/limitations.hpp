#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// Appends what the source, the builds and the host keep this evidence from showing.
void add_provenance_limitations(const Observations& observations, const Edition& edition,
                                Limitations& limitations);

}  // namespace assay
