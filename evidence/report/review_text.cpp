#include "evidence/report/review_text.hpp"

#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "evidence/report/markdown_text.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/review_view.hpp"

namespace assay {
namespace {

std::string review_as_markdown(const ReviewView& view) {
  std::string text;
  for (const ReviewTopic& topic : view.topics) {
    text += fmt::format("**{}**\n\n", topic.title);
    for (const ReviewNote& note : topic.notes)
      text += fmt::format("- {}{}{}\n", short_code(note.subject), note.subject.empty() ? "" : " ",
                          short_prose(note.text));
    text += "\n";
  }
  if (!view.lines_to_paste.empty()) {
    // No line can close the fence, since each starts with a key or an option.
    text += fmt::format("{}\n\n```text\n{}\n```\n\n", markdown_prose(view.before_lines),
                        join(view.lines_to_paste, "\n"));
  }
  return view.after_lines.empty() ? text : text + markdown_prose(view.after_lines) + "\n\n";
}

// Breaks a line at single spaces after its first, so that it still works when pasted. Git reads an indented
// line as the rest of a trailer. The text of an option is in apostrophes, which a backslash continues.
std::string folded(std::string_view line, std::size_t width) {
  const bool is_option = line.starts_with('-');
  const std::string_view line_end = is_option ? " '\\" : "";
  std::string text;
  std::size_t column = 0;
  for (std::size_t from = 0, to = line.find(' '); from < line.size(); from = to) {
    do {
      to = std::min(line.find(' ', to + 1), line.size());
    } while (to + 1 < line.size() && (line[to - 1] == ' ' || line[to + 1] == ' '));
    std::string_view piece = line.substr(from, to - from);
    if (from > 0 && column + columns_of(piece) + line_end.size() > width) {
      const std::string_view line_start = is_option ? "'" : "  ";
      text += fmt::format("{}\n{}", line_end, line_start);
      column = line_start.size();
      piece.remove_prefix(1);
    }
    text += piece;
    column += columns_of(piece);
  }
  return text + "\n";
}

}  // namespace

std::string review_text(const Suite& suite, std::size_t most, const ReportOptions& options) {
  const ReviewView view = review_view_of(suite, most);
  Sheet sheet(options);
  for (const ReviewTopic& topic : view.topics) {
    for (const ReviewNote& note : topic.notes)
      sheet.paragraph(topic.label, note.subject.empty() ? note.text : note.subject + "  " + note.text);
  }
  sheet.paragraph("accept", view.before_lines);
  std::string text = sheet.text();
  for (const std::string& line : view.lines_to_paste) text += folded(line, options.width);
  Sheet after(options);
  after.paragraph("", view.after_lines);
  return text + after.text();
}

std::string review_markdown(const Report& report) {
  constexpr std::size_t kMostBytes = 16'000;
  for (std::size_t most = 40;; most /= 2) {
    std::string text = review_as_markdown(review_view_of(report, most));
    if (text.size() <= kMostBytes || most == 0) return text;
  }
}

}  // namespace assay
