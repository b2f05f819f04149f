#include "evidence/base/suggestion.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace assay {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (c == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest_choice(std::string_view word, const std::vector<std::string>& choices) {
  std::size_t least_distance = 3;
  std::optional<std::string> nearest;
  for (const auto& choice : choices) {
    const std::size_t distance = edit_distance(word.substr(0, 100), choice);
    if (distance >= least_distance) continue;
    least_distance = distance;
    nearest = choice;
  }
  return nearest;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& choices) {
  const auto nearest = nearest_choice(word, choices);
  return nearest ? " Did you mean " + *nearest + "?" : "";
}

}  // namespace assay
