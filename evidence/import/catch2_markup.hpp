#pragma once

// Tells Catch2's markup from what the program printed around it and into it. Catch2 captures std::cout, but
// not printf, and nothing that is printed before or after the run.

#include <optional>
#include <string>
#include <string_view>

namespace assay {

// Where the first root element at or after `from` starts.
std::optional<std::size_t> find_catch2_root(std::string_view text, std::size_t from = 0);

// From valid UTF-8, a text of the same length that an XML parser can read. All in front of `root` is blank, a
// document type declaration too. After it, only comments and the elements that bear on benchmarks are still
// markup.
std::string only_catch2_markup(std::string text, std::size_t root);

}  // namespace assay
