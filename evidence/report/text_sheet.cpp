#include "evidence/report/text_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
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

std::size_t Sheet::room() const { return std::max<int>(options_.width - kLabelWidth, 20); }

void Sheet::line(std::string_view label, std::string_view text) { styled_line(label, printable(text)); }

void Sheet::styled_line(std::string_view label, std::string_view text) {
  const std::string margin = fmt::format("  {:<{}}", label == label_ ? "" : label, kLabelWidth - 2);
  text_ += fmt::format("{}{}\n", styled(margin, "2", options_), text);
  label_ = label;
}

void Sheet::paragraph(std::string_view label, std::string_view text, std::string_view first_indent) {
  for (std::string_view indent = first_indent; !text.empty(); indent = "  ") {
    const std::size_t fits = room() - indent.size();
    const std::size_t end =
        text.size() <= fits ? text.size() : std::min(text.rfind(' ', fits), text.find(' ', fits));
    line(label, fmt::format("{}{}", indent, text.substr(0, end)));
    text = end < text.size() ? text.substr(end + 1) : "";
  }
}

}  // namespace assay
