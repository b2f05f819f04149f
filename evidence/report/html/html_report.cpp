#include "evidence/report/html/html_report.hpp"

#include <fmt/format.h>

#include <array>
#include <ostream>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/html/case_pages.hpp"
#include "evidence/report/html/html_page.hpp"
#include "evidence/report/html/review_html.hpp"
#include "evidence/report/html/study_html.hpp"
#include "evidence/report/overview.hpp"
#include "evidence/report/reach_text.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

std::string header_facts(const Report& report, const Overview& overview) {
  std::string html;
  const auto add = [&](std::string_view name, const std::string& value_html) {
    if (!value_html.empty()) html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value_html);
  };
  if (overview.cases.size() > 1 && overview.geometric_mean)
    add("Geometric mean", format_change(*overview.geometric_mean));
  if (overview.sources.empty()) add("Source", html_text(revisions_of(overview.identity)));
  for (const auto& [revisions, cases] : overview.sources) {
    const std::string count = " (" + counted(std::ssize(cases), "case") + ")";
    add("Source", html_text(revisions) + (cases.size() < overview.cases.size() ? count : ""));
  }
  if (const HostFacts* host = overview.host)
    add("Machine", html_text(host->cpu + ", " + counted(host->usable_cores, "core")));
  add(overview.cases.empty()               ? (report.reach ? "Surveyed" : "Measured")
      : overview.cases[0]->record.imported ? "Imported"
                                           : "Measured",
      html_text(replace_all(overview.identity.started_at.substr(0, 16), "T", " ") + " UTC"));
  for (const auto& issue : issues_of(report)) {
    add("Issue", issue_url(issue)
                     ? fmt::format("<a href=\"{0}\" rel=\"noreferrer\">{0}</a>", html_text(issue))
                     : html_text(issue));
  }
  return html;
}

std::string header_html(const Report& report, const Overview& overview) {
  const char* warning =
      "<p class=\"warning\" role=\"alert\">This evidence does not verify. Do not rely on the figures "
      "below.</p>";
  return fmt::format(
      "<header class=\"{0}\"><p class=\"masthead\"><span class=\"brand\">Assay</span><span "
      "class=\"badge\">{4}</span></p>"
      "<h1>{1}</h1>{2}<dl>{3}</dl></header>\n",
      name_of(overview.verdict), html_text(as_heading(overview.headline)), report.verifies ? "" : warning,
      header_facts(report, overview), heading_of(overview.verdict, overview.gain));
}

std::string reach_table_html(const std::vector<std::array<std::string, 2>>& rows, NameKind kind) {
  std::string html = "<div class=\"scroll\"><table>";
  for (const auto& [code, text] : rows) {
    html += fmt::format(R"(<tr><td class="code">{}</td><td class="text">{}</td></tr>)",
                        name_html(code, 100, kind), html_text(abbreviate(text, 300)));
  }
  return html + "</table></div>";
}

// It needs no script, since it may be all that the page has.
std::string reach_html(const Report& report) {
  constexpr std::size_t kMostEdits = 500;
  if (!report.reach) return "";
  const ReachSummary& reach = *report.reach;
  std::string html;
  std::vector<std::array<std::string, 2>> rows;
  for (const UnaffectedRow& each : report.unaffected) rows.push_back({each.name, each.grounds});
  if (!rows.empty()) {
    html += fmt::format("<details><summary>{}</summary>{}</details>", unaffected_sentence(rows.size()),
                        reach_table_html(rows, NameKind::other));
  }
  if (const std::string doubts = doubts_sentence(reach); !doubts.empty())
    html += "<p>" + html_text(doubts) + "</p>";
  rows.clear();
  for (const UnrunEdit& edit : reach.unrun_edits) {
    if (rows.size() < kMostEdits) rows.push_back({edit.name, place_of(edit)});
  }
  if (const std::size_t rest = reach.unrun_edits.size() - rows.size(); rest > 0)
    rows.push_back({fmt::format("and {} more", rest), "suite.json lists them"});
  if (!rows.empty())
    html += "<h3>" + unrun_sentence(reach) + "</h3>" + reach_table_html(rows, NameKind::function);
  return html.empty() ? html : "<section class=\"card reach\">" + html + "</section>\n";
}

// A long list is folded away.
std::string unmeasured_html(std::string_view title, const std::vector<std::string>& names) {
  constexpr std::size_t kMostOnALine = 4;
  if (names.empty()) return "";
  std::vector<std::string> items;
  items.reserve(names.size());
  for (const std::string& name : names) items.push_back(name_html(name, 100, NameKind::other));
  if (names.size() <= kMostOnALine)
    return fmt::format(R"(<p class="unmeasured"><b>{}:</b> {}</p>)", title, join(items, ", "));
  return fmt::format(
      R"(<details class="unmeasured"><summary><b>{}:</b> {} cases</summary><ul><li>{}</li></ul></details>)",
      title, names.size(), join(items, "</li><li>"));
}

// Mail programs and previews run no script, and still show this.
std::string scriptless_html(const Overview& overview) {
  if (overview.cases.empty()) return "";
  std::string html = "<noscript><dl class=\"card\">";
  for (std::size_t i = 0; i < overview.cases.size(); ++i) {
    const Record& record = overview.cases[i]->record;
    const CaseView& view = overview.views[i];
    const bool is_plain_pass = record.verdict == Verdict::pass && !view.baseline.empty();
    html += fmt::format(
        "<dt><code>{}</code>: {}</dt><dd>{}</dd>", html_text(view.title(view.name)), heading_of(record),
        html_text(is_plain_pass
                      ? fmt::format("{} → {}: {} ({})", view.baseline, view.value, view.change, view.interval)
                      : shown_conclusion(record)));
  }
  return html + "</dl></noscript>\n";
}

std::string footer_html(const Report& report) {
  return fmt::format(
      "<footer><h2>Check it</h2><p>With the bundle that <code>assay pack</code> makes of this evidence, this "
      "recomputes every "
      "figure and runs nothing:</p><pre>{}</pre><p>That ties the bundle to this page; it does not show who "
      "measured. "
      "<code>assay replay</code> measures again.</p></footer>\n",
      html_text(verify_command_line(report)));
}

}  // namespace

void write_html_report(const Report& report, const ReportOptions& options, std::ostream& out) {
  const Overview overview = overview_of(report);
  std::string rankings;
  for (const ReportedRanking& each : report.rankings) rankings += ranking_html(each.ranking);
  std::string body = header_html(report, overview) + review_html(report);
  body += unmeasured_html("Removed", report.removed) + unmeasured_html("Left out", report.unmeasured) +
          unmeasured_html("Skipped", report.skipped) + unmeasured_html("Only in the candidate", report.added);
  body += reach_html(report) + "<main>" + families_html(overview.families) + "</main>\n";
  body +=
      scriptless_html(overview) + rankings + footer_html(report) + cases_data_html(report, overview, options);
  const std::string subject = overview.cases.size() == 1
                                  ? short_name(overview.views[0].name, 80, NameKind::other)
                                  : overview.headline;
  out << html_page(fmt::format("Assay: {}: {}", heading_of(overview.verdict, overview.gain), subject), body,
                   {"flame_frames.js", "_view.js", "report.js"});
}

}  // namespace assay
