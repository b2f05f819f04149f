#pragma once

#include <algorithm>
#include <numeric>

#include "harness/workflow/rank/rounds.hpp"

namespace assay {

// Sets of alternatives that are linked to each other.
class LinkedSets {
 public:
  explicit LinkedSets(std::size_t count) : leaders_(count) { std::iota(leaders_.begin(), leaders_.end(), 0); }

  bool are_linked(std::size_t one, std::size_t other) const { return leaders_[one] == leaders_[other]; }

  // False if they were already.
  bool link(Matchup two) {
    const std::size_t kept = leaders_[two.baseline];
    const std::size_t dropped = leaders_[two.candidate];
    std::replace(leaders_.begin(), leaders_.end(), dropped, kept);
    return kept != dropped;
  }

 private:
  std::vector<std::size_t> leaders_;
};

}  // namespace assay
