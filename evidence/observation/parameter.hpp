#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// What one alternative has for a `--parameter`, or for an argument of its benchmark family.
struct ParameterValue {
  std::string name;
  std::string value;

  bool operator==(const ParameterValue&) const = default;

  void describe(auto& field) {
    field("name", name, symbol_text("The parameter's name."));
    field("value", value, "Its value, as text.");
  }
};

using ParameterValues = std::vector<ParameterValue>;  // in the order in which they were declared

}  // namespace assay
