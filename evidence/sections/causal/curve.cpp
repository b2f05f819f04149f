#include "evidence/sections/causal/curve.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/sections/causal/disturbance.hpp"
#include "evidence/stats/student.hpp"

namespace assay {
namespace {

constexpr std::size_t kRunsInFewProcesses = 20;
constexpr std::size_t kFewestUnits = 3;
// Pauses of less than this part of the time cannot have changed the run by more.
constexpr double kNegligiblePause = 0.002;

struct Cost {
  double time = 0;
  double visits = 0;
};

struct PointTotals {
  Cost baseline;
  Cost sped_up;

  void add(const PointTotals& other, double weight) {
    baseline.time += weight * other.baseline.time;
    baseline.visits += weight * other.baseline.visits;
    sped_up.time += weight * other.sped_up.time;
    sped_up.visits += weight * other.sped_up.visits;
  }

  std::optional<double> saved_percent() const {
    if (baseline.time <= 0 || baseline.visits <= 0 || sped_up.visits <= 0) return std::nullopt;
    return 100 * (1 - (sped_up.time / sped_up.visits) / (baseline.time / baseline.visits));
  }
};

// The time saved, and how it moves when each unit is left out.
struct Jackknife {
  double estimate = 0;
  std::map<std::size_t, double> shifts;
};

Cost cost_of(const CausalWindow& window, std::size_t point, CurveMeasure measure) {
  const double virtual_ns = static_cast<double>(window.real_ns) - static_cast<double>(window.delay_ns);
  return {measure == CurveMeasure::latency ? static_cast<double>(window.in_flight_ns[point]) : virtual_ns,
          static_cast<double>(window.visits[point])};
}

bool paused_no_thread(const std::vector<UnitExperiment>& experiments) {
  double paused_ns = 0;
  double real_ns = 0;
  for (const UnitExperiment& each : experiments) {
    paused_ns += static_cast<double>(each.experiment->sped_up.paused_ns);
    real_ns += static_cast<double>(each.experiment->sped_up.real_ns);
  }
  return paused_ns <= kNegligiblePause * real_ns;
}

struct CurveKind {
  std::size_t point = 0;
  CurveMeasure measure = CurveMeasure::throughput;
  bool is_own_baseline = false;
};

std::optional<Jackknife> jackknife_of(const std::vector<UnitExperiment>& experiments, CurveKind kind,
                                      const DisturbanceWeights& weights) {
  std::map<std::size_t, PointTotals> by_unit;
  PointTotals all;
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    const CausalExperiment& experiment = *experiments[i].experiment;
    PointTotals one{cost_of(experiment.baseline, kind.point, kind.measure),
                    cost_of(experiment.sped_up, kind.point, kind.measure)};
    if (kind.is_own_baseline)
      one.baseline = {static_cast<double>(experiment.sped_up.real_ns), one.sped_up.visits};
    by_unit[experiments[i].unit].add(one, weights.weights[i]);
    all.add(one, weights.weights[i]);
  }
  const auto saved = all.saved_percent();
  if (!saved) return std::nullopt;
  Jackknife result{*saved};
  for (const auto& [unit, totals] : by_unit) {
    PointTotals rest = all;
    rest.add(totals, -1);
    if (const auto without = rest.saved_percent())
      result.shifts[unit] = weights.widening * (*without - *saved);
  }
  return result;
}

Estimate interval_of(const Jackknife& jackknife, std::size_t units, double time_error) {
  if (units < kFewestUnits) return {jackknife.estimate};
  const auto count = static_cast<double>(jackknife.shifts.size());
  double squares = 0;
  for (const auto& entry : jackknife.shifts) squares += entry.second * entry.second;
  const auto quantile = [](double freedom) {
    return stats::student_upper_quantile(freedom, (1 - kCausalConfidence) / 2);
  };
  const double scatter = quantile(count - 1) * std::sqrt(squares * (count - 1) / count);
  const double shared = quantile(INFINITY) * time_error * jackknife.estimate;
  const double half_width = std::hypot(scatter, shared);
  return {jackknife.estimate, jackknife.estimate - half_width, jackknife.estimate + half_width};
}

// Bursts of noise hit both windows alike. If the plain totals contradict the weighted ones, what was clipped
// is the program's own doing.
std::optional<Jackknife> estimate_point(const std::vector<UnitExperiment>& experiments, CurveKind kind) {
  // Where nothing was paused the program ran as it always does, and the window is its own, exact baseline.
  kind.is_own_baseline = kind.measure == CurveMeasure::throughput && paused_no_thread(experiments);
  auto plain = jackknife_of(experiments, kind, {std::vector<double>(experiments.size(), 1)});
  if (!plain || kind.is_own_baseline) return plain;
  auto weighted = jackknife_of(experiments, kind, weigh_disturbances(experiments));
  const Estimate totals = interval_of(*plain, plain->shifts.size(), 0);
  return !weighted || totals.above(weighted->estimate) || totals.below(weighted->estimate) ? plain : weighted;
}

Estimate mean_of(const std::vector<Jackknife>& points, double time_error) {
  Jackknife mean;
  std::size_t fewest_units = points.front().shifts.size();
  const double weight = 1.0 / static_cast<double>(points.size());
  for (const Jackknife& point : points) {
    mean.estimate += weight * point.estimate;
    for (const auto& [unit, shift] : point.shifts) mean.shifts[unit] += weight * shift;
    fewest_units = std::min(fewest_units, point.shifts.size());
  }
  return interval_of(mean, fewest_units, time_error);
}

void add_fit(Curve& curve) {
  std::vector<double> values;
  std::vector<double> weights;
  for (const CurvePoint& point : curve) {
    values.push_back(point.time_saved_percent);
    weights.push_back(static_cast<double>(point.experiments));
  }
  const std::vector<double> fit = monotone_fit(values, weights);
  for (std::size_t i = 0; i < curve.size(); ++i) curve[i].fitted_percent = fit[i];
}

}  // namespace

