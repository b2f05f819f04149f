#pragma once

#include <string_view>

namespace assay {

// The definition in C or C++ `source` that line number `line` is part of, from its signature to its closing
// brace: the outermost block that is no namespace or class. The whole source if no such block is found.
std::string_view definition_around(std::string_view source, int line);

}  // namespace assay
