#include "evidence/studies/sweeps/make_sweeps.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/studies/sweeps/growth.hpp"
#include "evidence/studies/sweeps/size.hpp"

namespace assay {
namespace {

// More threads are not meant to lower CPU time, memory or a count of instructions.
bool measures_speed(const Metric& metric) {
  if (metric.kind == MetricKind::cpu_time) return false;
  return metric.unit == Unit::nanoseconds || metric.higher_is_better() || metric.kind == MetricKind::output;
}

// The curves that have a value at one size.
struct Meeting {
  std::string at;
  double size = 0;
  std::map<std::size_t, std::size_t> members;  // by their curve
  std::size_t best = 0;                        // a curve
};

class SweepMaker {
 public:
  SweepMaker(std::span<const SweptAlternative> alternatives, const Metric& metric, const PairRatio& paired,
             const PairRatio& differences)
      : alternatives_(alternatives), metric_(metric), paired_(paired), differences_(differences) {}

  Sweep sweep(SweepLayout layout) const {
    Sweep sweep{layout.parameter, layout.fixed, counts_threads(layout.parameter) && measures_speed(metric_)};
    for (CurveLayout& curve : layout.curves)
      std::erase_if(curve.points,
                    [&](const PointLayout& point) { return !alternatives_[point.member].value; });
    std::erase_if(layout.curves, [](const CurveLayout& curve) { return curve.points.empty(); });
    for (const CurveLayout& curve : layout.curves) sweep.curves.push_back(curve_of(curve, sweep));
    if (layout.curves.size() < 2) return sweep;

    std::vector<Meeting> meetings = meetings_of(layout);
    for (Meeting& meeting : meetings) {
      sweep.steps.push_back(step_of(meeting));
      meeting.best = sweep.steps.back().ranking.front().curve;
    }
    sweep.crossovers = crossovers_of(meetings);
    return sweep;
  }

 private:
  const Estimate& value_of(std::size_t member) const { return *alternatives_[member].value; }

  // Of two members with positive values.
  Estimate ratio(std::size_t member, std::size_t other) const {
    if (member == other) return {1, 1, 1};
    if (const auto known = paired_ ? paired_(member, other) : std::nullopt; known && known->estimate > 0)
      return *known;
    const Estimate& above = value_of(member);
    const Estimate below = reciprocal(value_of(other));
    Estimate quotient{above.estimate * below.estimate};
    if (above.low > 0 && below.low) quotient.low = *above.low * *below.low;
    if (above.high && below.high) quotient.high = *above.high * *below.high;
    return quotient;
  }

  Estimate difference(std::size_t member, std::size_t other) const {
    if (member == other) return {0, 0, 0};
    if (const auto known = differences_ ? differences_(member, other) : std::nullopt) return *known;
    const Estimate& own = value_of(member);
    const Estimate& less = value_of(other);
    if (!own.is_bounded() || !less.is_bounded()) return {own.estimate - less.estimate};
    return {own.estimate - less.estimate, *own.low - *less.high, *own.high - *less.low};
  }

  // How many times as bad the first is.
  Estimate worsening(std::size_t member, std::size_t other) const {
    const Estimate plain = ratio(member, other);
    return metric_.higher_is_better() ? reciprocal(plain) : plain;
  }

  SweepCurve curve_of(const CurveLayout& layout, const Sweep& sweep) const {
    SweepCurve curve{layout.name};
    std::vector<const PointLayout*> positive;  // to many tools, 0 threads mean one for each core
    for (const PointLayout& point : layout.points) {
      const Estimate& value = value_of(point.member);
      curve.points.push_back({alternatives_[point.member].name, point.at, point.size, value});
      if (point.size <= 0 || value.estimate <= 0 || layout.is_level()) continue;
      positive.push_back(&point);
      if (!sweep.of_threads) continue;
      const Estimate speedup = worsening(positive[0]->member, point.member);
      curve.points.back().speedup = speedup;
      curve.points.back().efficiency = scaled(speedup, positive[0]->size / point.size);
    }
    if (!sweep.of_threads && !numbers_settings(sweep.parameter) && !positive.empty())
      curve.growth = growth_of(positive);
    return curve;
  }

  // Ratios within the curve leave out what its points' errors have in common.
  std::optional<Growth> growth_of(const std::vector<const PointLayout*>& points) const {
    const std::size_t middle = points[points.size() / 2]->member;
    stats::Values sizes;
    std::vector<Estimate> values;
    for (const PointLayout* point : points) {
      sizes.push_back(point->size);
      values.push_back(scaled(ratio(point->member, middle), value_of(middle).estimate));
    }
    return fit_growth(sizes, values, !metric_.higher_is_better());
  }

  static std::vector<Meeting> meetings_of(const SweepLayout& layout) {
    std::map<double, Meeting> by_size;
    for (std::size_t curve = 0; curve < layout.curves.size(); ++curve) {
      for (const PointLayout& point : layout.curves[curve].points) {
        Meeting& meeting = by_size.try_emplace(point.size, Meeting{point.at, point.size}).first->second;
        meeting.members[curve] = point.member;
      }
    }
    std::vector<Meeting> meetings;
    meetings.reserve(by_size.size());
    for (auto& entry : by_size) meetings.push_back(std::move(entry.second));
    return meetings;
  }