std::vector<std::vector<UnitExperiment>> experiments_by_target(const CausalProfile& profile) {
  std::size_t processes = 0;
  std::size_t total = 0;
  for (const CausalProcess& process : profile.processes) {
    processes += process.experiments.empty() ? 0 : 1;
    total += process.experiments.size();
  }
  std::vector<std::vector<UnitExperiment>> by_target(profile.targets.size());
  std::size_t seen = 0;
  for (std::size_t index = 0; index < profile.processes.size(); ++index) {
    for (const CausalExperiment& experiment : profile.processes[index].experiments) {
      const std::size_t run = seen++ * kRunsInFewProcesses / total;
      by_target.at(experiment.target)
          .push_back({processes < kFewestCausalProcesses ? run : index, &experiment});
    }
  }
  return by_target;
}

CurveEstimate estimate_curve(const std::vector<UnitExperiment>& experiments, std::size_t progress_point,
                             CurveMeasure measure, double time_error) {
  std::map<int, std::vector<UnitExperiment>> by_speedup;
  for (const UnitExperiment& each : experiments) by_speedup[each.experiment->speedup_percent].push_back(each);

  CurveEstimate result;
  std::vector<Jackknife> points;
  for (const auto& [speedup, group] : by_speedup) {
    const auto point = estimate_point(group, {progress_point, measure});
    if (!point) continue;
    const Estimate saved = interval_of(*point, point->shifts.size(), time_error);
    result.curve.push_back({.speedup_percent = static_cast<double>(speedup),
                            .time_saved_percent = saved.estimate,
                            .low = saved.low,
                            .high = saved.high,
                            .experiments = std::ssize(group)});
    points.push_back(*point);
  }
  add_fit(result.curve);
  if (!points.empty()) result.mean_percent = mean_of(points, time_error);
  return result;
}

// Pools adjacent violators.
std::vector<double> monotone_fit(const std::vector<double>& values, const std::vector<double>& weights) {
  struct Pool {
    double mean;
    double weight;
    std::size_t size;
  };
  std::vector<Pool> pools;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Pool pool{values[i], weights[i], 1};
    for (; !pools.empty() && pools.back().mean > pool.mean; pools.pop_back()) {
      const Pool& last = pools.back();
      const double weight = last.weight + pool.weight;
      pool = {(last.mean * last.weight + pool.mean * pool.weight) / weight, weight, last.size + pool.size};
    }
    pools.push_back(pool);
  }
  std::vector<double> fit;
  for (const Pool& pool : pools) fit.insert(fit.end(), pool.size, std::max(pool.mean, 0.0));
  return fit;
}

}  // namespace assay
