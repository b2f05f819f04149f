#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// From best to worst, so that the verdict of several is their maximum.
enum class Verdict { measured, pass, inconclusive, regression, failed };
constexpr auto names_of(Verdict) {
  return enum_names("measured", "pass", "inconclusive", "regression", "failed");
}

inline constexpr int kExitUsage = 2;

constexpr int exit_code_of(Verdict verdict) {
  constexpr std::array kCodes{0, 0, 4, 1, 3};
  return kCodes[static_cast<std::size_t>(verdict)];
}

}  // namespace assay
