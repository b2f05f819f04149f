#include "harness/profilers/causal/causal_schedule.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/sections/causal/curve.hpp"
#include "evidence/stats/descriptive.hpp"
#include "evidence/stats/random.hpp"

namespace assay {
namespace {

constexpr double kLeastTargetWeight = 0.4;
constexpr double kKnownWithinPoints = 1;
constexpr std::int64_t kProcessesToKnow = 10;

// Neighbours this close see the same machine, and the window still holds several samples.
constexpr double kUsualWindowNs = 12e6;
// A noisy machine makes neighbours differ by a tenth. Where it is usually a third, the program itself stalls.
constexpr double kUnevenGap = 0.3;
constexpr double kUnevenStretch = 8;
constexpr std::size_t kFewestGapsToJudge = 8;
constexpr double kWindowsPerProcess = 12;
constexpr double kLongestSettlingNs = 250e6;
constexpr double kSettlingsPerProcess = 5;

std::vector<CurveEstimate> throughput_curves(const CausalProfile& profile) {
  const auto experiments = experiments_by_target(profile);
  std::vector<CurveEstimate> curves;
  for (std::size_t i = 0; i < experiments.size(); ++i)
    curves.push_back(
        estimate_curve(experiments[i], 0, CurveMeasure::throughput, profile.targets[i].time_error));
  return curves;
}

// By the most that each target may yet turn out to save.
std::vector<double> target_weights(const CausalProfile& profile) {
  std::vector<std::optional<double>> hopes;
  double best = 1;
  for (const CurveEstimate& curve : throughput_curves(profile)) {
    hopes.push_back(curve.mean_percent ? curve.mean_percent->high : std::nullopt);
    best = std::max(best, hopes.back().value_or(0));
  }
  std::vector<double> weights;
  weights.reserve(hopes.size());
  for (const auto& hope : hopes) weights.push_back(std::max(hope.value_or(best) / best, kLeastTargetWeight));
  return weights;
}

struct PointHistory {
  std::uint64_t experiments = 0;
  double baseline_ns = 0;
  double sped_up_ns = 0;

  // A speed-up that nearly stops progress makes long windows, and gets fewer.
  double spacing() const {
    return std::sqrt(std::clamp(sped_up_ns / std::max(2 * baseline_ns, 1.0), 1.0, 9.0));
  }
};

std::map<std::pair<int, int>, PointHistory> history_of(const CausalProfile& profile) {
  std::map<std::pair<int, int>, PointHistory> history;
  for (const CausalProcess& process : profile.processes) {
    for (const CausalExperiment& each : process.experiments) {
      PointHistory& point = history[{each.target, each.speedup_percent}];
      ++point.experiments;
      point.baseline_ns += static_cast<double>(each.baseline.real_ns);
      point.sped_up_ns += static_cast<double>(each.sped_up.real_ns);
    }
  }
  return history;
}

}  // namespace

CausalSchedule schedule_experiments(const CausalProfile& profile, const std::vector<int>& speedups,
                                    std::uint64_t seed) {
  auto history = history_of(profile);
  // Each point's turns are evenly spaced, each at a random place within its own space.
  struct DueTurn {
    double due;
    probe::PlannedExperiment experiment;
  };
  std::vector<DueTurn> turns;
  const std::vector<double> weights = target_weights(profile);
  const std::size_t each_point = 3 * probe::kScheduleLength / (weights.size() * speedups.size()) + 1;
  for (std::size_t target = 0; target < weights.size(); ++target) {
    for (const int speedup : speedups) {
      const std::uint64_t stream = target << 8 | speedup;
      const PointHistory& point = history[{static_cast<int>(target), speedup}];
      for (std::uint64_t turn = point.experiments; turn < point.experiments + each_point; ++turn) {
        const double place =
            static_cast<double>(stats::splitmix64(stats::splitmix64(~seed, stream), turn) >> 11) * 0x1p-53;
        turns.push_back({(static_cast<double>(turn) + place) * point.spacing() / weights[target],
                         {static_cast<std::uint8_t>(target), static_cast<std::uint8_t>(speedup),
                          static_cast<std::uint8_t>(stats::balanced_flip(seed, stream, turn))}});
      }
    }
  }
  std::sort(turns.begin(), turns.end(), [](const DueTurn& a, const DueTurn& b) { return a.due < b.due; });
  CausalSchedule schedule{};
  for (std::size_t i = 0; i < schedule.size(); ++i) schedule[i] = turns[i].experiment;
  return schedule;
}

bool curves_are_known(const CausalProfile& profile) {
  const auto has_experiments = [](const CausalProcess& process) { return !process.experiments.empty(); };
  if (std::count_if(profile.processes.begin(), profile.processes.end(), has_experiments) < kProcessesToKnow)
    return false;
  const auto is_span = [](const ProgressFacts& point) { return point.kind == ProgressKind::span; };
  if (std::any_of(profile.progress.begin(), profile.progress.end(), is_span)) return false;
  const auto is_known = [](const CurvePoint& point) {
    return point.experiments >= kProcessesToKnow && point.high &&
           *point.high - point.time_saved_percent <= kKnownWithinPoints;
  };
  const auto curves = throughput_curves(profile);
  return std::all_of(curves.begin(), curves.end(), [&](const CurveEstimate& each) {
    return !each.curve.empty() && std::all_of(each.curve.begin(), each.curve.end(), is_known);
  });
}

double window_stretch(const UndelayedTotals& totals) {
  if (totals.window_gaps.size() < kFewestGapsToJudge) return 1;
  return stats::median(totals.window_gaps) > kUnevenGap ? kUnevenStretch : 1;
}

void plan_windows(const CausalTraces& traces, const MarkId& pace, int usable_cores, double stretch,
                  probe::CausalPlan& plan) {
  const UndelayedTotals& totals = traces.undelayed;
  const double progress_ns = std::max(static_cast<double>(totals.progress_ns), 1.0);
  const double usual_ns = progress_ns / static_cast<double>(totals.processes);
  // A callable or a benchmark runs for longer once it experiments.
  const double room_ns = pace.kind == probe::MarkKind::calls
                             ? std::max(usual_ns, static_cast<double>(traces.latest_progress_ns))
                             : usual_ns;
  const double window_ns = std::min(kUsualWindowNs * stretch, room_ns / kWindowsPerProcess);
  plan.window_visits = std::max(std::llround(window_ns * totals.visits.at(pace) / progress_ns), 1LL);
  plan.longest_settling_ns = std::llround(std::min(kLongestSettlingNs, room_ns / kSettlingsPerProcess));
  plan.sample_period_ns = traces.sample_period_ns;
  plan.is_crowded = totals.running_ns > kCrowdedThreadsPerCore * usable_cores * progress_ns ? 1 : 0;
  if (traces.blocked_threads.empty()) return;
  // In a steady state, the slowest of the threads need not wait.
  const auto usual = [](stats::Values counts) { return std::floor(stats::quantile_in_place(counts, 0.25)); };
  plan.blocked_threads = static_cast<std::uint32_t>(
      std::max(std::min(usual(traces.blocked_threads), usual(traces.active_threads) - 1), 0.0));
}

}  // namespace assay
