#include "evidence/sections/timeline/spreadsheet.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

void append_code_point(char32_t code, std::string& out) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(0xFF80 >> trailing | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool is_little_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return is_little_endian ? second << 8 | first : first << 8 | second;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_code_point(code >= 0xD800 && code < 0xE000 ? U'\uFFFD' : code, text);
  }
  return text;
}

// It is Latin-1 but for these 32 codes.
std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u32string_view kFrom0x80 = U"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(kFrom0x80.size() == 32);
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    append_code_point(byte >= 0x80 && byte < 0xA0 ? kFrom0x80[byte - 0x80] : byte, text);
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

bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDecimalDigits) == std::string_view::npos;
}

// As in 12,345,678, for a `mark` of ','.
bool is_grouped_by(char mark, std::string_view text) {
  const std::vector<std::string> groups = split(text, mark);
  const auto is_full = [](const std::string& group) { return group.size() == 3 && is_all_digits(group); };
  return groups.size() > 1 && is_all_digits(groups[0]) && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), is_full);
}

Error not_a_whole_number() { return Error("is not a whole number of at most 64 bits"); }

}  // namespace

std::string decode_saved_text(std::string bytes) {
  const std::string_view view = bytes;
  if (view.starts_with("\xFF\xFE") || view.starts_with("\xFE\xFF")) {
    return from_utf16(view.substr(2), view[0] == '\xFF');
  }
  if (view.size() >= 2 && (view[0] == '\0') != (view[1] == '\0')) return from_utf16(view, view[1] == '\0');
  if (view.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (is_in_code_page(view)) return from_windows_1252(view);
  return bytes;
}

std::int64_t SavedIntegers::read(std::string_view text) {
  if (const auto plain = parse_integer(text)) return *plain;
  std::string spelled = replace_all(text, "\u2212", "-");
  for (const char* space : {"\u00A0", "\u202F", "\u2009"}) spelled = replace_all(spelled, space, " ");
  spelled = replace_all(spelled, "\u2019", "'");
  std::string_view number = trim(spelled);
  // Two ways to make a spreadsheet leave a long number alone.
  if (number.starts_with('\'')) number.remove_prefix(1);
  if (number.size() > 3 && number.starts_with("=\"") && number.ends_with('"')) {
    number = number.substr(2, number.size() - 3);
  }

  const int sign = number.starts_with('-') ? -1 : 1;
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  if (const std::size_t e = number.find_first_of("eE"); e != std::string_view::npos) {
    return sign * read_scientific(number.substr(0, e), number.substr(e + 1));
  }
  const std::string digits = digits_without_marks(number);
  const auto value = is_all_digits(digits) ? parse_integer(digits) : std::nullopt;
  if (!value) throw not_a_whole_number();
  return sign * *value;
}

std::string SavedIntegers::digits_without_marks(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last != std::string_view::npos && text.find_first_not_of('0', last + 1) == std::string_view::npos) {
    const char mark = text[last];
    const bool could_be_groups = is_grouped_by(mark, text);
    if (could_be_groups && text.find(mark) == last && group_mark_ == '\0') {
      throw Error("could be {} or {}000; format the column as plain digits", text.substr(0, last),
                  text.substr(0, last));
    }
    if (!could_be_groups || (text.find(mark) == last && group_mark_ != mark)) text = text.substr(0, last);
  }
  for (const char mark : std::string_view(",. '_")) {
    if (!is_grouped_by(mark, text)) continue;
    group_mark_ = mark;
    return replace_all(text, std::string(1, mark), "");
  }
  return std::string(text);
}

std::int64_t SavedIntegers::read_scientific(std::string_view mantissa, std::string_view exponent) {
  constexpr int kMaxExponent = 18;
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  std::string digits(mantissa);
  if (digits.size() > 1 && digits[1] != '.' && digits[1] != ',') throw not_a_whole_number();
  if (digits.size() > 1) digits.erase(1, 1);
  const auto power = is_all_digits(exponent) ? parse_integer(exponent) : std::nullopt;
  if (!is_all_digits(digits) || !power || *power > kMaxExponent) throw not_a_whole_number();

  const auto length = static_cast<std::size_t>(*power) + 1;
  if (digits.find_first_not_of('0', length) != std::string::npos) throw not_a_whole_number();
  most_digits_ = std::max(most_digits_, static_cast<int>(digits.size()));
  largest_exponent_ = std::max(largest_exponent_, static_cast<int>(*power));
  digits.resize(length, '0');
  const auto value = parse_integer(digits);
  if (!value) throw not_a_whole_number();
  return *value;
}

std::optional<double> SavedIntegers::rounding_step() const {
  const int lost_digits = largest_exponent_ + 1 - most_digits_;
  if (most_digits_ == 0 || lost_digits <= 0) return std::nullopt;
  return std::pow(10.0, lost_digits);
}

}  // namespace assay
