#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Reads RFC 4180 rows from text that outlives it. A row ends at CRLF, LF or CR, and spaces around a
// field are skipped.
class CsvReader {
 public:
  explicit CsvReader(std::string_view text, char delimiter = ',', std::int64_t first_line = 1)
      : rest_(text), delimiter_(delimiter), line_(first_line), next_line_(first_line) {}

  // False at the end of the text. Throws Error if a quote is not closed, or has text after it.
  bool next_row();

  const std::vector<std::string>& fields() const { return fields_; }
  std::int64_t line() const { return line_; }  // where the row starts
  bool row_has_line_end() const { return has_line_end_; }

 private:
  void read_field(std::string& field);
  void read_quoted(std::string& field);

  std::string_view rest_;
  char delimiter_;
  std::int64_t line_;
  std::int64_t next_line_;
  std::vector<std::string> fields_;
  bool has_line_end_ = false;
};

}  // namespace assay
