#include "evidence/studies/sweeps/family_curves.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "evidence/stats/curve_fit.hpp"
#include "evidence/studies/sweeps/family_name.hpp"
#include "evidence/studies/sweeps/growth.hpp"
#include "evidence/studies/sweeps/size.hpp"
#include "evidence/studies/sweeps/sweep_layout.hpp"

namespace assay {
namespace {

// A factor of log n adds about 0.1 at the usual sizes.
constexpr double kLeastChangeOfExponent = 0.04;
constexpr double kLeastChangeOfRatio = 1.1;  // from the smallest size to the largest

struct Family {
  std::vector<SweepMember> members;
  std::vector<const SuiteCase*> cases;
};

// If the candidate is k * baseline + c, the inverse ratio is 1 / k - c / (k * candidate). That must fit
// better than a power of the size does, and leave the constant the lesser part at the largest size.
bool looks_like_fixed_cost(const stats::Values& sizes, const stats::Values& ratios,
                           const stats::Values& candidate_times) {
  stats::Values per_time = ratios;
  for (std::size_t i = 0; i < ratios.size(); ++i) per_time[i] /= candidate_times[i];
  const stats::LinearFit constant = stats::fit_columns(ratios, per_time, stats::Values(ratios.size(), 1));
  const stats::LinearFit power = stats::fit_line(stats::logarithms(sizes), stats::logarithms(ratios));
  return constant.squares() < power.squares() && std::abs(constant.first * ratios.back() - 1) < 0.5;
}

// A gate stops once one bound decides, often before the other, which needs more pairs, exists.
Estimate with_mirrored_bound(Estimate ratio) {
  const double square = ratio.estimate * ratio.estimate;
  if (!ratio.low && ratio.high > 0) ratio.low = square / *ratio.high;
  if (!ratio.high && ratio.low > 0) ratio.high = square / *ratio.low;
  return ratio;
}

void judge_growth(const stats::Values& candidate_times, FamilyCurve& curve) {
  stats::Values sizes;
  stats::Values estimates;
  std::vector<Estimate> ratios;
  for (const FamilyPoint& point : curve.points) {
    sizes.push_back(point.size);
    estimates.push_back(point.worsening.estimate);
    ratios.push_back(with_mirrored_bound(point.worsening));
  }
  const Estimate& slope = curve.exponent_change = log_slope(sizes, ratios, 0, sizes.size());
  if (numbers_settings(curve.parameter)) return;
  const double sign = slope.estimate > 0 ? 1 : -1;
  const auto is_shown = [&](const Estimate& each) { return sign > 0 ? each.above(0) : each.below(0); };
  if (!is_shown(slope) || sign * slope.estimate < kLeastChangeOfExponent ||
      std::pow(estimates.back() / estimates.front(), sign) < kLeastChangeOfRatio)
    return;

  // Growth is about the larger sizes, so the ratio must still be moving there.
  const Estimate last = last_log_slope(sizes, ratios);
  if (looks_like_fixed_cost(sizes, estimates, candidate_times)) {
    curve.change = GrowthChange::fixed_cost;
  } else if (is_shown(last) && sign * last.estimate >= kLeastChangeOfExponent) {
    curve.change = sign > 0 ? GrowthChange::steeper : GrowthChange::flatter;
  }
}

std::optional<FamilyCurve> family_curve(const Family& family, const std::string& parameter,
                                        const CurveLayout& layout) {
  FamilyCurve curve{layout.name, parameter};
  stats::Values times;
  for (const PointLayout& point : layout.points) {
    if (point.size <= 0) continue;
    const SuiteCase& row = *family.cases[point.member];
    const Estimate& ratio = *row.ratio;
    const bool is_inverted = (*row.worsening > 1) != (ratio.estimate > 1);
    curve.points.push_back({point.at, point.size, is_inverted ? reciprocal(ratio) : ratio});
    curve.verdict = std::max(curve.verdict, row.verdict);
    times.push_back(row.median_ns > 0 ? *row.median_ns : point.size);
  }
  if (curve.points.size() < kFewestSizesForGrowth) return std::nullopt;
  judge_growth(times, curve);
  return curve;
}

}  // namespace

std::vector<FamilyCurve> family_curves(std::span<const SuiteCase> cases) {
  std::map<std::string, Family> families;
  for (const SuiteCase& row : cases) {
    if (!row.ratio || !(row.ratio->estimate > 0 && row.worsening > 0)) continue;
    FamilyName name = parse_family_name(row.name);
    Family& family = families[name.series];
    family.members.push_back({name.series, std::move(name.parameters)});
    family.cases.push_back(&row);
  }
  std::vector<FamilyCurve> curves;
  for (const auto& entry : families) {
    for (const SweepLayout& sweep : lay_out_sweeps(entry.second.members)) {
      for (const CurveLayout& layout : sweep.curves) {
        if (auto curve = family_curve(entry.second, sweep.parameter, layout))
          curves.push_back(std::move(*curve));
      }
    }
  }
  const auto weight = [](const FamilyCurve& curve) {
    return std::tuple(curve.change == GrowthChange::steeper, curve.has_other_growth(), curve.verdict,
                      curve.change == GrowthChange::fixed_cost);
  };
  std::stable_sort(curves.begin(), curves.end(),
                   [&](const auto& a, const auto& b) { return weight(a) > weight(b); });
  return curves;
}

}  // namespace assay
