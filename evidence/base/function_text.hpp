#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace assay {

// The definition in C or C++ `source` that line number `line` is part of, from its signature to its closing
// brace: the outermost block that is no namespace or class. The whole source if no such block is found.
std::string_view definition_around(std::string_view source, int line);

// For many lines of one source: all its definitions in order, and the one among them.
std::vector<std::string_view> definitions_in(std::string_view source);
std::string_view definition_around(std::string_view source, std::span<const std::string_view> definitions,
                                   int line);

}  // namespace assay
