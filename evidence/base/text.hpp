#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

std::string_view trim(std::string_view text);

// Keeps empty pieces, so n separators give n + 1 pieces.
std::vector<std::string> split(std::string_view text, char separator);

// Without their LF or CRLF; a final line break adds no empty line.
std::vector<std::string> split_lines(std::string_view text);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
std::string to_hex(std::string_view bytes);

// The whole of `text` as a number, whatever the locale; absent if it is not one or not finite.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

// Each byte that is not part of valid UTF-8 becomes U+FFFD.
std::string valid_utf8(std::string_view bytes);

// FROZEN: the next three also word stored records.

// One line that is safe for a terminal: control characters are spelled out as \xNN.
std::string printable(std::string_view text);

// At most `width` characters, ending in an ellipsis if some were cut.
std::string abbreviate(std::string_view text, std::size_t width);

// "1 pair", "2 pairs".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace assay
