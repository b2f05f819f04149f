#pragma once

#include "evidence/gate/limitation.hpp"
#include "evidence/sections/change/change_attribution.hpp"

namespace assay {

// Appends what the ranking itself says cannot be concluded.
void add_change_limitations(const ChangeAttribution& attribution,
                            const std::vector<ComparedFunction>& compared, Limitations& limitations);

}  // namespace assay
