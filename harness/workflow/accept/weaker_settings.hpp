#pragma once

#include "evidence/record/review.hpp"

namespace assay {

// A registration's keywords as options of `assay`, with their values. Its command stands under "--command".
using WrittenOptions = std::map<std::string, std::vector<std::string>>;

// Each way in which the registration of that name lets more pass `now` than it did `before`. Both must name
// the same folders. Throws Error if a value is malformed.
std::vector<WeakenedGate> weaker_settings(const std::string& name, const WrittenOptions& before,
                                          const WrittenOptions& now);

}  // namespace assay
