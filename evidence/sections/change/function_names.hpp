#pragma once

// What stays of a function's name when the code around it changes. Any text is accepted.

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Without version namespaces (v4_8_1, __cxx11, lts_20230802), anonymous ones and the numbers of lambdas, also
// within template arguments.
std::string without_versions(std::string_view name);

// The parts of that between `::`, without template arguments and parameters. All copies of one function of
// the source share them. Never empty.
std::vector<std::string> scopes_of(std::string_view name);

// The last of those. Where that says little, as `operator()` does, the named scope around it comes first.
std::string unqualified_name(std::string_view name);

// From 0 to 1: how many neighbouring pairs of words and signs two names or pieces of source have in common
// (Dice's coefficient). Blanks do not count.
double likeness(std::string_view first, std::string_view second);

// `text` with `to` for each whole identifier `from`.
std::string with_identifier_replaced(std::string_view text, std::string_view from, std::string_view to);

}  // namespace assay
