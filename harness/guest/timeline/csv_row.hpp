#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::timeline::detail {

// Appends one RFC 4180 row to a string, a field at a time.
class CsvRow {
 public:
  explicit CsvRow(std::string& out) : out_(out) {}

  CsvRow& text(std::string_view field);

  // For files that people open: text that a spreadsheet would run as a formula gets a leading apostrophe.
  // So does such text behind apostrophes of its own, which lets a reader undo it.
  CsvRow& inert_text(std::string_view field);

  // An absent number is an empty field.
  CsvRow& number(std::optional<std::int64_t> field);

  void end() { out_ += "\r\n"; }

 private:
  void separate();

  std::string& out_;
  bool is_first_ = true;
};

}  // namespace assay::timeline::detail
