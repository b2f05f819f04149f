#include "evidence/sections/timeline/spreadsheet.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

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
