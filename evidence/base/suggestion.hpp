#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// The choice nearest to a mistyped `word`, if one is near. FROZEN: records hold its answers.
std::optional<std::string> nearest_choice(std::string_view word, const std::vector<std::string>& choices);

// " Did you mean X?" for that choice, or "".
std::string did_you_mean(std::string_view word, const std::vector<std::string>& choices);

}  // namespace assay
