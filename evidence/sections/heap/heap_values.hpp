#pragma once

#include "evidence/sections/heap/heap_scope.hpp"

namespace assay {

// Every metric of every scope, by full name. One that the profile cannot vouch for is left out, so that no
// gate passes because the hooks were blind.
std::map<std::string, double> heap_metric_values(const HeapProfile& profile);

}  // namespace assay
