#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// " Did you mean X?" for the choice nearest to a mistyped `word`, or "" if none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& choices);

}  // namespace assay
