#pragma once

#include "evidence/base/json/value.hpp"

namespace assay {

inline constexpr double kFigureTolerance = 1e-9;  // relative

struct Difference {
  std::string field;  // as in "comparison.order[3]"
  std::string stored;
  std::string recomputed;

  // "comparison", for the field above.
  std::string section() const { return field.substr(0, field.find_first_of(".[")); }
  std::string message() const;
};

// Every field in which two documents disagree, whatever the order of their keys. Whole numbers must be equal,
// and others within kFigureTolerance.
std::vector<Difference> differences_between(const json::Value& stored, const json::Value& recomputed);

}  // namespace assay