  bool has_ratios(const Meeting& meeting) const {
    return std::ranges::all_of(meeting.members,
                               [&](const auto& each) { return value_of(each.second).estimate > 0; });
  }

  // How much worse the first is, as a logarithm or else in the metric's unit.
  double lag(std::size_t member, std::size_t other, bool by_ratio) const {
    if (by_ratio) return std::log(worsening(member, other).estimate);
    return (metric_.higher_is_better() ? -1 : 1) * difference(member, other).estimate;
  }

  bool is_shown_worse(std::size_t member, std::size_t other) const {
    constexpr double kRounding = 1e-11;  // equal counts must stay equal through sums
    const auto [least, most] = std::minmax(value_of(member).estimate, value_of(other).estimate);
    if (!differences_ && least > 0) return worsening(member, other).above(1);
    const double rounding = kRounding * std::max(-least, most);
    const Estimate apart = difference(member, other);
    return metric_.higher_is_better() ? apart.below(-rounding) : apart.above(rounding);
  }

  SweepStep step_of(const Meeting& meeting) const {
    const std::size_t any = meeting.members.begin()->second;
    const bool by_ratio = has_ratios(meeting);
    std::vector<std::pair<double, std::size_t>> order;
    for (const auto& [curve, member] : meeting.members) order.emplace_back(lag(member, any, by_ratio), curve);
    std::sort(order.begin(), order.end());

    SweepStep step{meeting.at, meeting.size};
    const std::size_t best = meeting.members.at(order[0].second);
    for (const auto& entry : order) {
      const std::size_t member = meeting.members.at(entry.second);
      step.ranking.push_back({static_cast<std::int64_t>(entry.second), alternatives_[member].name,
                              by_ratio ? std::optional(ratio(member, best)) : std::nullopt,
                              by_ratio ? std::nullopt : std::optional(difference(member, best)),
                              !is_shown_worse(member, best)});
    }
    return step;
  }

  bool is_best_and_ahead_of(const Meeting& meeting, std::size_t curve) const {
    return meeting.members.contains(curve) &&
           is_shown_worse(meeting.members.at(curve), meeting.members.at(meeting.best));
  }

  // A lead that is shown on one side alone, or on neither, is no change of winner.
  std::vector<Crossover> crossovers_of(const std::vector<Meeting>& meetings) const {
    std::vector<Crossover> crossovers;
    std::size_t since = 0;
    for (std::size_t by = 1; by < meetings.size(); ++by) {
      const Meeting& later = meetings[by];
      for (std::size_t after = by; after-- > since;) {
        const Meeting& earlier = meetings[after];
        if (!is_best_and_ahead_of(earlier, later.best) || !is_best_and_ahead_of(later, earlier.best))
          continue;
        crossovers.push_back({static_cast<std::int64_t>(earlier.best), static_cast<std::int64_t>(later.best),
                              earlier.at, later.at,
                              crossing_size(std::span(meetings).subspan(after, by - after + 1))});
        since = by;
        break;
      }
    }
    return crossovers;
  }

  // Between the last size before the estimates first cross and the first after they last do.
  double crossing_size(std::span<const Meeting> meetings) const {
    stats::Values sizes;
    stats::Values lags;  // the first is positive, and the last negative
    const bool by_ratio =
        std::ranges::all_of(meetings, [&](const Meeting& each) { return has_ratios(each); });
    for (const Meeting& meeting : meetings) {
      const auto latter = meeting.members.find(meetings.back().best);
      const auto former = meeting.members.find(meetings.front().best);
      if (latter == meeting.members.end() || former == meeting.members.end()) continue;
      sizes.push_back(meeting.size);
      lags.push_back(lag(latter->second, former->second, by_ratio));
    }
    std::size_t left = 0;
    std::size_t right = lags.size() - 1;
    while (left + 1 < right && lags[left + 1] > 0) ++left;
    while (left + 1 < right && lags[right - 1] < 0) --right;
    const double part = lags[left] > 0 && lags[right] < 0 ? lags[left] / (lags[left] - lags[right]) : 0.5;
    if (sizes[left] <= 0) return std::lerp(sizes[left], sizes[right], part);
    return sizes[left] * std::pow(sizes[right] / sizes[left], part);
  }

  std::span<const SweptAlternative> alternatives_;
  const Metric& metric_;
  const PairRatio& paired_;
  const PairRatio& differences_;
};

}  // namespace

std::vector<Sweep> make_sweeps(std::span<const SweptAlternative> alternatives, const Metric& metric,
                               const PairRatio& paired, const PairRatio& differences) {
  std::vector<SweepMember> members;
  members.reserve(alternatives.size());
  for (const SweptAlternative& alternative : alternatives) members.push_back(alternative.member);
  const SweepMaker maker(alternatives, metric, paired, differences);
  std::vector<Sweep> sweeps;
  for (SweepLayout& layout : lay_out_sweeps(members)) {
    Sweep sweep = maker.sweep(std::move(layout));
    if (std::ranges::any_of(sweep.curves, [](const SweepCurve& curve) { return curve.points.size() > 1; }))
      sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

}  // namespace assay
