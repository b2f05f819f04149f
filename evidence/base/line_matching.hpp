#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace assay {

// One row of a diff: an index into each side. A removed line has only `before`, an added one only `after`.
struct MatchedLine {
  std::optional<std::size_t> before;
  std::optional<std::size_t> after;
};

// Every line of both sides, in order, with as many matched as can be. Indentation does not count. Within an
// edit the removed lines come first. If what lies between the first and the last difference is very long, all
// of it counts as replaced.
std::vector<MatchedLine> match_lines(const std::vector<std::string_view>& before,
                                     const std::vector<std::string_view>& after);

}  // namespace assay
