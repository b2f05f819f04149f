#include "evidence/studies/validation/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "evidence/stats/random.hpp"

namespace assay {
namespace {

constexpr std::array kSimulatedSpeedups{10, 25, 50, 75, 100};
constexpr std::int64_t kSimulatedVisits = 50;
constexpr double kSimulatedVisitNs = 1e6;

// Spreads are standard deviations of logarithms.
struct Scenario {
  const char* name;
  int processes = 12;
  int rounds = 1;  // of all speed-ups, in each process
  double window_spread = 0.03;
  double speed_spread = 0;    // of the machine's speed, which both windows of an experiment share
  double stall_chance = 0;    // that a window takes up to twice as long
  double process_spread = 0;  // of the target's time, from one process to the next
  double time_error = 0;      // of the target's time, in the whole profile
};

constexpr std::array kScenarios{
    Scenario{.name = "steady"},
    Scenario{.name = "drifting speed", .speed_spread = 0.3},
    Scenario{.name = "stalls", .stall_chance = 0.05},
    Scenario{.name = "unlike processes", .rounds = 3, .process_spread = 0.15},
    Scenario{.name = "sampling error", .time_error = 0.1},
    Scenario{.name = "one process", .processes = 1, .rounds = 12},
};

class Noise {
 public:
  explicit Noise(std::uint64_t seed) : seed_(seed) {}

  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(stats::splitmix64(seed_, drawn_++) >> 12) + 0.5) * 0x1p-52; }

  // Log-normal, with a mean of 1.
  double factor(double spread) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return std::exp(spread * radius * std::cos(2 * std::numbers::pi * uniform()) - spread * spread / 2);
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

// Trials take turns among a curve that rises, one that levels off, a decoy's, and one that falls.
double true_saving(int trial, double speedup_percent) {
  const double speedup = speedup_percent / 100;
  const std::array savings{0.4 * speedup, std::min(0.6 * speedup, 0.25), 0.0, -0.2 * speedup};
  return savings[trial % savings.size()];
}

CausalWindow simulated_window(const Scenario& scenario, double usual_ns, double saving, double speedup,
                              Noise& noise) {
  double virtual_ns = usual_ns * (1 - saving) * noise.factor(scenario.window_spread);
  if (noise.uniform() < scenario.stall_chance) virtual_ns *= 1 + noise.uniform();
  const auto delay_ns = static_cast<std::int64_t>(usual_ns * speedup / 2);
  return {.real_ns = static_cast<std::int64_t>(virtual_ns) + delay_ns,
          .delay_ns = delay_ns,
          .paused_ns = delay_ns,
          .visits = {kSimulatedVisits},
          .in_flight_ns = {0}};
}

CausalProcess simulated_process(const Scenario& scenario, int trial, double bias, Noise& noise) {
  CausalProcess process{.samples = 1000};
  const double scale = bias * noise.factor(scenario.process_spread);
  for (int round = 0; round < scenario.rounds; ++round) {
    for (const int speedup : kSimulatedSpeedups) {
      const double usual_ns = kSimulatedVisits * kSimulatedVisitNs * noise.factor(scenario.speed_spread);
      const double saving = scale * true_saving(trial, speedup);
      process.experiments.push_back(
          {.speedup_percent = speedup,
           .baseline = simulated_window(scenario, usual_ns, 0, 0, noise),
           .sped_up = simulated_window(scenario, usual_ns, saving, speedup / 100.0, noise)});
    }
  }
  return process;
}

CausalProfile simulated_profile(const Scenario& scenario, int trial, Noise& noise) {
  CausalProfile profile;
  profile.progress.push_back({"item"});
  TargetFacts& target = profile.targets.emplace_back();
  target.samples = 500 * scenario.processes;
  target.time_error = scenario.time_error;
  const double bias = noise.factor(scenario.time_error);
  for (int process = 0; process < scenario.processes; ++process)
    profile.processes.push_back(simulated_process(scenario, trial, bias, noise));
  return profile;
}

// One point of each trial counts, since the points of one curve are not independent.
bool covers_the_truth(const Curve& curve, int trial) {
  const CurvePoint& point = curve.at(trial % kSimulatedSpeedups.size());
  const double truth = 100 * true_saving(trial, point.speedup_percent);
  return point.low && point.high && *point.low <= truth && truth <= *point.high;
}

// A fit that is always zero never falls either, so it must also keep points that rise by themselves.
bool has_monotone_fit(const Curve& curve) {
  constexpr double kRounding = 1e-9;
  CurvePoint before;
  bool points_rise = true;
  bool keeps_points = true;
  for (const CurvePoint& point : curve) {
    if (!(point.fitted_percent >= before.fitted_percent)) return false;
    points_rise &= point.time_saved_percent >= before.time_saved_percent;
    keeps_points &= std::abs(point.fitted_percent - point.time_saved_percent) < kRounding;
    before = point;
  }
  return keeps_points || !points_rise;
}

Check statistics_check(std::string subject, int held, int trials, double least_percent) {
  Check check{.check = CheckKind::statistics, .subject = std::move(subject), .limit = least_percent};
  check.value = 100.0 * held / trials;
  check.outcome = *check.value >= least_percent ? CheckOutcome::pass : CheckOutcome::fail;
  return check;
}

// Even an exact interval covers less than it states in half of all simulations.
Check coverage_check(const Scenario& scenario, int covered, int trials, double confidence) {
  constexpr double kStandardErrors = 3;
  const double least = confidence - kStandardErrors * std::sqrt(confidence * (1 - confidence) / trials);
  Check check = statistics_check(scenario.name, covered, trials, 100 * least);
  check.finding = fmt::format("{:g}% intervals held the truth in {:.1f}% of {} trials", 100 * confidence,
                              *check.value, trials);
  return check;
}

}  // namespace

std::vector<Check> check_statistics(const CausalSummariser& summarise, int trials) {
  std::vector<Check> checks;
  int monotone = 0;
  for (const Scenario& scenario : kScenarios) {
    Noise noise(stats::splitmix64(0, checks.size()));
    int covered = 0;
    double confidence = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const CausalSummary summary = summarise(simulated_profile(scenario, trial, noise));
      covered += covers_the_truth(summary.targets.at(0).curve, trial) ? 1 : 0;
      monotone += has_monotone_fit(summary.targets.at(0).curve) ? 1 : 0;
      confidence = summary.confidence;
    }
    checks.push_back(coverage_check(scenario, covered, trials, confidence));
  }
  const int fits = trials * static_cast<int>(kScenarios.size());
  checks.push_back(statistics_check("monotone fits", monotone, fits, 100));
  checks.back().finding = fmt::format("{} of {} never fall, and keep points that rise", monotone, fits);
  return checks;
}

}  // namespace assay
