#include "evidence/report/family_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/chart_text.hpp"
#include "evidence/report/markdown_text.hpp"
#include "evidence/report/names.hpp"
#include "evidence/studies/sweeps/size.hpp"

namespace assay {
namespace {

constexpr std::size_t kLongestFamilySketch = 12;
constexpr int kFamilyPlotRows = 7;

}  // namespace

Chart family_chart(const FamilyCurve& family) {
  Chart chart{.parameter = family.parameter, .kind = ChartValues::ratio, .lines = {ChartLine{}}};
  for (const FamilyPoint& point : family.points)
    chart.lines[0].points.push_back({point.at, point.size, point.worsening});
  return lay_out_chart(std::move(chart));
}

std::string family_ends(const FamilyCurve& family, const NameQuoter& quote) {
  const auto end = [&](const FamilyPoint& point) {
    return format_factor(point.worsening.estimate) + " at " + quote(family.parameter + "=" + point.at);
  };
  return end(family.points.front()) + " to " + end(family.points.back());
}

std::string family_finding(const FamilyCurve& family, const NameQuoter& quote) {
  if (family.change == GrowthChange::none_shown) return "";
  if (family.change == GrowthChange::fixed_cost) {
    return fmt::format("The change fades as {} grows, as when a fixed cost is {}.", quote(family.parameter),
                       family.exponent_change.estimate < 0 ? "added" : "removed");
  }
  const bool is_steeper = family.change == GrowthChange::steeper;
  return fmt::format("Its growth changed: it {} than the baseline, by {} in the exponent of {}.",
                     counts_threads(family.parameter) ? (is_steeper ? "scales worse" : "scales better")
                                                      : (is_steeper ? "grows faster" : "grows more slowly"),
                     exponent_text(family.exponent_change, true), quote(family.parameter));
}

std::vector<FamilyCurve> notable_families(std::vector<FamilyCurve> families) {
  std::erase_if(families, [](const FamilyCurve& family) {
    return !family.has_other_growth() && family.verdict != Verdict::regression;
  });
  return families;
}

std::string families_text(const std::vector<FamilyCurve>& families, Detail detail,
                          const ReportOptions& options) {
  const std::size_t shown = std::min(families.size(), by_detail(detail, 2, 4, SIZE_MAX));
  const std::size_t plotted = by_detail(detail, 0, 1, 20);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    const FamilyCurve& family = families[i];
    const Chart chart = family_chart(family);
    const std::string curve = chart_sketch(chart, kLongestFamilySketch) + "  " + family_ends(family);
    Sheet sheet(options);
    sheet.line("family", short_name(family.name, options.name_width(sheet.room()), NameKind::other));
    sheet.paragraph("family", curve, "  ");
    sheet.paragraph("family", family_finding(family), "  ");
    text += sheet.text();
    if (family.has_other_growth() && i < plotted) text += chart_text(chart, kFamilyPlotRows, options);
  }
  if (shown == families.size()) return text;
  const auto changed = std::count_if(families.begin() + shown, families.end(),
                                     [](const FamilyCurve& family) { return family.has_other_growth(); });
  Sheet sheet(options);
  sheet.paragraph("families",
                  fmt::format("{} more{}; see `assay report --full`", families.size() - shown,
                              changed > 0 ? fmt::format(", {} with changed growth", changed) : ""));
  return text + sheet.text();
}

std::string families_markdown(const std::vector<FamilyCurve>& families, std::size_t most) {
  if (families.empty()) return "";
  std::string text = "### Families\n\n| Family | Curve | Change, where more is worse |\n|---|---|---|\n";
  const std::size_t shown = std::min(families.size(), most);
  for (const FamilyCurve& family : std::span(families).first(shown)) {
    std::string finding = family_finding(family, short_code);
    if (family.has_other_growth()) finding = "**" + finding + "**";
    text += fmt::format("| {} | {} | {} |\n", markdown_cell(short_code(family.name)),
                        chart_sketch(family_chart(family), kLongestFamilySketch),
                        markdown_cell(trim(family_ends(family, short_code) + ". " + finding)));
  }
  return text + (shown < families.size() ? fmt::format("\nAnd {} more.\n\n", families.size() - shown) : "\n");
}

}  // namespace assay
