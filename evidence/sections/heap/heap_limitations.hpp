#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/heap_profile.hpp"

namespace assay {

// What the profile cannot show. docs/heap.md lists the codes.
Limitations heap_limitations(const HeapProfile& profile, const Edition& edition);

}  // namespace assay
