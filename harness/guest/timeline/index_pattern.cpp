// Also compiled on systems other than Linux; see ../stand_ins.

#include <algorithm>
#include <array>
#include <assay/timeline/index_pattern.hpp>
#include <assay/timeline/sample.hpp>
#include <charconv>

namespace assay::timeline {
namespace {

constexpr int kMaxWidth = 64;

// Removes the leading characters that are in `set`, and returns them.
std::string_view take_any_of(std::string_view set, std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

int take_width(std::string_view& text) {
  int width = 0;
  for (const char digit : take_any_of("0123456789", text)) {
    width = width * 10 + (digit - '0');
    if (width > kMaxWidth) throw Error("has a width or precision above " + std::to_string(kMaxWidth));
  }
  return width;
}

bool is_signed_conversion(char conversion) { return conversion == 'd' || conversion == 'i'; }

}  // namespace

IndexPattern::IndexPattern(std::string_view pattern) {
  try {
    std::string_view rest = pattern;
    while (!rest.empty()) {
      if (rest.front() == '%' && !rest.starts_with("%%")) {
        rest = read_conversion(rest.substr(1));
        continue;
      }
      (conversion_ == '\0' ? before_ : after_) += rest.front();
      rest.remove_prefix(rest.front() == '%' ? 2 : 1);
    }
    if (conversion_ == '\0') throw Error("has no conversion");
  } catch (const Error& error) {
    throw Error("the pattern '" + std::string(pattern) + "' " + error.what() +
                "; it needs exactly one integer conversion, such as %d or %03d, and %% for a percent sign");
  }
}

std::string_view IndexPattern::read_conversion(std::string_view rest) {
  if (conversion_ != '\0') throw Error("has more than one conversion");
  flags_ = take_any_of("-+ #0", rest);
  width_ = take_width(rest);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    precision_ = take_width(rest);
  }
  const std::string_view length = take_any_of("hljzt", rest);
  if (rest.empty()) throw Error("ends inside a conversion");
  const bool is_length = length.size() < 2 || length == "ll" || length == "hh";
  if (!is_length || std::string_view("diuoxX").find(rest.front()) == std::string_view::npos) {
    throw Error("has a conversion that is not for an integer");
  }
  conversion_ = rest.front();
  return rest.substr(1);
}

std::string IndexPattern::digits_of(std::int64_t index) const {
  const auto bits = static_cast<std::uint64_t>(index);
  const std::uint64_t magnitude = is_signed_conversion(conversion_) && index < 0 ? -bits : bits;
  const int base = conversion_ == 'o' ? 8 : conversion_ == 'x' || conversion_ == 'X' ? 16 : 10;
  std::array<char, 24> buffer{};
  char* const start = buffer.data();
  std::string digits(start, std::to_chars(start, start + buffer.size(), magnitude, base).ptr);
  for (char& digit : digits) {
    if (conversion_ == 'X' && digit >= 'a') digit = static_cast<char>(digit - 'a' + 'A');
  }
  if (precision_ == 0 && index == 0) digits.clear();
  if (precision_ > std::ssize(digits)) digits.insert(0, precision_ - digits.size(), '0');
  if (conversion_ == 'o' && has_flag('#') && !digits.starts_with('0')) digits.insert(0, 1, '0');
  return digits;
}

std::string_view IndexPattern::prefix_of(std::int64_t index) const {
  if (is_signed_conversion(conversion_)) {
    if (index < 0) return "-";
    return has_flag('+') ? "+" : has_flag(' ') ? " " : "";
  }
  if (!has_flag('#') || index == 0) return "";
  return conversion_ == 'x' ? "0x" : conversion_ == 'X' ? "0X" : "";
}

std::string IndexPattern::format(std::int64_t index) const {
  const std::string_view prefix = prefix_of(index);
  std::string number = std::string(prefix) + digits_of(index);
  const auto padding = std::max<std::ptrdiff_t>(width_ - std::ssize(number), 0);
  if (has_flag('-')) {
    number.append(padding, ' ');
  } else if (has_flag('0') && precision_ < 0) {
    number.insert(prefix.size(), padding, '0');
  } else {
    number.insert(0, padding, ' ');
  }
  return before_ + number + after_;
}

}  // namespace assay::timeline
