#pragma once

#include <optional>

namespace assay {

// A figure with its interval. A bound is absent when there are too few observations to give one.
struct Estimate {
  double estimate = 0;
  std::optional<double> low;
  std::optional<double> high;

  bool is_bounded() const { return low && high; }
  bool above(double value) const { return low && *low > value; }
  bool at_most(double value) const { return high && *high <= value; }
  bool below(double value) const { return high && *high < value; }
  bool at_least(double value) const { return low && *low >= value; }

  void describe(auto& field) {
    field("estimate", estimate, "The best single figure.");
    field("low", low, "The lower bound; absent when there are too few observations for one.");
    field("high", high, "The upper bound; absent when there are too few observations for one.");
  }
};

}  // namespace assay
