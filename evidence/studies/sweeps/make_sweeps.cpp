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

// The curves that have a positive value at one size.
struct Meeting {
  std::string at;
  double size = 0;
  std::map<std::size_t, std::size_t> members;  // by their curve
  std::size_t best = 0;                        // a curve
};

class SweepMaker {
 public:
  SweepMaker(std::span<const SweptAlternative> alternatives, const Metric& metric, const PairRatio& paired)
      : alternatives_(alternatives), metric_(metric), paired_(paired) {}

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
      if (point.size <= 0 || value.estimate <= 0) continue;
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

  // A value that is not positive has no ratio to the others, and may well be the best. So its size has none.
  std::vector<Meeting> meetings_of(const SweepLayout& layout) const {
    std::map<double, Meeting> by_size;
    for (std::size_t curve = 0; curve < layout.curves.size(); ++curve) {
      for (const PointLayout& point : layout.curves[curve].points) {
        Meeting& meeting = by_size.try_emplace(point.size, Meeting{point.at, point.size}).first->second;
        meeting.members[curve] = point.member;
      }
    }
    const auto is_positive = [&](const auto& member) { return value_of(member.second).estimate > 0; };
    std::erase_if(by_size,
                  [&](const auto& each) { return !std::ranges::all_of(each.second.members, is_positive); });
    std::vector<Meeting> meetings;
    meetings.reserve(by_size.size());
    for (auto& entry : by_size) meetings.push_back(std::move(entry.second));
    return meetings;
  }

  SweepStep step_of(const Meeting& meeting) const {
    const std::size_t any = meeting.members.begin()->second;
    std::vector<std::pair<double, std::size_t>> order;
    for (const auto& [curve, member] : meeting.members)
      order.emplace_back(worsening(member, any).estimate, curve);
    std::sort(order.begin(), order.end());

    SweepStep step{meeting.at, meeting.size};
    const std::size_t best = meeting.members.at(order[0].second);
    for (const auto& entry : order) {
      const std::size_t member = meeting.members.at(entry.second);
      step.ranking.push_back({static_cast<std::int64_t>(entry.second), alternatives_[member].name,
                              ratio(member, best), std::nullopt, !worsening(member, best).above(1)});
    }
    return step;
  }

  // Absent unless both curves are there.
  std::optional<Estimate> lag(const Meeting& meeting, std::size_t curve, std::size_t other) const {
    if (!meeting.members.contains(curve) || !meeting.members.contains(other)) return std::nullopt;
    return worsening(meeting.members.at(curve), meeting.members.at(other));
  }

  bool is_best_and_ahead_of(const Meeting& meeting, std::size_t curve) const {
    const auto behind = lag(meeting, curve, meeting.best);
    return behind && behind->above(1);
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
    stats::Values logs;  // the first is positive, and the last negative
    for (const Meeting& meeting : meetings) {
      if (const auto behind = lag(meeting, meetings.back().best, meetings.front().best)) {
        sizes.push_back(meeting.size);
        logs.push_back(std::log(behind->estimate));
      }
    }
    std::size_t left = 0;
    std::size_t right = logs.size() - 1;
    while (left + 1 < right && logs[left + 1] > 0) ++left;
    while (left + 1 < right && logs[right - 1] < 0) --right;
    const double part = logs[left] > 0 && logs[right] < 0 ? logs[left] / (logs[left] - logs[right]) : 0.5;
    if (sizes[left] <= 0) return std::lerp(sizes[left], sizes[right], part);
    return sizes[left] * std::pow(sizes[right] / sizes[left], part);
  }

  std::span<const SweptAlternative> alternatives_;
  const Metric& metric_;
  const PairRatio& paired_;
};

}  // namespace

std::vector<Sweep> make_sweeps(std::span<const SweptAlternative> alternatives, const Metric& metric,
                               const PairRatio& paired) {
  std::vector<SweepMember> members;
  members.reserve(alternatives.size());
  for (const SweptAlternative& alternative : alternatives) members.push_back(alternative.member);
  const SweepMaker maker(alternatives, metric, paired);
  std::vector<Sweep> sweeps;
  for (SweepLayout& layout : lay_out_sweeps(members)) {
    Sweep sweep = maker.sweep(std::move(layout));
    if (std::ranges::any_of(sweep.curves, [](const SweepCurve& curve) { return curve.points.size() > 1; }))
      sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

}  // namespace assay
