#include "evidence/report/limitation_text.hpp"

#include <fmt/format.h>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::string limitation_paragraph(const Limitation& limitation, std::string_view where = "") {
  return fmt::format("{}{}: {} {}", limitation.code, where, limitation.text, limitation.remedy);
}

// The words are the first case's, and so are the figures in them.
std::string cases_with(const SharedLimitation& shared, const std::vector<CaseView>& views,
                       const ReportOptions& options) {
  constexpr int kNameColumns = 40;
  if (views.size() == 1) return "";
  const std::size_t others = shared.cases.size() - 1;
  return fmt::format(" (in {}{})", short_titles(views, options.name_width(kNameColumns))[shared.cases[0]],
                     others > 0 ? fmt::format(" and {} more", others) : "");
}

}  // namespace

void add_bearing_limitations(const std::vector<CaseView>& views, std::size_t most, Sheet& sheet) {
  constexpr std::size_t kMostCodes = 6;
  std::size_t worded = 0;
  std::vector<std::string> codes;
  for (const SharedLimitation& shared : shared_limitations(views)) {
    if (!shared.bears) break;
    if (worded++ < most) {
      sheet.paragraph("limits",
                      limitation_paragraph(shared.limitation, cases_with(shared, views, sheet.options())));
    } else {
      codes.push_back(shared.limitation.code);
    }
  }
  if (codes.empty()) return;
  const std::string rest =
      codes.size() > kMostCodes ? fmt::format(" and {} more", codes.size() - kMostCodes) : "";
  codes.resize(std::min(codes.size(), kMostCodes));
  sheet.paragraph("limits", "also " + join(codes, ", ") + rest + " (see `assay report --full`)");
}

void add_all_limitations(const CaseView& view, Sheet& sheet) {
  for (const Limitation& each : view.bearing) sheet.paragraph("limits", limitation_paragraph(each));
  for (const Limitation& each : view.other_limitations) sheet.paragraph("notes", limitation_paragraph(each));
}

}  // namespace assay
