#include "evidence/report/text_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/tables.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kLabelWidth = 12;

}  // namespace

std::size_t by_detail(Detail detail, std::size_t glance, std::size_t screen, std::size_t full) {
  return detail == Detail::glance ? glance : detail == Detail::screen ? screen : full;
}

std::string styled(std::string_view text, std::string_view code, const ReportOptions& options) {
  return options.colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string verdict_text(Verdict verdict, std::size_t width, const ReportOptions& options) {
  return verdict_text(verdict, std::nullopt, width, options);
}

std::string verdict_text(Verdict verdict, std::optional<Gain> gain, std::size_t width,
                         const ReportOptions& options) {
  constexpr std::array kColours{"1;36", "1;32", "1;33", "1;31", "1;31"};
  return styled(fmt::format("{:<{}}", heading_of(verdict, gain), width),
                kColours[static_cast<std::size_t>(verdict)], options);
}

std::vector<std::string> placed_names(const std::vector<PlacedName>& functions, int columns,
                                      const ReportOptions& options) {
  constexpr int kUsualPlace = 24;
  const int place_columns = std::min(std::max(kUsualPlace, columns / 3), columns / 2);
  std::vector<std::string> names;
  std::vector<std::string> places;
  std::size_t widest = 0;
  for (const PlacedName& function : functions) {
    names.push_back(function.name);
    const std::string place =
        options.whole_names ? function.place.value_or("") : short_source(function.place);
    places.push_back(short_name(place, options.name_width(place_columns), NameKind::other));
    widest = std::max(widest, columns_of(places.back()));
  }
  names = short_names(names, options.name_width(columns - 2 - static_cast<std::ptrdiff_t>(widest)));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!places[i].empty()) names[i] += "  " + places[i];
  }
  return names;
}

std::size_t Sheet::room() const { return std::max<int>(options_.width - kLabelWidth, 20); }

void Sheet::line(std::string_view label, std::string_view text) { styled_line(label, printable(text)); }

void Sheet::styled_line(std::string_view label, std::string_view text) {
  const std::string margin = fmt::format("  {:<{}}", label == label_ ? "" : label, kLabelWidth - 2);
  text_ += fmt::format("{}{}\n", styled(margin, "2", options_), text);
  label_ = label;
}

void Sheet::paragraph(std::string_view label, std::string_view text, std::string_view first_indent) {
  wrap(label, text, first_indent, "  ");
}

void Sheet::indented_paragraph(std::string_view label, std::string_view text, std::size_t indent) {
  const std::string spaces(indent, ' ');
  wrap(label, text, spaces, spaces);
}

void Sheet::wrap(std::string_view label, std::string_view text, std::string_view first_indent,
                 std::string_view later_indent) {
  for (std::string_view indent = first_indent; !text.empty(); indent = later_indent) {
    const std::size_t fits = room() - indent.size();
    const std::size_t end =
        text.size() <= fits ? text.size() : std::min(text.rfind(' ', fits), text.find(' ', fits));
    line(label, fmt::format("{}{}", indent, text.substr(0, end)));
    text = end < text.size() ? text.substr(end + 1) : "";
  }
}

}  // namespace assay
