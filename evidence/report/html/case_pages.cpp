#include "evidence/report/html/case_pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "evidence/base/text.hpp"
#include "evidence/report/change_text.hpp"
#include "evidence/report/html/html_page.hpp"
#include "evidence/report/html/html_sections.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

// Each section is an element of its own, which the page parses only when its case is opened. Cases share
// those that are equal, such as their build's.
class SectionStore {
 public:
  // Returns their numbers, and leaves `sections` empty.
  json::Array take(std::vector<json::Object>& sections) {
    json::Array numbers;
    for (json::Object& members : sections) {
      const json::Value section(std::move(members));
      const auto [entry, is_new] = ids_.emplace(json::write(section, json::Layout::compact), ids_.size());
      if (is_new) html_ += html_data(fmt::format("section-{}", entry->second), section);
      numbers.emplace_back(entry->second);
    }
    sections.clear();
    return numbers;
  }

  const std::string& html() const { return html_; }

 private:
  std::unordered_map<std::string, std::int64_t> ids_;
  std::string html_;
};

// The cases that have something to draw share the room.
std::size_t flame_nodes_of_a_case(const Overview& overview) {
  constexpr std::size_t kFlameNodesInAll = 150'000;
  const auto has_traces = [](const Evidence* evidence) {
    const ArmObservations& arm = evidence->observations.arms.subject;
    return arm.cpu_profile || arm.heap_profile || evidence->observations.main().timeline;
  };
  const auto drawn = static_cast<std::size_t>(std::ranges::count_if(overview.cases, has_traces));
  return std::clamp<std::size_t>(kFlameNodesInAll / std::max<std::size_t>(drawn, 1), 200, 20'000);
}

// What stands under a case's name in the list: a few words, and perhaps a name.
json::Array remark_on(const Record& record, const CaseView& view, NameList& names) {
  constexpr std::size_t kLongestRemark = 140;
  if (record.failure) return {abbreviate(printable(record.failure->message), kLongestRemark)};
  for (const BudgetResult& budget : record.budgets) {
    if (budget.assessment != Verdict::pass) return {budget_text(budget)};
  }
  if (!view.compares && !view.hottest_function.empty())
    return {"hottest: ", names.function(view.hottest_function)};
  if (record.verdict == Verdict::inconclusive && !view.bearing.empty())
    return {"limited by ", view.bearing.front().code};
  const auto moves = record.verdict == Verdict::regression || view.gain
                         ? shown_change(record, 1, MovesShown::that_stand_out)
                         : std::nullopt;
  if (!moves || !moves->has_culprit) return {};
  const MoveRow& first = moves->rows.front();
  return {fmt::format("{}{} in ", signed_ns(first.change_ns.estimate),
                      moves->basis.empty() ? "" : " of " + moves->basis),
          names.function(first.name)};
}

json::Value case_entry(CasePage page, const std::string& label, bool suite_compares, SectionStore& store) {
  const Record& record = page.evidence.record;
  const CaseView& view = page.view;
  const bool shows_change = !suite_compares || record.comparison;  // an overhead is no change
  json::Object entry{{"name", view.name},
                     {"verdict", std::string(name_of(record.verdict))},
                     {"heading", std::string(heading_of(record))},
                     {"baseline", view.baseline},
                     {"value", view.value},
                     {"change", shows_change ? view.change : ""},
                     {"interval", shows_change ? view.interval : ""},
                     {"remark", remark_on(record, view, page.names)},
                     {"gate", gate_position(record)}};
  if (!view.qualifier.empty()) entry.emplace_back("title", view.title(view.name));
  if (!view.metric.empty()) entry.emplace_back("metric", view.metric);
  if (label != view.name) entry.emplace_back("label", label);
  add_findings_to(page);
  entry.emplace_back("sections", store.take(page.sections));
  add_provenance_to(page);
  entry.emplace_back("folded", store.take(page.sections));
  return entry;
}

json::Array limitations_of_suite(const Overview& overview) {
  json::Array rows;
  for (const SharedLimitation& shared : overview.limitations) {
    json::Array cases;
    for (const std::size_t index : shared.cases) cases.emplace_back(static_cast<std::int64_t>(index));
    json::Object row = limitation_members(shared.limitation);
    row.emplace_back("bears", shared.bears);
    row.emplace_back("cases", std::move(cases));
    rows.emplace_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::string cases_data_html(const Report& report, const Overview& overview, const ReportOptions& options) {
  constexpr std::size_t kWidestLabel = 88;
  const std::vector<std::string> labels = short_titles(overview.views, kWidestLabel);
  const std::size_t flame_nodes = flame_nodes_of_a_case(overview);

  SectionStore store;
  NameList names;
  json::Array cases;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    cases.push_back(case_entry({.evidence = *overview.cases[i],
                                .view = overview.views[i],
                                .annotation = options.annotation,
                                .names = names,
                                .most_flame_nodes = flame_nodes,
                                .heads_report = report.is_one_case()},
                               labels[i], overview.compares, store));
  }
  const json::Object index{{"compares", overview.compares},
                           {"cases", std::move(cases)},
                           {"limitations", limitations_of_suite(overview)}};
  return html_data("report-index", index) + html_data("report-names", names.texts()) + store.html();
}

}  // namespace assay
