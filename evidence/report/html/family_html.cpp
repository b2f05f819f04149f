#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "evidence/report/family_view.hpp"
#include "evidence/report/html/chart_html.hpp"
#include "evidence/report/html/html_page.hpp"
#include "evidence/report/html/study_html.hpp"

namespace assay {
namespace {

constexpr std::size_t kOpenFamilyPlots = 6;  // further ones are folded away
constexpr std::size_t kMostFamilyPlots = 200;

std::string family_plots_html(std::span<const FamilyCurve> families) {
  std::string html = "<div class=\"charts\">";
  for (const FamilyCurve& family : families) {
    const std::string finding = family_finding(family);
    html += fmt::format(R"(<div class="{}">{}{}<p class="note{}">{}</p></div>)", name_of(family.verdict),
                        name_html(family.name, 80, NameKind::other), chart_html(family_chart(family)),
                        family.has_other_growth() ? " changed" : "",
                        html_text(finding.empty() ? family_ends(family) : finding));
  }
  return html + "</div>";
}

}  // namespace

std::string families_html(const std::vector<FamilyCurve>& families) {
  if (families.empty()) return "";
  const std::span shown = std::span(families).first(std::min(families.size(), kMostFamilyPlots));
  std::string html = family_plots_html(shown.first(std::min(shown.size(), kOpenFamilyPlots)));
  if (shown.size() > kOpenFamilyPlots) {
    html += fmt::format("<details><summary>{} more{}</summary>{}</details>", shown.size() - kOpenFamilyPlots,
                        shown.size() < families.size() ? fmt::format(", of {} in all", families.size()) : "",
                        family_plots_html(shown.subspan(kOpenFamilyPlots)));
  }
  // They stand between the list and the open case, so they are folded unless they have news.
  const auto changed =
      std::ranges::count_if(families, [](const FamilyCurve& family) { return family.has_other_growth(); });
  return fmt::format(
      R"(<details class="card families"{}><summary>{} of cases{}</summary><p class="note">The change at each )"
      R"(size, with its interval. Up is worse.</p>{}</details>)",
      changed > 0 ? " open" : "",
      families.size() == 1 ? "1 family" : fmt::format("{} families", families.size()),
      changed > 0 ? fmt::format(", {} with changed growth", changed) : "", html);
}

}  // namespace assay
