#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ostream>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/observation/metric.hpp"
#include "evidence/report/family_view.hpp"
#include "evidence/report/markdown_text.hpp"
#include "evidence/report/next_step.hpp"
#include "evidence/report/overview.hpp"
#include "evidence/report/ranking_reports.hpp"
#include "evidence/report/reach_text.hpp"
#include "evidence/report/review_text.hpp"
#include "evidence/report/tables.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

// GitHub takes 65,536 characters in a comment; the rest is for the sender's own words.
constexpr std::size_t kMaxCommentBytes = 60'000;
constexpr std::size_t kOpenRows = 20;  // further cases are folded away
constexpr std::size_t kMostDetailedCases = 3;
constexpr std::size_t kMostMoves = 4;
constexpr std::size_t kMostDetailRows = kMostMoves + 2;
constexpr std::size_t kMostListed = 30;
constexpr std::size_t kWidestNameInList = 160;

std::string verdict_word(Verdict verdict, std::optional<Gain> gain) {
  if (gain) return gain == Gain::faster ? "🚀 Faster" : "🚀 Better";
  constexpr std::array kWords{"⏱️ Measured", "✅ Pass", "⚠️ Inconclusive", "❌ Regression", "💥 Failed"};
  return kWords[static_cast<std::size_t>(verdict)];
}

bool merely_passes(const CaseView& view) { return view.verdict == Verdict::pass && !view.gain; }

// The indexes of the cases: what did not pass, then the largest gains, then the others.
std::vector<std::size_t> by_interest(const std::vector<CaseView>& views) {
  std::vector<std::size_t> order(views.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    const CaseView& view = views[index];
    return std::pair(view.verdict <= Verdict::pass, view.gain ? view.worsening.value_or(0) : 1);
  });
  return order;
}

