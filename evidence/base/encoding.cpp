#include "evidence/base/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

struct Encoding {
  const char* name;  // iconv's
  std::size_t unit_bytes;
};

constexpr Encoding kUtf16Little{"UTF-16LE", 2};
constexpr Encoding kUtf16Big{"UTF-16BE", 2};
constexpr Encoding kWindows1252{"CP1252", 1};

// Half a unit at the end is dropped.
std::string utf8_from(const Encoding& encoding, std::string_view bytes) {
  const iconv_t opened = ::iconv_open("UTF-8", encoding.name);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw Error("the text is in {}, for which this system's C library has no converter", encoding.name);
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, ::iconv_close);

  std::string text;
  std::array<char, 1 << 14> buffer;
  char* from = const_cast<char*>(bytes.data());  // iconv only reads it
  std::size_t from_left = bytes.size();
  while (from_left >= encoding.unit_bytes) {
    char* to = buffer.data();
    std::size_t to_left = buffer.size();
    const bool is_undefined = ::iconv(opened, &from, &from_left, &to, &to_left) == SIZE_MAX && errno != E2BIG;
    text.append(buffer.data(), to);
    if (is_undefined && from_left >= encoding.unit_bytes) {
      text += "\uFFFD";
      from += encoding.unit_bytes;
      from_left -= encoding.unit_bytes;
    }
  }
  return text;
}

// Files in UTF-8 may hold a few stray bytes, since names are not checked; those in a code page hold nothing
// that decodes.
bool is_in_code_page(std::string_view bytes) {
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  if (std::all_of(bytes.begin(), bytes.end(), is_ascii)) return false;
  const std::string decodable = replace_all(valid_utf8(bytes), "\uFFFD", "");
  return !contains(bytes, "\uFFFD") && std::all_of(decodable.begin(), decodable.end(), is_ascii);
}

}  // namespace

std::string decode_text(std::string_view bytes, Unmarked unmarked) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return std::string(bytes.substr(3));
  if (bytes.starts_with("\xFF\xFE")) return utf8_from(kUtf16Little, bytes.substr(2));
  if (bytes.starts_with("\xFE\xFF")) return utf8_from(kUtf16Big, bytes.substr(2));
  if (unmarked == Unmarked::spreadsheet) {
    if (bytes.size() >= 2 && (bytes[0] == '\0') != (bytes[1] == '\0')) {
      return utf8_from(bytes[0] == '\0' ? kUtf16Big : kUtf16Little, bytes);
    }
    if (is_in_code_page(bytes)) return utf8_from(kWindows1252, bytes);
  }
  return std::string(bytes);
}

}  // namespace assay
