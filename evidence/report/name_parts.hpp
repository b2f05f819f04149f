// Which parts of a demangled C++ name matter most. Any text is accepted: brackets that do not match are text.
#pragma once

#include "evidence/report/names.hpp"

namespace assay {

// From the last to be given up to the first.
enum class NamePart : char {
  core,      // the function's own name; for a lambda also its function's, for an operator its class
  owner,     // the class or namespace that holds it
  outer,     // further scopes, and the return type
  contents,  // of its outermost angle brackets and parentheses
  tag,       // such as [abi:cxx11]
};

// One for each byte of `name`.
std::vector<NamePart> parts_of_name(std::string_view name, NameKind kind);

// A letter, a digit, an underscore, or a byte of a character beyond ASCII.
bool is_name_byte(char byte);

}  // namespace assay
