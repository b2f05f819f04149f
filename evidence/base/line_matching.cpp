#include "evidence/base/line_matching.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// Equal lines have equal numbers.
using LineNumbers = std::span<const std::size_t>;

// For each i and j, the length of the longest common subsequence of before[i..] and after[j..].
class CommonLengths {
 public:
  static constexpr std::size_t kMostCells = 4'000'000;

  CommonLengths(LineNumbers before, LineNumbers after)
      : width_(after.size() + 1), cells_((before.size() + 1) * width_) {
    for (std::size_t i = before.size(); i-- > 0;) {
      for (std::size_t j = after.size(); j-- > 0;)
        cells_[i * width_ + j] =
            before[i] == after[j] ? at(i + 1, j + 1) + 1 : std::max(at(i + 1, j), at(i, j + 1));
    }
  }

  std::uint16_t at(std::size_t i, std::size_t j) const { return cells_[i * width_ + j]; }

 private:
  std::size_t width_;
  std::vector<std::uint16_t> cells_;
};

// `start` is the index at which both begin.
void match_middle(LineNumbers before, LineNumbers after, std::size_t start, std::vector<MatchedLine>& rows) {
  std::size_t i = 0;
  std::size_t j = 0;
  if (before.size() * after.size() <= CommonLengths::kMostCells) {
    const CommonLengths common(before, after);
    while (i < before.size() && j < after.size()) {
      if (before[i] == after[j]) {
        rows.push_back({start + i++, start + j++});
      } else if (common.at(i + 1, j) >= common.at(i, j + 1)) {
        rows.push_back({.before = start + i++});
      } else {
        rows.push_back({.after = start + j++});
      }
    }
  }
  while (i < before.size()) rows.push_back({.before = start + i++});
  while (j < after.size()) rows.push_back({.after = start + j++});
}

}  // namespace

std::vector<MatchedLine> match_lines(const std::vector<std::string_view>& before,
                                     const std::vector<std::string_view>& after) {
  std::map<std::string_view, std::size_t> known;
  const auto numbered = [&](const std::vector<std::string_view>& lines) {
    std::vector<std::size_t> numbers;
    numbers.reserve(lines.size());
    for (const std::string_view line : lines)
      numbers.push_back(known.try_emplace(trim(line), known.size()).first->second);
    return numbers;
  };
  const auto old_lines = numbered(before);
  const auto new_lines = numbered(after);
  const std::size_t shorter = std::min(before.size(), after.size());
  std::size_t head = 0;
  while (head < shorter && old_lines[head] == new_lines[head]) ++head;
  std::size_t tail = 0;
  while (head + tail < shorter && old_lines[before.size() - tail - 1] == new_lines[after.size() - tail - 1])
    ++tail;

  std::vector<MatchedLine> rows;
  for (std::size_t i = 0; i < head; ++i) rows.push_back({i, i});
  match_middle(LineNumbers(old_lines).subspan(head, before.size() - head - tail),
               LineNumbers(new_lines).subspan(head, after.size() - head - tail), head, rows);
  for (std::size_t i = tail; i > 0; --i) rows.push_back({before.size() - i, after.size() - i});
  return rows;
}

}  // namespace assay
