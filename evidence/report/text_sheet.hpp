#pragma once

// What all text for a terminal is laid out with.

#include "evidence/report/report.hpp"

namespace assay {

// `glance` leaves room for a few cases on a screen; `screen` fits one; `full` leaves nothing out.
enum class Detail { glance, screen, full };

std::size_t by_detail(Detail detail, std::size_t glance, std::size_t screen, std::size_t full);

// `code` is an SGR sequence's, such as "1;32". Without colour the text stays as it is.
std::string styled(std::string_view text, std::string_view code, const ReportOptions& options);

std::string verdict_text(Verdict verdict, std::size_t width, const ReportOptions& options);
// The same, with the gain in place of a pass.
std::string verdict_text(Verdict verdict, std::optional<Gain> gain, std::size_t width,
                         const ReportOptions& options);

struct PlacedName {
  std::string name;                  // a function's
  std::optional<std::string> place;  // its source, or its module
};

// "table‹…›::find  table.h:12" for each, in at most `columns` unless whole names are asked for.
std::vector<std::string> placed_names(const std::vector<PlacedName>& functions, int columns,
                                      const ReportOptions& options);

// Lines under a label in the margin. Users' text passes through `printable`.
class Sheet {
 public:
  explicit Sheet(const ReportOptions& options) : options_(options) {}

  std::size_t room() const;
  const ReportOptions& options() const { return options_; }

  // Shows `label` unless the line before has the same.
  void line(std::string_view label, std::string_view text);

  // The same for text that is printable already, and may be styled.
  void styled_line(std::string_view label, std::string_view text);

  // Wraps at spaces. Further lines are indented by two.
  void paragraph(std::string_view label, std::string_view text, std::string_view first_indent = "");

  // The same with every line indented alike.
  void indented_paragraph(std::string_view label, std::string_view text, std::size_t indent);

  const std::string& text() const { return text_; }

 private:
  void wrap(std::string_view label, std::string_view text, std::string_view first_indent,
            std::string_view later_indent);

  const ReportOptions& options_;
  std::string_view label_;
  std::string text_;
};

}  // namespace assay
