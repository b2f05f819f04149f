#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/cpu_profile.hpp"

namespace assay {

// What cannot be concluded from this profile. Throws Error if it is malformed.
Limitations profile_limitations(const CpuProfile& profile, const Edition& edition);

}  // namespace assay
