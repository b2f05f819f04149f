#pragma once

#include <algorithm>

#include "evidence/record/suite.hpp"

namespace assay {

// The suite's geometric mean, unless a case fell to zero where higher is better, which is no finite factor.
inline std::optional<double> shown_geometric_mean(const Suite& suite) {
  const auto fell_to_zero = [](const SuiteCase& row) {
    return row.worsening > 1 && row.ratio->estimate <= 0;
  };
  return std::ranges::any_of(suite.cases, fell_to_zero) ? std::nullopt : suite.geometric_mean;
}

}  // namespace assay
