#pragma once

#include <string>
#include <string_view>

namespace assay {

// What a file without a byte order mark may be in.
enum class Unmarked {
  utf8,
  spreadsheet,  // also UTF-16 that starts with an ASCII character, or Windows-1252
};

// A file's text in UTF-8, without its byte order mark. What UTF-16 or Windows-1252 does not define becomes
// U+FFFD; stray bytes in UTF-8 stay as they are.
std::string decode_text(std::string_view bytes, Unmarked unmarked);

}  // namespace assay
