#include "harness/guest/timeline/csv_row.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace assay::timeline::detail {

void CsvRow::separate() {
  if (!is_first_) out_ += ',';
  is_first_ = false;
}

CsvRow& CsvRow::text(std::string_view field) {
  separate();
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n'; };
  const bool is_padded = field.starts_with(' ') || field.ends_with(' ');
  if (!is_padded && std::none_of(field.begin(), field.end(), is_special)) {
    out_ += field;
    return *this;
  }
  out_ += '"';
  for (const char c : field) out_.append(c == '"' ? 2 : 1, c);
  out_ += '"';
  return *this;
}

CsvRow& CsvRow::inert_text(std::string_view field) {
  constexpr std::string_view kFormulaStarts = "=+-@\t\r";
  const std::size_t first = field.find_first_not_of('\'');
  if (first == std::string_view::npos || kFormulaStarts.find(field[first]) == std::string_view::npos) {
    return text(field);
  }
  return text(std::string(1, '\'').append(field));
}

CsvRow& CsvRow::number(std::optional<std::int64_t> field) {
  separate();
  std::array<char, 24> digits;
  if (field) out_.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), *field).ptr);
  return *this;
}

}  // namespace assay::timeline::detail
