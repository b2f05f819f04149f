#include "evidence/report/suite_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/case_rows.hpp"
#include "evidence/report/case_text.hpp"
#include "evidence/report/family_view.hpp"
#include "evidence/report/limitation_text.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/reach_text.hpp"
#include "evidence/report/review_text.hpp"
#include "evidence/report/shown_mean.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

constexpr std::ptrdiff_t kLinesOfSummary = 39;
constexpr int kListedNameColumns = 40;

// How much a summary says.
struct SummaryExtent {
  std::size_t cases_in_detail = 0;
  std::size_t rows = 0;
  std::size_t gains = 0;
  std::size_t limitations = 0;
  Detail lists = Detail::glance;
  std::size_t review_lines = 12;
};

constexpr SummaryExtent kEverything{0, SIZE_MAX, 0, 0, Detail::full, SIZE_MAX};
constexpr std::array<SummaryExtent, 6> kShrinkingExtents{{{kMostCasesInDetail, 12, 5, 2, Detail::screen},
                                                          {kMostCasesInDetail, 12, 3, 2, Detail::glance},
                                                          {2, 8, 2, 2, Detail::glance},
                                                          {2, 5, 1, 1, Detail::glance},
                                                          {1, 5, 1, 1, Detail::glance},
                                                          {1, 5, 1, 1, Detail::glance, 3}}};

// The first names that fit `room`, and at least one. In full detail, all.
std::string listed_names(const std::vector<std::string>& names, std::size_t room, Detail detail) {
  constexpr std::size_t kRoomForCount = std::string_view(" and 1000 more").size();
  if (detail == Detail::full) return join(names, ", ");
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t needed = text.size() + 2 + names[i].size() + (i + 1 < names.size() ? kRoomForCount : 0);
    if (i > 0 && needed > room) return fmt::format("{} and {} more", text, names.size() - i);
    text += (i > 0 ? ", " : "") + names[i];
  }
  return text;
}

void add_names(std::string_view label, const std::string& lead, const std::vector<std::string>& names,
               Detail detail, Sheet& sheet) {
  if (names.empty()) return;
  const auto shown = short_names(names, sheet.options().name_width(kListedNameColumns), NameKind::other);
  sheet.paragraph(label,
                  lead + listed_names(shown, sheet.room() - std::min(lead.size(), sheet.room()), detail));
}

void add_claim_of_suite(const Suite& suite, Sheet& sheet) {
  const bool is_missed = std::ranges::any_of(suite.cases, [](const SuiteCase& row) {
    return row.min_speedup && row.verdict == Verdict::regression;
  });
  if (is_missed) sheet.paragraph("claim", "Where a gain is claimed, falling short of it is a regression.");
}

void add_reach_lines(const Suite& suite, Detail detail, Sheet& sheet) {
  const ReachSummary& reach = *suite.reach;
  sheet.paragraph("reach", unaffected_sentence(suite.unaffected_rows().size()));
  sheet.paragraph("reach", doubts_sentence(reach));
  if (suite.is_partial()) return;  // another shard may run the edits
  const auto& edits = reach.unrun_edits;
  std::vector<PlacedName> shown;
  for (const UnrunEdit& edit : std::span(edits).first(std::min(edits.size(), by_detail(detail, 3, 5, 200))))
    shown.push_back({edit.name, place_of(edit)});
  sheet.paragraph("not run", unrun_sentence(reach));
  for (const std::string& name : placed_names(shown, static_cast<int>(sheet.room()) - 2, sheet.options()))
    sheet.line("not run", "  " + name);
  if (shown.size() < edits.size())
    sheet.line("not run", fmt::format("  and {} more, in suite.json", edits.size() - shown.size()));
}

class SuiteWriter {
 public:
  SuiteWriter(const Suite& suite, const SuiteSummary& summary, const SummaryExtent& extent,
              const ReportOptions& options)
      : suite_(suite), summary_(summary), views_(summary.views), extent_(extent), options_(options) {}

