#include "evidence/stats/neighbours.hpp"

namespace assay::stats {
namespace {

// In both directions.
Values differences_at(std::size_t distance, const Values& reference, const Values& subject) {
  Values differences;
  for (std::size_t i = 0; i + distance < reference.size(); ++i) {
    differences.push_back(subject[i + distance] - reference[i]);
    if (distance > 0) differences.push_back(subject[i] - reference[i + distance]);
  }
  return differences;
}

}  // namespace

double shift_between_neighbours(const Values& reference, const Values& subject) {
  constexpr std::size_t kFurthest = 3;
  constexpr double kMostScatter = 1.5;
  Values pooled = differences_at(0, reference, subject);
  const double most_scatter = kMostScatter * robust_deviation(pooled);
  for (std::size_t distance = 1; distance <= kFurthest && distance < reference.size(); ++distance) {
    const Values further = differences_at(distance, reference, subject);
    if (robust_deviation(further) < most_scatter) pooled.insert(pooled.end(), further.begin(), further.end());
  }
  return median(std::move(pooled));
}

}  // namespace assay::stats
