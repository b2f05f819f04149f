#include "evidence/studies/sweeps/parameter_list.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/studies/sweeps/size.hpp"

namespace assay {
namespace {

constexpr double kLargestInRange = 1e15;  // whole numbers stay exact
constexpr double kRangeSlack = 1e-9;      // of a step, so that 0.1..0.3:0.1 reaches its end

struct ListItem {
  std::string text;
  bool is_literal = false;
};

std::vector<ListItem> list_items(std::string_view list) {
  std::vector<ListItem> items(1);
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (list[at] == ',') {
      items.emplace_back();
      continue;
    }
    const bool escapes = list[at] == '\\' && at + 1 < list.size() && contains(",.\\", list.substr(at + 1, 1));
    items.back().is_literal |= escapes;
    items.back().text += list[escapes ? ++at : at];
  }
  return items;
}

bool is_whole(double number) { return number == std::round(number); }

struct NumberRange {
  double from = 0;
  double to = 0;
  double step = 1;
  bool is_geometric = false;
  std::size_t digits = 0;  // as in a shell, 01..10 keeps its zero

  // Such ranges as 10..100:x1.5 are for counts.
  bool is_of_whole_numbers() const {
    return is_whole(from) && (is_geometric ? is_whole(to) || is_whole(step) : is_whole(step));
  }

  double count() const {
    const double steps = is_geometric ? std::log(to / from) / std::log(step) : (to - from) / step;
    return std::floor(steps + kRangeSlack) + 1;
  }

  std::string text_at(int index) const {
    const double value = is_geometric ? from * std::pow(step, index) : from + step * index;
    if (is_of_whole_numbers())
      return fmt::format("{:0{}}", std::llround(value), std::max<std::size_t>(digits, 1));
    const double scale = is_geometric ? value : std::max({std::abs(value), std::abs(from), step});
    const int decimals = std::max(11 - static_cast<int>(std::floor(std::log10(scale))), 1);
    std::string text = fmt::format("{:.{}f}", value, decimals);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text == "-0" ? "0" : text;
  }
};

// Absent for text such as `../data` or `main..HEAD`, which starts with no number.
std::optional<NumberRange> parse_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const std::string_view start = trim(text.substr(0, dots));
  const auto from = parse_size(start);
  if (!from) return std::nullopt;

  const std::vector<std::string> rest = split(text.substr(dots + 2), ':');
  const auto to = rest[0].starts_with('.') ? std::nullopt : parse_size(trim(rest[0]));
  const std::string_view stride = rest.size() > 1 ? trim(rest[1]) : std::string_view("1");
  const bool is_geometric = stride.starts_with('x') || stride.starts_with('*');
  const auto step = parse_size(stride.substr(is_geometric ? 1 : 0));
  const std::string shown = abbreviate(printable(text), 60);
  if (!to || !step || rest.size() > 2) {
    throw Error("'{}' is no range; write 1..8, 0..100:25 for a step, or 1K..1M:x4 for a factor", shown);
  }
  if (*to < *from) throw Error("the range {} is empty, since it ends before it starts", shown);
  if (std::max(-*from, *to) > kLargestInRange) throw Error("the range {} goes beyond 1e15", shown);
  if (is_geometric && *from <= 0) throw Error("the range {} multiplies, so it must start above 0", shown);
  if (*step <= (is_geometric ? 1 : 0)) {
    throw Error("the range {} never ends: its {}", shown,
                is_geometric ? "factor must be above 1" : "step must be above 0");
  }
  const bool is_padded = start.starts_with('0') && parse_integer(start);
  return NumberRange{*from, *to, *step, is_geometric, is_padded ? start.size() : 0};
}

void add_list_item(const ListItem& item, std::size_t most, std::vector<std::string>& values) {
  const auto range = item.is_literal ? std::nullopt : parse_range(item.text);
  const double count = static_cast<double>(values.size()) + (range ? range->count() : 1);
  if (count > static_cast<double>(most)) {
    throw Error("it has more than the {} values that a ranking takes{}", most,
                range ? "; give the range a step, as in :100, or a factor, as in :x4" : "");
  }
  if (!range) {
    values.emplace_back(parse_size(trim(item.text)) ? trim(item.text) : std::string_view(item.text));
    return;
  }
  for (int index = 0; index < range->count(); ++index) {
    std::string text = range->text_at(index);
    if (index == 0 || text != values.back()) values.push_back(std::move(text));  // rounding may repeat one
  }
}

void refuse_doubtful_values(const std::vector<std::string>& values) {
  std::set<std::string_view> seen;
  std::map<double, std::string_view> spellings;
  for (const std::string& value : values) {
    if (!seen.insert(value).second) throw Error("it has the value '{}' twice", printable(value));
    const auto size = parse_size(value);
    if (!size) continue;
    // Versions such as 3.1 and 3.10 are different things.
    const std::string_view same = spellings.try_emplace(*size, value).first->second;
    if (same != value && !(contains(same, ".") && contains(value, ".")))
      throw Error("it has one number twice, as {} and as {}", printable(same), printable(value));
  }
  const auto numbers =
      std::ranges::count_if(values, [](const auto& value) { return parse_size(value).has_value(); });
  if (seen.contains("") && numbers + 1 == std::ssize(values))
    throw Error("{}", numbers == 0 ? "it has no value" : "it has an empty value among its numbers");
}

}  // namespace

bool is_parameter_name(std::string_view name) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  const std::string inner = std::string(kLetters) + "0123456789-";
  return !name.empty() && contains(kLetters, name.substr(0, 1)) && !name.ends_with('-') &&
         name.find_first_not_of(inner) == std::string_view::npos;
}

Parameter parse_parameter(std::string_view text, std::size_t most) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw Error("'{}' is not NAME=VALUES, as in level=1,3,6 or n=1K..1M:x4", abbreviate(printable(text), 60));
  }
  Parameter parameter{std::string(text.substr(0, equals))};
  if (!is_parameter_name(parameter.name)) {
    throw Error("'{}' is no name: start with a letter, and use letters, digits, _ and -",
                abbreviate(printable(parameter.name), 60));
  }
  try {
    for (const ListItem& item : list_items(text.substr(equals + 1)))
      add_list_item(item, most, parameter.values);
    refuse_doubtful_values(parameter.values);
  } catch (const Error& error) {
    throw Error("{}: {}", parameter.name, error.what());
  }
  return parameter;
}

}  // namespace assay
