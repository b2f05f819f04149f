#pragma once

// Histories of made-up gates. Each uses the real interval and stops as soon as it is decided, so its estimate
// has the bias that real ones have.

#include <cmath>
#include <string>

#include "evidence/stats/betting.hpp"
#include "evidence/studies/history/make_history.hpp"
#include "tests/stats/draws.hpp"

namespace assay {

struct GateModel {
  double noise = 0.005;  // of one pair's log ratio
  double usual_clip = 0.015;
  double outliers = 0;  // the share of pairs with ten times the noise
  double max_slowdown = 0.02;
};

inline Measurement simulated_gate(double true_ratio, const GateModel& model, Draws& draws) {
  constexpr std::size_t kMostPairs = 150;
  const double limit = std::log1p(model.max_slowdown);
  stats::Values logs;
  Estimate centre;
  while (logs.size() < kMostPairs && !centre.above(limit) && !centre.at_most(limit)) {
    const double noise = draws.uniform() < model.outliers ? 10 * model.noise : model.noise;
    logs.push_back(std::log(true_ratio) + noise * draws.normal());
    if (std::ssize(logs) >= stats::fewest_values_for_bound(0.01))
      centre = stats::clipped_centre(logs, model.usual_clip, {}).centre;
  }
  const Ratio ratio{
      {std::exp(centre.estimate), std::exp(*centre.low), std::exp(*centre.high)}, Scale::ratio, 0.99, 0.99};
  return {.workload = "simulated",
          .metric = "wall_time",
          .max_slowdown = model.max_slowdown,
          .step = step_of(ratio),
          .is_caught = centre.above(limit)};
}

// Gates are slow to simulate and independent of each other, so many histories draw from one pool.
inline std::vector<Measurement> gate_pool(double true_ratio, const GateModel& model, std::size_t size,
                                          Draws& draws) {
  std::vector<Measurement> pool;
  while (pool.size() < size) pool.push_back(simulated_gate(true_ratio, model, draws));
  return pool;
}

// Commit i is gated against commit i - 1.
inline WorkloadHistory simulated_history(const std::vector<Measurement>& pool, int steps, Draws& draws,
                                         std::optional<double> max_drift = std::nullopt) {
  Measurements measurements;
  for (int i = 1; i <= steps; ++i) {
    Measurement& gate = measurements.read.emplace_back(pool[draws.below(pool.size())]);
    gate.baseline_commit = std::to_string(i - 1);
    gate.point.commit = gate.observations_sha256 = std::to_string(i);
  }
  return make_history(measurements, {.max_slowdown = max_drift}).workloads.at(0);
}

struct HistoryRates {
  double flagged = 0;
  double low_too_high = 0;  // of the last point's total
  double high_too_low = 0;
};

struct HistoryTrial {
  double true_ratio = 1;  // of each step
  int steps = 0;
  int histories = 0;
  std::optional<double> max_drift;
};

inline HistoryRates history_rates(const std::vector<Measurement>& pool, const HistoryTrial& trial,
                                  Draws& draws) {
  const double truth = std::pow(trial.true_ratio, trial.steps);
  const double share = 1.0 / trial.histories;
  HistoryRates rates;
  for (int i = 0; i < trial.histories; ++i) {
    const WorkloadHistory history = simulated_history(pool, trial.steps, draws, trial.max_drift);
    if (!history.drifts.empty()) rates.flagged += share;
    if (history.points.back().total->above(truth)) rates.low_too_high += share;
    if (history.points.back().total->below(truth)) rates.high_too_low += share;
  }
  return rates;
}

}  // namespace assay