Table cases_table(const Overview& overview, const std::vector<std::size_t>& order) {
  const bool has_metrics =
      std::ranges::any_of(overview.views, [](const CaseView& view) { return !view.metric.empty(); });
  Table table;
  table.columns = {{"Case", CellStyle::code, NameKind::other}, {"Verdict", CellStyle::text}};
  if (overview.compares) {
    table.columns.insert(table.columns.end(), {{"Baseline"}, {"Candidate"}, {"Change"}, {"Interval"}});
    if (has_metrics) table.columns.push_back({"Metric", CellStyle::code});
  } else {
    table.columns.insert(table.columns.end(), {{"Median call"},
                                               {"Profiling cost"},
                                               {"Interval"},
                                               {"Hottest", CellStyle::code, NameKind::function}});
  }
  for (const std::size_t index : order) {
    const CaseView& view = overview.views[index];
    auto& row =
        table.rows.emplace_back(std::vector{view.name, view.title(verdict_word(view.verdict, view.gain))});
    if (!overview.compares) {
      row.insert(row.end(), {view.value, view.change, view.interval, view.hottest_function});
    } else if (view.compares) {
      row.insert(row.end(), {view.baseline, view.value, view.change, view.interval});
      if (has_metrics)
        row.emplace_back(view.metric.empty() && !view.change.empty() ? kWallTime : view.metric);
    } else {
      row.insert(row.end(), {"", view.value});
    }
    row.resize(table.columns.size());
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
      : report_(report),
        overview_(overview),
        extent_(extent),
        order_(by_interest(overview.views)),
        titles_(short_titles(overview.views, kWidestMarkdownName)) {}

  std::string write() {
    verdict();
    if (!overview_.cases.empty()) cases();
    text_ += review_markdown(report_);
    text_ += families_markdown(notable_families(overview_.families), std::min(extent_, kMostListed));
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
    const Record* only = alone() ? &overview_.cases[0]->record : nullptr;
    if (only != nullptr && only->replay) paragraph(short_prose(shown_conclusion(*only)));
  }

  // A large suite's passes are folded away.
  void cases() {
    const Table table = cases_table(overview_, order_);
    const std::size_t shown = std::min(extent_, table.rows.size());
    const auto passes = static_cast<std::size_t>(std::ranges::count_if(overview_.views, merely_passes));
    const std::size_t notable = table.rows.size() > kOpenRows ? table.rows.size() - passes : shown;
    const std::size_t open = std::min({shown, notable, kOpenRows});
    if (open > 0) text_ += table_markdown(table, 0, open);
    if (shown > open) {
      text_ += markdown_fold(counted(shown - open, open > 0 ? "more case" : "case"),
                             table_markdown(table, open, shown));
    }
    if (shown < table.rows.size()) {
      paragraph(
          fmt::format("{} more, none worse than these, did not fit; the HTML and CSV reports list them.",
                      counted(table.rows.size() - shown, "case")));
    }
    std::vector<std::string> notes;
    for (const CaseView& view : overview_.views) {
      if (!view.basis.empty() && std::ranges::count(notes, view.basis) == 0) notes.push_back(view.basis);
    }
    if (!alone() && overview_.geometric_mean) {
      notes.push_back(fmt::format("Geometric mean of the changes: {}, where more is worse.",
                                  format_change(*overview_.geometric_mean)));
    }
    if (!notes.empty()) paragraph(join(notes, " "));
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
      text_ += "- " + short_code(short_name(edits[i].name, kWidestNameInList)) +
               (place.empty() ? "" : " in " + short_code(place)) + "\n";
    }
    text_ += shown < edits.size() ? fmt::format("- and {} more\n\n", edits.size() - shown) : "\n";
  }

  void unmeasured(std::string_view title, const std::vector<std::string>& names) {
    const std::size_t shown = std::min({names.size(), extent_, kMostListed});
    if (names.empty()) return;
    std::vector<std::string> listed = short_names(names, kWidestNameInList, NameKind::other);
    listed.resize(shown);
    for (std::string& name : listed) name = short_code(name);
    if (shown < names.size()) listed.push_back(fmt::format("and {} more", names.size() - shown));
    paragraph(fmt::format("**{}:** {}", title, join(listed, ", ")));
  }

  void details() {
    std::size_t detailed = 0;
    for (const std::size_t index : order_) {
      const CaseView& view = overview_.views[index];
      if (view.compares && merely_passes(view) && !alone()) continue;
      const std::size_t before = text_.size();
      case_details(overview_.cases[index]->record, alone() ? "" : ": " + short_code(titles_[index]));
      if (text_.size() > before && ++detailed == std::min(extent_, kMostDetailedCases)) return;
    }
  }

  void case_details(const Record& record, const std::string& suffix) {
    if (record.failure) {
      paragraph("### What failed" + suffix + "\n\n" + short_prose(record.failure->message));
      error_output(record.failure->stderr_tail);
    }
    for (const Table& table : finding_tables(record, kMostMoves)) {
      paragraph("### " + table.title + suffix);
      text_ += table_markdown(table, 0, kMostDetailRows);
      if (!table.note.empty()) paragraph(short_prose(table.note));
    }
    if (needs_next_step(record)) next_step(record, suffix);
  }

  void next_step(const Record& record, const std::string& suffix) {
    constexpr std::size_t kLongestCommand = 4000;
    const auto line = line_to_look_at(record);
    auto command = command_to_measure_alone(record);
    if (command && command->size() > kLongestCommand) command.reset();
    if (!line && !command) return;
    paragraph("### Next step" + suffix);
    if (line) paragraph(fmt::format("Look at {}.", short_code(fmt::format("{}:{}", line->file, line->line))));
    if (command) paragraph("To measure this case alone:\n\n    " + *command);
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

  // "`a` and 2 more".
  std::string first_of(const std::vector<std::size_t>& cases) const {
    return short_code(titles_[cases[0]]) +
           (cases.size() > 1 ? fmt::format(" and {} more", cases.size() - 1) : "");
  }

  // Each code once, in the words of the worst case that has it.
  std::string limitation_list(bool bears) const {
    std::string list;
    std::size_t count = 0;
    for (const auto& [limitation, cases, its_bears] : overview_.limitations) {
      if (its_bears != bears || ++count > extent_) continue;
      list += fmt::format("- {}{}: {} {}\n", short_code(limitation.code),
                          alone() ? "" : " (in " + first_of(cases) + ")", short_prose(limitation.text),
                          short_prose(limitation.remedy));
    }
    return count > extent_ ? list + fmt::format("- and {} more\n", count - extent_) : list;
  }

  void limitations() {
    if (const std::string list = limitation_list(true); !list.empty())
      text_ += "### Limitations\n\n" + list + "\n";
    if (const std::string list = limitation_list(false); !list.empty())
      text_ += markdown_fold("Limitations that do not bear on the verdict", list);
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
    const auto& sources = overview_.sources;
    const std::size_t shown = std::min({sources.size(), extent_, kMostListed});
    for (const ReportedSource& source : std::span(sources).first(shown)) {
      text_ += fmt::format("- Source{}: {}\n", sources.size() > 1 ? " of " + first_of(source.cases) : "",
                           short_prose(source.revisions));
    }
    if (shown < sources.size()) text_ += "- and " + counted(sources.size() - shown, "more source") + "\n";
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
  std::vector<std::size_t> order_;
  std::vector<std::string> titles_;  // by case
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
