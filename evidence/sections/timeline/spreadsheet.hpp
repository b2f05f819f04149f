// Undoes what spreadsheets do to the numbers of a CSV file when they save it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay {

// Reads the whole numbers of one column: 1234567, 1,234,567, 1.234.567, 1 234 567, 1234567.00 and
// 1,23457E+06.
class SavedIntegers {
 public:
  // Throws Error if `text` is no whole number, or could be either of two.
  std::int64_t read(std::string_view text);

  // Lets a column of large numbers show what 12.000 means in a column of small ones.
  void learn_from(const SavedIntegers& other) { group_mark_ = group_mark_ ? group_mark_ : other.group_mark_; }

  // If numbers were shortened to scientific notation: the step between the values that could be told apart.
  std::optional<double> rounding_step() const;

 private:
  std::int64_t read_scientific(std::string_view mantissa, std::string_view exponent);
  std::string digits_without_marks(std::string_view text);

  char group_mark_ = '\0';
  int most_digits_ = 0;  // in any mantissa; trailing zeros are not shown
  int largest_exponent_ = 0;
};

}  // namespace assay
