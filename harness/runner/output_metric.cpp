#include "harness/runner/output_metric.hpp"

#include <algorithm>
#include <regex>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::string_view kFigureCharacters = "0123456789.,";

bool has_form(std::string_view text, const std::regex& form) {
  return std::regex_match(text.begin(), text.end(), form);
}

// As in 6,788 and 6,788.81.
bool may_be_grouped(std::string_view text) {
  static const std::regex form(R"([-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?)");
  return has_form(text, form);
}

// As in 6,788 and 6,5 and 6.788,81.
bool may_have_decimal_comma(std::string_view text) {
  static const std::regex form(R"([-+]?(\d+|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?)");
  return has_form(text, form);
}

// A regex that knows of no commas takes only a piece of a figure that has them. The piece itself if the
// commas part fields instead, as they do if the regex names them or more stand around.
std::string_view whole_figure(std::string_view line, std::string_view match, std::string_view piece) {
  std::size_t begin = piece.data() - line.data();
  std::size_t end = begin + piece.size();
  const auto goes_on = [&](std::size_t at) {
    const bool is_matched = &line[at] >= match.data() && &line[at] < match.data() + match.size();
    return contains(kFigureCharacters, line.substr(at, 1)) && !is_matched;
  };
  while (begin > 0 && goes_on(begin - 1)) --begin;
  while (end < line.size() && goes_on(end)) ++end;
  if ((begin > 0 && line[begin - 1] == ',') || (end < line.size() && line[end] == ',')) return piece;
  std::string_view figure = line.substr(begin, end - begin);
  if (figure.ends_with('.') || figure.ends_with(',')) figure.remove_suffix(1);  // of the sentence
  return contains(figure, ",") && (may_be_grouped(figure) || may_have_decimal_comma(figure)) ? figure : piece;
}

// As printf and streams write them.
bool is_non_finite(std::string_view text) {
  static const std::regex form(R"([-+]?(nan|inf|infinity))", std::regex::icase);
  return has_form(text, form);
}

std::optional<double> step_of(std::string_view number) {
  const std::size_t point = number.find('.');
  const std::size_t exponent = std::min(number.find_first_of("eE"), number.size());
  if (point == std::string_view::npos || point + 1 >= exponent) return std::nullopt;
  return parse_number(
      fmt::format("0.{}1{}", std::string(exponent - point - 2, '0'), number.substr(exponent)));
}

}  // namespace

std::string OutputValue::why_absent() const {
  if (!unread) return "No line of the output matched the metric's regex with a number.";
  const std::string start =
      fmt::format("The metric's regex matched '{}'", abbreviate(printable(*unread), 80));
  if (!may_have_decimal_comma(*unread)) return start + ", which is no number.";
  if (!may_be_grouped(*unread))
    return start + ", which has a decimal comma. Have the workload print a point, as with LC_ALL=C.";
  return start + ", whose comma may be a decimal one. If it groups thousands, match the figure with " +
         "([0-9]+(,[0-9]{3})*).";
}

struct OutputPattern::Compiled {
  std::regex regex;
  bool spells_out_groups = false;
};

OutputPattern::OutputPattern(const std::string& pattern) {
  try {
    const bool spells_out_groups = std::regex_search(pattern, std::regex(R"(,(\\d|\[0-9\])\{3\}\)[*+])"));
    compiled_ = std::make_shared<Compiled>(Compiled{std::regex(pattern), spells_out_groups});
  } catch (const std::regex_error& error) {
    throw Error("'{}' is not an ECMAScript regex: {}", printable(pattern), error.what());
  }
}

void OutputPattern::read(std::string_view line, OutputValue& value) const {
  std::cmatch match;
  if (!std::regex_search(line.data(), line.data() + line.size(), match, compiled_->regex)) return;
  const auto& group = match[match.size() > 1 ? 1 : 0];
  std::string_view text = group.matched ? trim({group.first, group.second}) : "";
  if (text.ends_with(',')) text.remove_suffix(1);
  if (!text.empty()) text = whole_figure(line, {match[0].first, match[0].second}, text);

  const bool is_grouped =
      may_be_grouped(text) && (compiled_->spells_out_groups || !may_have_decimal_comma(text));
  if (const auto number = parse_number(is_grouped ? replace_all(text, ",", "") : std::string(text))) {
    value = {number, std::nullopt, step_of(text)};
    return;
  }
  // A heading may match too. But no earlier figure stands in for one that cannot be read.
  if (may_have_decimal_comma(text) || is_non_finite(text)) {
    value = {std::nullopt, std::string(text)};
  } else if (!value.unread || !may_have_decimal_comma(*value.unread)) {
    value.unread = text;
  }
}

}  // namespace assay
