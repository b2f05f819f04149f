#include "evidence/report/html/html_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <unordered_map>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/html/html_page.hpp"
#include "evidence/report/html/html_sections.hpp"
#include "evidence/report/html/study_html.hpp"
#include "evidence/report/overview.hpp"
#include "evidence/report/reach_text.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

// Each section is an element of its own, which the page parses only when its case is opened. Cases share
// those that are equal, such as their build's.
class SectionStore {
 public:
  std::int64_t add(const json::Value& section) {
    const auto [entry, is_new] = ids_.emplace(json::write(section, json::Layout::compact), ids_.size());
    if (is_new) html_ += html_data(fmt::format("section-{}", entry->second), section);
    return entry->second;
  }

  const std::string& html() const { return html_; }

 private:
  std::unordered_map<std::string, std::int64_t> ids_;
  std::string html_;
};

json::Value case_entry(const Evidence& evidence, const Overview& overview, const ReportOptions& options,
                       SectionStore& store) {
  constexpr std::size_t kFlameNodesInAll = 200'000;
  CasePage page{evidence, std::clamp<std::size_t>(kFlameNodesInAll / overview.cases.size(), 200, 20'000)};
  page.annotation = &options.annotation;
  fill_case_page(page);
  json::Array sections;
  for (auto& section : page.sections) sections.emplace_back(store.add(std::move(section)));

  const Record& record = evidence.record;
  CaseView cells = view_of(record);
  if (overview.compares && !record.comparison) cells = {.value = cells.value};
  return json::Object{{"name", record.workload.name},
                      {"verdict", std::string(name_of(record.verdict))},
                      {"heading", std::string(heading_of(record))},
                      {"baseline", cells.baseline},
                      {"value", cells.value},
                      {"change", cells.change},
                      {"interval", cells.interval},
                      {"hottest", abbreviate(cells.hottest_function, 200)},
                      {"gate", gate_position(record)},
                      {"sections", std::move(sections)}};
}

json::Value index_of_report(const Report& report, const Overview& overview, const ReportOptions& options,
                            SectionStore& store) {
  json::Array cases;
  for (const Evidence* evidence : overview.cases)
    cases.push_back(case_entry(*evidence, overview, options, store));
  const auto list = [](const std::vector<std::string>& names) {
    return json::Array(names.begin(), names.end());
  };
  return json::Object{{"compares", overview.compares},   {"cases", std::move(cases)},
                      {"added", list(report.added)},     {"removed", list(report.removed)},
                      {"skipped", list(report.skipped)}, {"unmeasured", list(report.unmeasured)}};
}

std::string header_facts(const Report& report, const Overview& overview) {
  std::string html;
  const auto add = [&](std::string_view name, const std::string& value_html) {
    if (!value_html.empty()) html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value_html);
  };
  if (overview.cases.size() > 1 && overview.geometric_mean)
    add("Geometric mean", format_change(*overview.geometric_mean));
  add("Source", html_text(revisions_of(overview.identity)));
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
  std::string headline = overview.headline;
  headline[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(headline[0])));
  const char* warning =
      "<p class=\"warning\" role=\"alert\">This evidence does not verify. Do not rely on the figures "
      "below.</p>";
  return fmt::format(
      "<header class=\"{0}\"><p class=\"masthead\"><span class=\"brand\">Assay</span><span "
      "class=\"badge\">{4}</span></p>"
      "<h1>{1}</h1>{2}<dl>{3}</dl></header>\n",
      name_of(overview.verdict), html_text(headline), report.verifies ? "" : warning,
      header_facts(report, overview), heading_of(overview.verdict, overview.gain));
}

std::string reach_table_html(const std::vector<std::array<std::string, 2>>& rows) {
  std::string html = "<div class=\"scroll\"><table>";
  for (const auto& [code, text] : rows) {
    html += fmt::format(R"(<tr><td class="code">{}</td><td class="text">{}</td></tr>)",
                        html_text(abbreviate(code, 300)), html_text(abbreviate(text, 300)));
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
                        reach_table_html(rows));
  }
  if (const std::string doubts = doubts_sentence(reach); !doubts.empty())
    html += "<p>" + html_text(doubts) + "</p>";
  rows.clear();
  for (const UnrunEdit& edit : reach.unrun_edits) {
    if (rows.size() < kMostEdits) rows.push_back({edit.name, place_of(edit)});
  }
  if (const std::size_t rest = reach.unrun_edits.size() - rows.size(); rest > 0)
    rows.push_back({fmt::format("and {} more", rest), "suite.json lists them"});
  if (!rows.empty()) html += "<h3>" + unrun_sentence(reach) + "</h3>" + reach_table_html(rows);
  return html.empty() ? html : "<section class=\"card reach\">" + html + "</section>\n";
}

// Mail programs and previews run no script, and still show this.
std::string scriptless_html(const Overview& overview) {
  if (overview.cases.empty()) return "";
  std::string html = "<noscript><dl class=\"card\">";
  for (const Evidence* evidence : overview.cases) {
    const Record& record = evidence->record;
    html += fmt::format("<dt><code>{}</code>: {}</dt><dd>{}</dd>", html_text(record.workload.name),
                        heading_of(record), html_text(shown_conclusion(record)));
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
  SectionStore store;
  const json::Value index = index_of_report(report, overview, options, store);
  std::string rankings;
  for (const ReportedRanking& each : report.rankings) rankings += ranking_html(each.ranking);
  const std::string body = header_html(report, overview) + reach_html(report) + "<main>" +
                           families_html(overview.families) + "</main>\n" + scriptless_html(overview) +
                           rankings + footer_html(report) + html_data("report-index", index) + store.html();
  const std::string script =
      fmt::format("{}{}{}{}{}", report_asset("elements.js"), report_asset("scales.js"),
                  report_assets_ending("_view.js"), report_asset("suite.js"), report_asset("report.js"));
  const std::string subject =
      overview.cases.size() == 1 ? abbreviate(report.cases[0].record.workload.name, 80) : overview.headline;
  out << html_page(fmt::format("Assay: {}: {}", heading_of(overview.verdict, overview.gain), subject), body,
                   script);
}

}  // namespace assay
