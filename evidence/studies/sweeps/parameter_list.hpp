#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

struct Parameter {
  std::string name;
  std::vector<std::string> values;  // at least one, and no two alike
};

// A letter or `_`, and then letters, digits, `_` and inner hyphens.
bool is_parameter_name(std::string_view name);

// Reads NAME=ITEM,ITEM,... An item is a text, in which a backslash keeps a comma, a full stop or a backslash
// from meaning anything, or a range of numbers as `parse_size` reads them:
//
//   1..4   0..100:25   1K..64K:x4
//
// Throws Error naming the cause, also if there would be more than `most` values.
Parameter parse_parameter(std::string_view text, std::size_t most);

}  // namespace assay
