#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/family_view.hpp"
#include "evidence/report/markdown_text.hpp"
#include "evidence/report/overview.hpp"
#include "evidence/report/ranking_reports.hpp"
#include "evidence/report/reach_text.hpp"
#include "evidence/report/tables.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

// GitHub takes 65,536 characters in a comment; the rest is for the sender's own words.
constexpr std::size_t kMaxCommentBytes = 60'000;
constexpr std::size_t kOpenRows = 20;  // further cases are folded away
constexpr std::size_t kMostDetailedCases = 3;
constexpr std::size_t kMostDetailRows = 5;
constexpr std::size_t kMostListed = 30;

std::string verdict_word(Verdict verdict, std::optional<Gain> gain) {
  if (gain) return gain == Gain::faster ? "🚀 Faster" : "🚀 Better";
  constexpr std::array kWords{"⏱️ Measured", "✅ Pass", "⚠️ Inconclusive", "❌ Regression", "💥 Failed"};
  return kWords[static_cast<std::size_t>(verdict)];
}

Table cases_table(const Overview& overview) {
  Table table;
  table.columns = {{"Case", CellStyle::code}, {"Verdict", CellStyle::text}};
  if (overview.compares) {
    table.columns.insert(table.columns.end(), {{"Baseline"}, {"Candidate"}, {"Change"}, {"Interval"}});
  } else {
    table.columns.insert(table.columns.end(),
                         {{"Median call"}, {"Profiling cost"}, {"Interval"}, {"Hottest", CellStyle::code}});
  }
  for (const Evidence* evidence : overview.cases) {
    const Record& record = evidence->record;
    CaseView cells = view_of(record);
    if (overview.compares && !record.comparison) cells = {.value = cells.value};
    auto& row = table.rows.emplace_back(
        std::vector{record.workload.name, verdict_word(record.verdict, gain_of(record))});
    if (overview.compares) row.push_back(cells.baseline);
    row.insert(row.end(), {cells.value, cells.change, cells.interval});
    if (!overview.compares) row.push_back(abbreviate(cells.hottest_function, 60));
  }
  return table;
}

std::string issue_markdown(const std::string& issue) {
  if (const auto url = issue_url(issue)) return "<" + *url + ">";
  const std::string number = issue.substr(issue.starts_with('#') ? 1 : 0);
  const bool is_number = parse_integer(number) && std::isdigit(static_cast<unsigned char>(number[0])) != 0;
  return is_number ? "#" + number : short_code(issue);
}

// Writes the report with at most `extent` entries in any list.
class CommentWriter {
 public:
  CommentWriter(const Report& report, const Overview& overview, std::size_t extent)
      : report_(report), overview_(overview), extent_(extent) {}

  std::string write() {
    verdict();
    if (!overview_.cases.empty()) cases();
    text_ += families_markdown(overview_.families, std::min(extent_, kMostListed));
    if (report_.reach) reach(*report_.reach);
    unmeasured("Only in the candidate", report_.added);
    unmeasured("Removed", report_.removed);
    unmeasured("Skipped", report_.skipped);
    unmeasured("Left out", report_.unmeasured);
    details();
    limitations();
    rankings();
    how_to_check();
    return std::move(text_);
  }

 private:
  void paragraph(const std::string& markdown) { text_ += markdown + "\n\n"; }
  bool alone() const { return overview_.cases.size() == 1; }

  void verdict() {
    paragraph(fmt::format("## {}: {}", verdict_word(overview_.verdict, overview_.gain), overview_.headline));
    if (!report_.verifies)
      paragraph("> **This evidence does not verify.** Do not rely on the figures below.");
    if (alone()) paragraph(short_prose(shown_conclusion(overview_.cases[0]->record)));
  }

  void cases() {
    const Table table = cases_table(overview_);
    const std::size_t shown = std::min(extent_, table.rows.size());
    text_ += table_markdown(table, 0, std::min(shown, kOpenRows));
    if (shown > kOpenRows) {
      paragraph(fmt::format("<details><summary>{} more</summary>\n\n{}</details>",
                            counted(shown - kOpenRows, "case"), table_markdown(table, kOpenRows, shown)));
    }
    if (shown < table.rows.size()) {
      paragraph(
          fmt::format("{} more, none worse than these, did not fit; the HTML and CSV reports list them.",
                      counted(table.rows.size() - shown, "case")));
    }
    std::string notes = overview_.compares ? "Times are medians of processes that ran alone; the change and "
                                             "its interval come from all the samples or pairs."
                                           : "";
    if (!alone() && overview_.geometric_mean) {
      notes += fmt::format(" Geometric mean of the changes: {}, where more is worse.",
                           format_change(*overview_.geometric_mean));
    }
    if (!notes.empty()) paragraph(notes);
  }

  void reach(const ReachSummary& summary) {
    const std::string sentences =
        unaffected_sentence(report_.unaffected.size()) + " " + doubts_sentence(summary);
    if (!trim(sentences).empty()) paragraph(short_prose(trim(sentences)));
    const auto& edits = summary.unrun_edits;
    if (edits.empty()) return;
    paragraph("**" + unrun_sentence(summary) + "**");
    const std::size_t shown = std::min({edits.size(), extent_, kMostListed});
    for (std::size_t i = 0; i < shown; ++i) {
      const std::string place = place_of(edits[i]);
      text_ += "- " + short_code(edits[i].name) + (place.empty() ? "" : " in " + short_code(place)) + "\n";
    }
    text_ += shown < edits.size() ? fmt::format("- and {} more\n\n", edits.size() - shown) : "\n";
  }

