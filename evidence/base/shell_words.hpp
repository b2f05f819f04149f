#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Splits as a POSIX shell would, expanding nothing. Throws Error on an open quote, and on an unquoted
// operator such as `|` or `>`, which only a shell could carry out.
std::vector<std::string> split_shell_words(std::string_view line);

// A line that a shell, and `split_shell_words`, read back as `words`.
std::string quote_shell_words(const std::vector<std::string>& words);

}  // namespace assay
