#include "evidence/report/html/review_html.hpp"

#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "evidence/report/html/html_page.hpp"
#include "evidence/report/review_view.hpp"

namespace assay {

std::string review_html(const Report& report) {
  constexpr std::size_t kMostOnPage = 200;
  const ReviewView view = review_view_of(report, kMostOnPage);
  if (view.is_empty()) return "";
  std::string html = "<section class=\"card review\">";
  for (const ReviewTopic& topic : view.topics) {
    html += fmt::format("<h2>{}</h2><ul>", topic.title);
    for (const ReviewNote& note : topic.notes) {
      const std::string subject = note.subject.empty() ? "" : "<code>" + html_text(note.subject) + "</code> ";
      html += "<li>" + subject + html_text(note.text) + "</li>";
    }
    html += "</ul>";
  }
  if (!view.lines_to_paste.empty()) {
    std::vector<std::string> lines;
    lines.reserve(view.lines_to_paste.size());
    for (const std::string& line : view.lines_to_paste) lines.push_back(html_text(line));
    // Folded, since it stands before the finding that it is about.
    html += fmt::format("<details><summary>How to accept an intended change</summary><p>{}</p><pre>{}</pre>",
                        html_text(view.before_lines), join(lines, "\n"));
  }
  if (!view.after_lines.empty()) html += "<p>" + html_text(view.after_lines) + "</p>";
  if (!view.lines_to_paste.empty()) html += "</details>";
  return html + "</section>\n";
}

}  // namespace assay
