#pragma once

#include "evidence/limitation/limitation.hpp"
#include "evidence/observation/heap_profile.hpp"

namespace assay {

// What the profile cannot show. docs/heap.md lists the codes.
Limitations heap_limitations(const HeapProfile& profile);

}  // namespace assay
