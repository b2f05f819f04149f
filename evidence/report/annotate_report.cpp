#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <utility>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/annotate/annotation.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/overview.hpp"
#include "evidence/report/text_sheet.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostAnnotatedFunctions = 3;

class AnnotationPrinter {
 public:
  explicit AnnotationPrinter(const ReportOptions& options) : options_(options) {}

  void add_case(const Record& record, const std::vector<Annotation>& annotations) {
    const CaseView view = view_of(record);
    const bool has_change = record.comparison && !view.change.empty();
    text_ += fmt::format(
        "{}{}{}\n", text_.empty() ? "" : "\n",
        in_style(fmt::format("{:<10}  {}", heading_of(record),
                             short_name(record.workload.name, options_.name_width(options_.width / 2),
                                        NameKind::other)),
                 "1"),
        has_change ? fmt::format("  {} ({})", view.change, view.interval) : "");
    std::string last_legend;
    std::vector<std::string> names;
    names.reserve(annotations.size());
    for (const Annotation& annotation : annotations) names.push_back(annotation.function);
    names = short_names(names, options_.name_width(options_.width / 2));
    for (std::size_t i = 0; i < annotations.size(); ++i) {
      const Annotation& annotation = annotations[i];
      const std::string legend = annotation.rows.empty() ? last_legend : annotation.legend;
      if (std::exchange(last_legend, legend) != legend) text_ += "\n" + in_style(legend, "2") + "\n";
      add_function(annotation, names[i]);
    }
  }

  const std::string& text() const { return text_; }

 private:
  std::string in_style(const std::string& text, std::string_view code) const {
    return code.empty() ? text : styled(text, code, options_);
  }

  void add_function(const Annotation& annotation, const std::string& name) {
    text_ +=
        fmt::format("\n{}  {}{}\n", in_style(name, "1"),
                    annotation.file.empty() ? "" : printable(annotation.file) + "  ", annotation.summary);
    for (const std::string& note : annotation.notes) text_ += "  " + printable(note) + "\n";
    if (annotation.rows.empty()) return;
    std::size_t number_width = 4;
    for (const AnnotatedRow& row : annotation.rows) {
      for (const std::string& number : row.numbers) number_width = std::max(number_width, number.size());
    }
    const std::vector<std::string> titles =
        annotation.compares ? std::vector<std::string>{"old", "new"} : std::vector<std::string>{"line"};
    text_ += in_style(cells_text(annotation.columns, annotation.columns.size(), kFigureWidth) +
                          cells_text(titles, titles.size(), number_width + 1),
                      "2") +
             "\n";
    for (const AnnotatedRow& row : annotation.rows) {
      std::string line = in_style(cells_text(row.figures, annotation.columns.size(), kFigureWidth),
                                  style_of_heat(row.heat)) +
                         in_style(cells_text(row.numbers, titles.size(), number_width + 1), "2") +
                         code_text(row);
      line.erase(line.find_last_not_of(' ') + 1);
      text_ += line + "\n";
    }
  }

  static std::string cells_text(std::vector<std::string> cells, std::size_t count, std::size_t width) {
    cells.resize(count);
    std::string text;
    for (const std::string& cell : cells) text += fmt::format("{:>{}}", cell, width);
    return text;
  }

  static const char* style_of_heat(double heat) {
    constexpr double kHot = 0.5;
    constexpr double kWarm = 0.1;
    if (std::abs(heat) < kWarm) return "";
    if (heat < 0) return heat < -kHot ? "1;32" : "32";
    return heat > kHot ? "1;31" : "31";
  }

  std::string code_text(const AnnotatedRow& row) const {
    constexpr std::array kMarks{"  ", "- ", "+ ", "= ", "⋮ "};
    constexpr std::array kStyles{"", "35", "36", "2", "2"};
    const auto kind = static_cast<std::size_t>(row.kind);
    const std::string callee =
        row.callee.empty() ? "" : in_style("  → " + short_name(row.callee, options_.name_width(40)), "2");
    return " " + in_style(kMarks[kind] + row.text, kStyles[kind]) + callee;
  }

  static constexpr std::size_t kFigureWidth = 10;

  const ReportOptions& options_;
  std::string text_;
};

}  // namespace

void write_annotate_report(const Report& report, const ReportOptions& options, std::ostream& out) {
  AnnotationPrinter printer(options);
  bool has_profile = false;
  bool has_lines = false;
  const Overview overview = overview_of(report);
  for (const Evidence* evidence : overview.cases) {
    has_profile |= evidence->observations.arms[options.arm].cpu_profile.has_value();
    const auto annotations = annotate(*evidence, options.annotation, kMostAnnotatedFunctions);
    has_lines |= std::ranges::any_of(annotations, [](const Annotation& each) { return !each.rows.empty(); });
    if (!annotations.empty()) printer.add_case(evidence->record, annotations);
  }
  if (!report.verifies && !has_profile)
    throw Error("this evidence does not verify, so its profiles are not read");
  if (!has_profile) {
    throw Error(
        "this evidence holds no CPU profile{}: none was taken, or its trace was withheld. Measure with "
        "--profile cpu.",
        options.arm == Arm::subject ? "" : " of a baseline");
  }
  if (!has_lines) {
    throw Error(
        "{} no debug information, so no sample has a line. Compile with -g, which does not change the code, "
        "and measure again.",
        options.annotation.functions.empty() ? "the sampled functions of the project have"
                                             : "that function has");
  }
  out << printer.text();
}

}  // namespace assay
