#pragma once

#include "evidence/observation/heap_profile.hpp"
#include "evidence/observation/limitation.hpp"

namespace assay {

// What the profile cannot show. docs/heap.md lists the codes.
Limitations heap_limitations(const HeapProfile& profile);

}  // namespace assay
