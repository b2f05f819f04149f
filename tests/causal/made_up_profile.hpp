#pragma once

#include <functional>
#include <random>

#include "evidence/observation/causal_profile.hpp"

namespace assay {

// The part of the time that a speed-up, as a fraction, truly saves.
using TrueCurve = std::function<double(double speedup)>;

struct MadeUpNoise {
  double window = 0;   // of each window's length, relative
  double process = 0;  // of each process's true saving, relative
};

inline const std::vector<int> kMadeUpSpeedups{25, 50, 100};

// Each target has half of the samples, and each process tries each point twice.
inline CausalProfile made_up_profile(const std::vector<TrueCurve>& curves, int processes,
                                     MadeUpNoise noise = {}, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  const auto length = [&](double usual_ns) {
    return std::llround(usual_ns * std::exp(noise.window * normal(random)));
  };
  CausalProfile profile{.usable_cores = 2, .progress = {{"items", ProgressKind::point, 1000}}};
  for (std::size_t i = 0; i < curves.size(); ++i) {
    profile.targets.push_back(
        {{"f" + std::to_string(i), "a.cpp:1"}, TargetKind::function, {}, {}, 50LL * processes});
  }
  for (int index = 0; index < processes; ++index) {
    CausalProcess& process = profile.processes.emplace_back(CausalProcess{.samples = 100});
    const double scale = 1 + noise.process * normal(random);
    for (int turn = 0; turn < 2 * std::ssize(curves); ++turn) {
      for (const int speedup : kMadeUpSpeedups) {
        const std::int64_t delay_ns = 100'000LL * speedup;
        const double virtual_ns = 1e7 * (1 - scale * curves[turn / 2](speedup / 100.0));
        process.experiments.push_back({turn / 2,
                                       speedup,
                                       turn % 2 == 0,
                                       {length(1e7), 0, 0, {10}, {0}},
                                       {length(virtual_ns) + delay_ns, delay_ns, delay_ns, {10}, {0}}});
      }
    }
  }
  return profile;
}

inline TrueCurve with_slope(double slope) {
  return [slope](double speedup) { return slope * speedup; };
}

}  // namespace assay
