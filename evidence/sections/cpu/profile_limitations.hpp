#pragma once

#include "evidence/observation/cpu_profile.hpp"
#include "evidence/observation/limitation.hpp"

namespace assay {

// What cannot be concluded from this profile. Throws Error if it is malformed.
Limitations profile_limitations(const CpuProfile& profile);

}  // namespace assay
