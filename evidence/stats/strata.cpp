#include "evidence/stats/strata.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/stats/student.hpp"

namespace assay::stats {
namespace {

double squares_about_mean(const Values& values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return squares;
}

double student_margin(const Values& values, double error) {
  const auto count = static_cast<double>(values.size());
  return student_upper_quantile(count - 1, error) *
         std::sqrt(squares_about_mean(values) / (count - 1) / count);
}

}  // namespace

Estimate mean_of_blocks(const Values& centres, std::size_t block, ErrorRates errors) {
  constexpr double kBlocksShareOfError = 0.2;
  Values blocks;
  for (auto first = centres.begin(); first != centres.end(); first += block)
    blocks.push_back(mean(Values(first, first + block)));
  const double centre = mean(centres);
  if (blocks.size() < 2) return {centre};

  const double share_of_look = 1.0 / blocks.size() / (blocks.size() - 1);  // these add up to 1
  const auto margin = [&](double error) {
    return std::min(student_margin(centres, error * share_of_look * (1 - kBlocksShareOfError)),
                    student_margin(blocks, error * share_of_look * kBlocksShareOfError));
  };
  return {centre, centre - margin(errors.low), centre + margin(errors.high)};
}

bool groups_differ(const std::vector<Values>& groups) {
  constexpr double kLeastFreedom = 8;
  constexpr double kTimesTheVariance = 16;
  Values medians;
  double within = 0;
  double freedom = 0;
  double noise_of_medians = 0;  // in variances of one value
  for (const Values& group : groups) {
    medians.push_back(median(group));
    within += squares_about_mean(group);
    freedom += static_cast<double>(group.size()) - 1;
    noise_of_medians += 1.0 / group.size() / groups.size();
  }
  if (freedom < kLeastFreedom || groups.size() < 2) return false;
  return squares_about_mean(medians) / (groups.size() - 1) >
         kTimesTheVariance * noise_of_medians * within / freedom;
}

}  // namespace assay::stats