  std::string write() const {
    const bool is_full = extent_.lists == Detail::full;
    const std::vector<FamilyCurve> families = family_curves(suite_.cases);
    std::string text = headline() + table();
    text += families_text(is_full ? families : notable_families(families), extent_.lists, options_);
    text += cases_without_records();
    Sheet closing(options_);
    if (!is_full) {
      text += details();
      add_bearing_limitations(views_, extent_.limitations, closing);
      if (!views_.empty())
        closing.paragraph("more", "`assay report` with --full, --case NAME or --whole-names");
    }
    return text + closing.text() + review_text(suite_, extent_.review_lines, options_);
  }

 private:
  std::string headline() const {
    constexpr std::size_t kMargin = 12;
    std::map<std::pair<Verdict, std::optional<Gain>>, std::int64_t, std::greater<>> counts;
    for (const SuiteCase& row : suite_.cases) ++counts[{row.verdict, row.gain}];
    std::vector<std::string> tally;
    for (const auto& [outcome, count] : counts)
      tally.push_back(fmt::format("{} {}", count, heading_of(outcome.first, outcome.second)));
    const auto unaffected = std::ssize(suite_.unaffected_rows());
    if (unaffected > 0) tally.push_back(fmt::format("{} unaffected", unaffected));
    if (tally.empty()) tally.emplace_back("nothing was measured");
    std::vector<std::string> more;
    if (suite_.is_open()) more.emplace_back("the suite is incomplete");
    if (!suite_.removed.empty()) more.push_back(fmt::format("{} removed", suite_.removed.size()));
    if (!suite_.unmeasured.empty()) more.push_back(fmt::format("{} left out", suite_.unmeasured.size()));
    if (!suite_.skipped.empty()) more.push_back(fmt::format("{} more skipped", suite_.skipped.size()));
    if (const auto mean = shown_geometric_mean(suite_))
      more.push_back("geometric mean " + format_change(*mean));

    const std::string lead = "suite of " + counted(std::ssize(suite_.cases) + unaffected, "case");
    std::string text = verdict_text(suite_.verdict, gain_of(suite_), kMargin - 2, options_) + "  " + lead;
    std::size_t column = kMargin + 2 + lead.size();
    const auto append = [&](char separator, const std::string& part) {
      const bool fits = std::cmp_less(column + 2 + part.size(), options_.width);
      text += fmt::format("{}{}{}", separator, fits ? " " : "\n" + std::string(kMargin, ' '), part);
      column = (fits ? column + 2 : kMargin) + part.size();
    };
    for (std::size_t i = 0; i < tally.size(); ++i) append(i == 0 ? ':' : ',', tally[i]);
    for (const std::string& part : more) append(';', part);
    return text + "\n";
  }

  // A small suite whole. Of a large one, the worst of those that did not pass, and the largest gains.
  std::string table() const {
    const bool is_whole = views_.size() <= extent_.rows;
    std::vector<std::size_t> shown;
    while (shown.size() < std::min(views_.size(), extent_.rows) &&
           (is_whole || views_[shown.size()].verdict != Verdict::pass))
      shown.push_back(shown.size());
    const std::size_t worst = shown.size();
    for (std::size_t index = views_.size(); index-- > worst && shown.size() < worst + extent_.gains;) {
      if (views_[index].gain) shown.insert(shown.begin() + static_cast<std::ptrdiff_t>(worst), index);
    }
    std::vector<std::string> rows = case_rows(views_, shown, options_);
    if (const std::size_t rest = views_.size() - shown.size(); rest > 0)
      rows.insert(rows.begin() + static_cast<std::ptrdiff_t>(worst), rest_of_table(worst, rest));

    Sheet sheet(options_);
    if (const std::string metric = shared_metric(views_); !metric.empty()) sheet.paragraph("metric", metric);
    std::set<std::string_view> bases;
    for (const std::size_t index : shown) {
      if (bases.insert(views_[index].basis).second) sheet.paragraph("basis", views_[index].basis);
    }
    return join(rows, "") + sheet.text();
  }

  std::string rest_of_table(std::size_t first, std::size_t count) const {
    const CaseView& worst = views_[first];
    if (worst.verdict != Verdict::pass || views_.back().verdict != Verdict::pass)
      return fmt::format("  and {} more, none of them worse\n", count);
    const bool has_worst = worst.worsening && !worst.gain;
    return fmt::format("  {}{} more passed{}\n", first > 0 ? "and " : "", count,
                       has_worst ? ", the worst at " + worst.change : "");
  }