  void unmeasured(std::string_view title, const std::vector<std::string>& names) {
    const std::size_t shown = std::min({names.size(), extent_, kMostListed});
    std::vector<std::string> listed;
    for (std::size_t i = 0; i < shown; ++i) listed.push_back(short_code(names[i]));
    if (shown < names.size()) listed.push_back(fmt::format("and {} more", names.size() - shown));
    if (!names.empty()) paragraph(fmt::format("**{}:** {}", title, join(listed, ", ")));
  }

  void details() {
    // What did not pass comes first, then the largest gains.
    std::vector<const Evidence*> cases = overview_.cases;
    const auto interest = [](const Evidence* evidence) {
      const SuiteCase row = suite_case_of(evidence->record, "");
      return std::pair(row.verdict <= Verdict::pass, row.gain ? row.worsening.value_or(0) : 1);
    };
    std::stable_sort(cases.begin(), cases.end(), [&](auto* a, auto* b) { return interest(a) < interest(b); });
    std::size_t detailed = 0;
    for (const Evidence* evidence : cases) {
      const std::size_t before = text_.size();
      case_details(evidence->record);
      if (text_.size() > before && ++detailed == std::min(extent_, kMostDetailedCases)) return;
    }
  }

  void case_details(const Record& record) {
    const std::string suffix = alone() ? "" : ": " + short_code(record.workload.name);
    if (record.failure && !alone())
      paragraph("### What failed" + suffix + "\n\n" + short_prose(record.failure->message));
    if (record.failure) error_output(record.failure->stderr_tail);
    for (const Table& table : finding_tables(record)) {
      paragraph("### " + table.title + suffix);
      text_ += table_markdown(table, 0, std::min(extent_, kMostDetailRows));
      if (!table.note.empty()) paragraph(short_prose(table.note));
    }
  }

  // An indented block, which no content can close.
  void error_output(const std::string& tail) {
    const auto lines = split_lines(tail);
    if (trim(tail).empty()) return;
    paragraph("The end of its standard error:");
    for (std::size_t i = lines.size() - std::min({lines.size(), extent_, kMostDetailRows * 2});
         i < lines.size(); ++i) {
      text_ += "    " + abbreviate(printable(lines[i]), 200) + "\n";
    }
    text_ += "\n";
  }

  // Each code once, in the words of the worst case that has it.
  void limitations() {
    std::vector<std::pair<const Record*, Limitation>> firsts;
    std::map<std::string, std::int64_t> counts;
    for (const Evidence* evidence : overview_.cases) {
      for (const auto& limitation : shown_limitations(*evidence)) {
        if (counts[limitation.code]++ == 0) firsts.emplace_back(&evidence->record, limitation);
      }
    }
    if (firsts.empty()) return;
    paragraph("### Limitations");
    const std::size_t shown = std::min(firsts.size(), extent_);
    for (std::size_t i = 0; i < shown; ++i) {
      const auto& [record, limitation] = firsts[i];
      const std::int64_t others = counts[limitation.code] - 1;
      const std::string where = fmt::format(" (in {}{})", short_code(record->workload.name),
                                            others > 0 ? fmt::format(" and {} more", others) : "");
      text_ += fmt::format("- {}{}: {} {}\n", short_code(limitation.code), alone() ? "" : where,
                           short_prose(limitation.text), short_prose(limitation.remedy));
    }
    text_ += shown < firsts.size() ? fmt::format("- and {} more\n\n", firsts.size() - shown) : "\n";
  }

  void rankings() {
    const std::size_t shown = std::min(report_.rankings.size(), extent_);
    for (std::size_t i = 0; i < shown; ++i) text_ += ranking_markdown(report_.rankings[i].ranking, extent_);
    if (shown < report_.rankings.size())
      paragraph(counted(report_.rankings.size() - shown, "earlier ranking") + " did not fit.");
  }

  void how_to_check() {
    paragraph("### Check it");
    std::vector<std::string> issues = issues_of(report_);
    issues.resize(std::min({issues.size(), extent_, kMostListed}));
    for (auto& issue : issues) issue = issue_markdown(issue);
    if (!issues.empty()) text_ += "- Issue: " + join(issues, ", ") + "\n";
    if (const auto revisions = revisions_of(overview_.identity); !revisions.empty())
      text_ += "- Source: " + short_prose(revisions) + "\n";
    if (const HostFacts* host = overview_.host)
      text_ += "- Machine: " + short_prose(host->cpu) + ", " + counted(host->usable_cores, "core") + "\n";
    paragraph("- Digest: " + markdown_code(report_.digest));
    paragraph(
        "With the bundle that `assay pack` makes of this evidence, this recomputes every figure and runs "
        "nothing:");
    paragraph("    " + verify_command_line(report_));
    text_ +=
        "That ties the bundle to this text; it does not show who measured. `assay replay` measures again.\n";
  }

  const Report& report_;
  const Overview& overview_;
  std::size_t extent_;
  std::string text_;
};

}  // namespace

void write_markdown_report(const Report& report, const ReportOptions& /*options*/, std::ostream& out) {
  const Overview overview = overview_of(report);
  std::size_t extent = 1000;
  std::string text = CommentWriter(report, overview, extent).write();
  while (text.size() > kMaxCommentBytes && extent > 1) {
    extent = extent * 3 / 4;
    text = CommentWriter(report, overview, extent).write();
  }
  out << text;
}

}  // namespace assay
