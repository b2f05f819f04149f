#pragma once

#include <string>
#include <string_view>

namespace assay {

// A linker symbol as a profile shows it: demangled, with its scopes and template arguments, but without
// return type, parameters, version or the suffix of a compiler's clone. So all copies of one function share a
// name, and so do its overloads.
std::string function_name(std::string_view symbol);

// What tells its overloads apart, such as "(char const*) const". Empty if the symbol does not say.
std::string function_parameters(std::string_view symbol);

}  // namespace assay
