#include "evidence/sections/timeline/marks_csv.hpp"

#include <cmath>

#include "evidence/base/encoding.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/sections/timeline/csv_reader.hpp"
#include "evidence/sections/timeline/spreadsheet.hpp"

namespace assay {
namespace {

enum class MarksColumn { name, wall_time, steady_time, vm, rss, metadata };
constexpr auto names_of(MarksColumn) {
  return enum_names("name", "wall_time_us", "steady_time_ns", "vm_kb", "rss_kb", "metadata");
}

constexpr int kMaxLinesAboveHeader = 50;
constexpr std::string_view kZoneKey = "assay.zone_ns=";
constexpr std::string_view kDroppedKey = "assay.dropped=";

// Headers get retyped: "Steady Time ns" is still the column.
std::optional<MarksColumn> column_named(std::string_view heading) {
  std::string name = replace_all(trim(replace_all(heading, "\u00A0", " ")), "\uFEFF", "");
  for (char& c : name) c = c == ' ' ? '_' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return enum_named<MarksColumn>(name);
}

struct MarksHeader {
  std::string_view text;  // from the header's line on
  char delimiter = ',';
  std::int64_t line = 1;
};

// Two known columns are enough to recognise a header, so that a missing one can be named.
bool is_marks_header(std::string_view line, char delimiter) {
  try {
    CsvReader reader(line, delimiter);
    if (!reader.next_row()) return false;
    const auto is_known = [](const std::string& field) { return column_named(field).has_value(); };
    return std::count_if(reader.fields().begin(), reader.fields().end(), is_known) >= 2;
  } catch (const Error&) {
    return false;
  }
}

std::optional<MarksHeader> find_marks_header(std::string_view text) {
  for (int line = 1; line <= kMaxLinesAboveHeader + 1; ++line) {
    const std::size_t end = text.find_first_of("\r\n");
    for (const char delimiter : std::string_view(",;\t|")) {
      if (is_marks_header(text.substr(0, end), delimiter)) return MarksHeader{text, delimiter, line};
    }
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  return std::nullopt;
}

// Undoes the apostrophe that the writer puts before what a spreadsheet would run as a formula.
std::string_view without_formula_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  const bool is_guarded =
      first > 0 && first != std::string_view::npos && contains("=+-@\t\r", text.substr(first, 1));
  return text.substr(is_guarded ? 1 : 0);
}

// The number after `key` in the writer's own metadata.
std::optional<std::int64_t> own_number(std::string_view metadata, std::string_view key, std::int64_t most) {
  const std::size_t start = metadata.find(key);
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view rest = metadata.substr(start + key.size());
  const auto number = parse_integer(trim(rest.substr(0, rest.find(','))));
  if (!number || *number < 0 || *number > most) throw Error("the metadata has no valid number after {}", key);
  return number;
}

class MarksParser {
 public:
  explicit MarksParser(const MarksHeader& header)
      : reader_(header.text, header.delimiter, header.line), timeline_({}, true) {}

  std::int64_t line() const { return rounded_line_ && has_read_all_ ? *rounded_line_ : reader_.line(); }

  RepetitionTimeline read() {
    reader_.next_row();
    read_header();
    while (reader_.next_row()) {
      if (is_blank_row()) continue;
      // Files that were joined repeat the header.
      if (is_header_row()) {
        read_header();
      } else {
        read_row();
      }
    }
    has_read_all_ = true;
    return finish();
  }

 private:
  static constexpr std::int64_t kMaxNumber = std::int64_t{1} << 61;

  void read_header() {
    places_.clear();
    width_ = reader_.fields().size();
    for (std::size_t place = 0; place < width_; ++place) {
      const auto column = column_named(reader_.fields()[place]);
      if (column && !places_.emplace(*column, place).second) {
        throw Error("the header has the column {} twice", name_of(*column));
      }
    }
    for (const std::string_view name : names_of(MarksColumn{})) {
      const MarksColumn column = enum_named<MarksColumn>(name).value_or(MarksColumn::name);
      if (!places_.contains(column)) {
        throw Error("the header has no column {}; a marks file has {}", name, all_names<MarksColumn>());
      }
    }
  }

  // A file that was copied out of a Markdown page may end in the fence of its code block.
  bool is_blank_row() const {
    const auto& fields = reader_.fields();
    if (fields.size() == 1 && fields.front() == "```") return true;
    return std::all_of(fields.begin(), fields.end(), [](const auto& field) { return trim(field).empty(); });
  }

  bool is_header_row() const {
    const std::string_view time = cell(MarksColumn::steady_time);
    return !parse_integer(time) && column_named(time) == MarksColumn::steady_time;
  }

  // Some spreadsheets leave out the empty cells that end a row.
  std::string_view cell(MarksColumn column) const {
    const std::size_t place = places_.at(column);
    return place < reader_.fields().size() ? std::string_view(reader_.fields()[place]) : std::string_view();
  }

  void check_width() const {
    const auto& fields = reader_.fields();
    for (std::size_t place = width_; place < fields.size(); ++place) {
      if (trim(fields[place]).empty()) continue;
      throw Error("the row has {} fields and the header {}; a field that holds the delimiter needs quotes",
                  fields.size(), width_);
    }
    if (fields.size() < width_ && !reader_.row_has_line_end()) {
      throw Error("the file ends after {} of this row's {} fields; it may have been cut short", fields.size(),
                  width_);
    }
  }