  std::string cases_without_records() const {
    Sheet sheet(options_);
    add_claim_of_suite(suite_, sheet);
    if (suite_.reach) add_reach_lines(suite_, extent_.lists, sheet);
    add_names("removed", "", suite_.removed, extent_.lists, sheet);
    add_names("added", "", suite_.added, extent_.lists, sheet);
    add_names("skipped", "", suite_.skipped, extent_.lists, sheet);
    add_names("left out", "", suite_.unmeasured, extent_.lists, sheet);
    if (summary_.sources.size() > 1) add_sources(sheet);
    return sheet.text();
  }

  void add_sources(Sheet& sheet) const {
    const std::size_t shown = std::min(summary_.sources.size(), by_detail(extent_.lists, 2, 4, SIZE_MAX));
    for (const ReportedSource& source : std::span(summary_.sources).first(shown)) {
      std::vector<std::string> names;
      for (const std::size_t index : source.cases) names.push_back(views_[index].name);
      add_names("source", source.revisions + ": ", names, extent_.lists, sheet);
    }
    if (shown < summary_.sources.size())
      sheet.line("source", fmt::format("and {} more", summary_.sources.size() - shown));
  }

  // What did not pass, the profiles of a small run, and the largest gain.
  std::vector<std::size_t> cases_in_detail() const {
    std::vector<std::size_t> chosen;
    for (std::size_t index = 0; index < std::min(views_.size(), extent_.cases_in_detail); ++index) {
      const bool is_small_run = !views_[index].compares && views_.size() <= kMostCasesInDetail;
      if (views_[index].verdict > Verdict::pass || is_small_run) chosen.push_back(index);
    }
    for (std::size_t index = views_.size(); index-- > 0 && chosen.size() < extent_.cases_in_detail;) {
      if (!views_[index].gain) continue;
      chosen.push_back(index);
      break;
    }
    return chosen;
  }

  std::string details() const {
    constexpr int kHeadedNameColumns = 64;
    std::vector<std::string> names;
    for (const CaseView& view : views_) names.push_back(view.name);
    names = short_names(names, options_.name_width(kHeadedNameColumns), NameKind::other);
    std::string text;
    for (const std::size_t index : cases_in_detail()) {
      CaseView view = views_[index];
      view.name = names[index];
      view.bearing.clear();  // the suite says them
      const std::string lines = case_text(*summary_.records[index], view, Detail::glance, options_);
      const bool repeats_its_row =
          !view.change.empty() && view.compares && std::ranges::count(lines, '\n') <= 2;
      if (!repeats_its_row) text += "\n" + lines;
    }
    return text.empty() ? text : text + "\n";
  }

  const Suite& suite_;
  const SuiteSummary& summary_;
  const std::vector<CaseView>& views_;
  SummaryExtent extent_;
  const ReportOptions& options_;
};

}  // namespace

bool are_of_one_case(const std::vector<CaseView>& views) {
  return std::ranges::all_of(views, [&](const CaseView& view) { return view.name == views[0].name; });
}

bool is_one_record(const Suite& suite) {
  return suite.cases.size() == 1 && suite.added.empty() && suite.removed.empty() &&
         suite.unmeasured.empty() && !suite.reach && !suite.is_open();
}

std::string suite_text(const Suite& suite, const SuiteSummary& summary, Detail detail,
                       const ReportOptions& options) {
  if (is_one_record(suite)) {
    Sheet sheet(options);
    add_names("suite", fmt::format("{} more skipped: ", suite.skipped.size()), suite.skipped, detail, sheet);
    return case_text(*summary.records[0], summary.views[0], detail, options) + sheet.text() +
           review_text(suite,
                       detail == Detail::full ? kEverything.review_lines : SummaryExtent{}.review_lines,
                       options);
  }
  std::string text;
  if (detail == Detail::full) {
    for (std::size_t index = 0; index < summary.views.size(); ++index)
      text += case_text(*summary.records[index], summary.views[index], detail, options) + "\n";
    return text + SuiteWriter(suite, summary, kEverything, options).write();
  }
  for (const SummaryExtent& extent : kShrinkingExtents) {
    text = SuiteWriter(suite, summary, extent, options).write();
    if (std::ranges::count(text, '\n') <= kLinesOfSummary) break;
  }
  return text;
}

}  // namespace assay
