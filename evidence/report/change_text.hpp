#pragma once

#include <functional>

#include "evidence/sections/change/change_attribution.hpp"

namespace assay {

// "+1.20 ms"
std::string signed_ns(double nanoseconds);

// "edited, was parse_old, mostly in malloc"; empty if there is nothing to note. The other functions that it
// names pass through `shorten`; without one they stay whole.
std::string change_notes(const FunctionChange& row,
                         const std::function<std::string(const std::string&)>& shorten = {});

}  // namespace assay
