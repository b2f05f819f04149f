#include "evidence/studies/sweeps/size.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace

std::optional<double> parse_size(std::string_view text) {
  constexpr double kLargest = 1e100;  // so that no fit overflows
  double factor = 1;
  if (const std::size_t at = text.find_first_of("kKMG"); at != std::string_view::npos) {
    const std::string_view rest = text.substr(at + 1);
    if (!rest.empty() && rest != "B" && rest != "iB") return std::nullopt;
    factor = std::pow(rest == "B" ? 1000 : 1024, text[at] == 'G' ? 3 : text[at] == 'M' ? 2 : 1);
    text = text.substr(0, at);
  }
  const auto number = parse_number(text);
  if (!number || std::abs(*number) > kLargest || (*number != 0 && std::abs(*number) < 1 / kLargest))
    return std::nullopt;
  return *number * factor;
}

bool counts_threads(std::string_view parameter) {
  constexpr std::array<std::string_view, 7> kEndings{"thread", "threads", "jobs", "workers",
                                                     "cores",  "cpus",    "procs"};
  const std::string name = in_lower_case(parameter);
  if (contains(name, "per_") || name.ends_with("scores")) return false;  // as in items_per_thread
  return name == "thread_count" ||
         std::ranges::any_of(kEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

bool numbers_settings(std::string_view parameter) {
  constexpr std::array<std::string_view, 7> kEndings{"level", "quality", "preset", "effort",
                                                     "mode",  "version", "seed"};
  const std::string name = in_lower_case(parameter);
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

}  // namespace assay