  std::optional<std::int64_t> number(MarksColumn column) {
    const std::string_view text = trim(cell(column));
    if (text.empty()) return std::nullopt;
    try {
      SavedIntegers& integers = integers_[column];
      integers.learn_from(integers_[MarksColumn::steady_time]);
      return integers.read(text);
    } catch (const Error& error) {
      throw Error("{} '{}' {}", name_of(column), abbreviate(printable(text), 40), error.what());
    }
  }

  // A spreadsheet's row of totals would otherwise read as a mark far in the future.
  bool is_row_of_totals(std::int64_t time_ns) const {
    constexpr double kSpreadsheetPrecision = 1e-5;
    const std::string_view name = trim(cell(MarksColumn::name));
    const bool is_labelled = name.empty() || name == "Total" || name == "TOTAL" || name == "Sum";
    return is_labelled && sum_ns_ > latest_ns_ * (1 + 100 * kSpreadsheetPrecision) &&
           std::abs(time_ns - sum_ns_) <= sum_ns_ * kSpreadsheetPrecision;
  }

  void read_row() {
    check_width();
    const auto time_ns = number(MarksColumn::steady_time);
    if (!time_ns) throw Error("steady_time_ns is empty");
    if (sum_ns_ > 0 && is_row_of_totals(*time_ns)) return;
    sum_ns_ += *time_ns;
    if (*time_ns < -kMaxNumber || *time_ns > kMaxNumber) throw Error("steady_time_ns is out of range");
    if (!rounded_line_ && integers_[MarksColumn::steady_time].rounding_step()) rounded_line_ = reader_.line();
    number(MarksColumn::wall_time);  // only checked: a spreadsheet rarely keeps its 16 digits
    read_memory(*time_ns);

    const std::string_view name = without_formula_guard(cell(MarksColumn::name));
    const std::string_view metadata = without_formula_guard(cell(MarksColumn::metadata));
    if (trim(metadata).starts_with(kZoneKey)) {
      const std::int64_t duration_ns = own_number(metadata, kZoneKey, kMaxNumber).value_or(0);
      const auto thread = own_number(metadata, "assay.thread=", std::numeric_limits<int>::max());
      timeline_.add_zone({{1, static_cast<int>(thread.value_or(0))},
                          timeline_.zone_series(name),
                          *time_ns - duration_ns,
                          *time_ns});
    } else if (trim(metadata).starts_with(kDroppedKey)) {
      timeline_.counts().dropped +=
          own_number(metadata, kDroppedKey, kMaxNumber - timeline_.counts().dropped).value_or(0);
      return;
    } else {
      marks_.push_back({{}, *time_ns, {}, std::string(name), std::string(metadata)});
    }
    earliest_ns_ = std::min(earliest_ns_, *time_ns);
    latest_ns_ = std::max(latest_ns_, *time_ns);
  }

  void read_memory(std::int64_t time_ns) {
    const auto vm_kb = number(MarksColumn::vm);
    const auto rss_kb = number(MarksColumn::rss);
    if (vm_kb && rss_kb) return timeline_.add_memory({1, time_ns, *vm_kb, *rss_kb});
    if (vm_kb || rss_kb) throw Error("a row has both vm_kb and rss_kb, or neither");
  }

  void check_rounding() {
    constexpr double kLeastSteps = 10;
    const auto step_ns = integers_[MarksColumn::steady_time].rounding_step();
    timeline_.counts().time_step_ns = step_ns;
    if (!step_ns || latest_ns_ - earliest_ns_ >= *step_ns * kLeastSteps) return;
    throw Error(
        "steady_time_ns has been rounded to steps of {}, which leaves too little of this timeline. Import "
        "the original file, or format the column as a number without decimals before saving",
        format_ns(*step_ns));
  }

  RepetitionTimeline finish() {
    if (latest_ns_ < earliest_ns_) throw Error("there is a header, but no mark or zone");
    check_rounding();
    std::stable_sort(marks_.begin(), marks_.end(),
                     [](const auto& a, const auto& b) { return a.time_ns < b.time_ns; });
    for (SeenMark& mark : marks_) timeline_.add_mark(std::move(mark));
    return std::move(timeline_);
  }

  CsvReader reader_;
  RepetitionTimeline timeline_;
  std::map<MarksColumn, std::size_t> places_;
  std::size_t width_ = 0;
  std::map<MarksColumn, SavedIntegers> integers_;
  std::vector<SeenMark> marks_;
  double sum_ns_ = 0;
  std::int64_t earliest_ns_ = kMaxNumber;
  std::int64_t latest_ns_ = -kMaxNumber;
  std::optional<std::int64_t> rounded_line_;  // the first row whose time was rounded
  bool has_read_all_ = false;
};

}  // namespace

bool is_marks_csv(std::string_view bytes) {
  const std::string start = decode_text(bytes.substr(0, std::size_t{1} << 16), Unmarked::spreadsheet);
  return find_marks_header(start).has_value();
}

RepetitionTimeline read_marks_csv(std::string_view bytes, std::string_view file_name) {
  const std::string text = decode_text(bytes, Unmarked::spreadsheet);
  const auto header = find_marks_header(text);
  if (!header) {
    throw Error("{}:1: this is not a marks file: it has no header with {}", printable(file_name),
                all_names<MarksColumn>());
  }
  MarksParser parser(*header);
  try {
    return parser.read();
  } catch (const Error& error) {
    throw Error("{}:{}: {}", printable(file_name), parser.line(), error.what());
  }
}

}  // namespace assay
