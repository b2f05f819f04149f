#pragma once

#include "evidence/base/json/value.hpp"

namespace assay::json {

// The one spelling that RFC 8785 gives a value, whatever the spacing, key order and number format it was read
// in.
std::string canonical(const Value& value);

}  // namespace assay::json
