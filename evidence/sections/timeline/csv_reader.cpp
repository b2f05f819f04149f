#include "evidence/sections/timeline/csv_reader.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

std::string_view after_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

std::int64_t line_ends_in(std::string_view text) {
  std::int64_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_line_end(text[i]) && text.substr(i, 2) != "\r\n") ++count;
  }
  return count;
}

}  // namespace

bool CsvReader::next_row() {
  constexpr std::size_t kMaxFields = 16384;  // as many as a spreadsheet has
  if (rest_.empty()) return false;
  line_ = next_line_;
  // The strings are reused, which spares a large file most allocations.
  std::size_t count = 0;
  for (bool has_more = true; has_more;) {
    if (count == kMaxFields) throw Error("the row has more than {} fields", kMaxFields);
    if (count == fields_.size()) fields_.emplace_back();
    read_field(fields_[count++]);
    has_more = rest_.starts_with(delimiter_);
    if (has_more) rest_.remove_prefix(1);
  }
  fields_.resize(count);
  has_line_end_ = !rest_.empty();
  if (has_line_end_) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  ++next_line_;
  return true;
}

void CsvReader::read_field(std::string& field) {
  rest_ = after_spaces(rest_);
  if (rest_.starts_with('"')) return read_quoted(field);
  const auto end =
      std::find_if(rest_.begin(), rest_.end(), [&](char c) { return c == delimiter_ || is_line_end(c); });
  field.assign(rest_.begin(), end);
  rest_.remove_prefix(field.size());
  field.erase(field.find_last_not_of(' ') + 1);
}

void CsvReader::read_quoted(std::string& field) {
  field.clear();
  // Each turn starts at a quote: the opening one, or the second of a pair.
  for (bool is_first = true; rest_.starts_with('"'); is_first = false) {
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) throw Error("a quote is opened and never closed");
    const std::size_t start = is_first ? 1 : 0;
    field += rest_.substr(start, close - start);
    rest_.remove_prefix(close + 1);
  }
  next_line_ += line_ends_in(field);
  rest_ = after_spaces(rest_);
  if (!rest_.empty() && rest_.front() != delimiter_ && !is_line_end(rest_.front())) {
    throw Error("there is text after a closing quote; a quote inside a field is written twice");
  }
}

}  // namespace assay
