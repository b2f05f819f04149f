#pragma once

#include "evidence/limitation/limitation.hpp"
#include "evidence/observation/cpu_profile.hpp"

namespace assay {

// What cannot be concluded from this profile. Throws Error if it is malformed.
Limitations profile_limitations(const CpuProfile& profile);

}  // namespace assay
