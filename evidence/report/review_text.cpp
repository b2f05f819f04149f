#include "evidence/report/review_text.hpp"

#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "evidence/report/markdown_text.hpp"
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
    // No line can close the fence, since each starts with a key, an option or our own words.
    text += fmt::format("{}\n\n```text\n{}\n```\n\n", markdown_prose(view.before_lines),
                        join(view.lines_to_paste, "\n"));
  }
  return view.after_lines.empty() ? text : text + markdown_prose(view.after_lines) + "\n\n";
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
  for (const std::string& line : view.lines_to_paste) text += line + "\n";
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
