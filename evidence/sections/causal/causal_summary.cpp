#include "evidence/sections/causal/causal_summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "evidence/base/error.hpp"
#include "evidence/sections/causal/curve.hpp"

namespace assay {
namespace {

constexpr double kHotSharePercent = 10;
// A decoy is shown to save less than both of these, on average over its curve.
constexpr double kWorthwhilePercent = 3;
constexpr double kWorthwhilePartOfAmdahl = 1.0 / 3;
constexpr std::size_t kListedWaits = 20;

void require_in_profile(bool holds, const char* what) {
  if (!holds) throw Error("causal-profile.json: {}", what);
}

// Sums of such counts cannot overflow.
class CountBudget {
 public:
  void spend(std::int64_t count) {
    require_in_profile(count >= 0 && count <= left_, "a count is negative or impossibly large");
    left_ -= count;
  }

 private:
  std::int64_t left_ = std::numeric_limits<std::int64_t>::max();
};

void check_experiment(const CausalProfile& profile, const CausalExperiment& experiment) {
  require_in_profile(experiment.target >= 0 && experiment.target < std::ssize(profile.targets),
                     "an experiment names a target that does not exist");
  require_in_profile(experiment.speedup_percent >= 1 && experiment.speedup_percent <= 100,
                     "a speed-up is not from 1 to 100");
  for (const CausalWindow* window : {&experiment.baseline, &experiment.sped_up}) {
    require_in_profile(!profile.progress.empty() && window->visits.size() == profile.progress.size() &&
                           window->in_flight_ns.size() == profile.progress.size(),
                       "a window does not have one count for each progress point");
  }
}

void check_causal_profile(const CausalProfile& profile) {
  CountBudget budget;
  for (const CausalProcess& process : profile.processes) {
    for (const std::int64_t count : {process.samples, process.progress_ns, process.running_ns,
                                     process.unseen_ns, process.missed_threads})
      budget.spend(count);
    for (const CausalExperiment& experiment : process.experiments) check_experiment(profile, experiment);
  }
  for (const WaitFacts& wait : profile.waits) {
    budget.spend(wait.count);
    budget.spend(wait.waited_ns);
  }
  for (const TargetFacts& target : profile.targets) {
    require_in_profile(target.time_error >= 0 && target.time_error <= 10, "a time_error is not from 0 to 10");
  }
}

double percent_of_whole(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

ProgressSummary summarise_progress(const CausalProfile& profile, std::size_t point) {
  double real_ns = 0;
  double visits = 0;
  double in_flight_ns = 0;
  for (const CausalProcess& process : profile.processes) {
    for (const CausalExperiment& experiment : process.experiments) {
      real_ns += static_cast<double>(experiment.baseline.real_ns);
      visits += static_cast<double>(experiment.baseline.visits[point]);
      in_flight_ns += static_cast<double>(experiment.baseline.in_flight_ns[point]);
    }
  }
  ProgressSummary summary{profile.progress[point]};
  if (real_ns > 0) summary.visits_per_s = visits / real_ns * 1e9;
  if (summary.kind == ProgressKind::span && visits > 0) summary.mean_latency_ns = in_flight_ns / visits;
  return summary;
}

std::vector<OtherCurve> other_curves_of(const CausalProfile& profile, const TargetFacts& facts,
                                        const std::vector<UnitExperiment>& experiments) {
  std::vector<OtherCurve> curves;
  const auto add = [&](std::size_t point, CurveMeasure measure) {
    Curve curve = estimate_curve(experiments, point, measure, facts.time_error).curve;
    if (!curve.empty()) curves.push_back({profile.progress[point].name, measure, std::move(curve)});
  };
  for (std::size_t point = 0; point < profile.progress.size(); ++point) {
    if (profile.progress[point].kind == ProgressKind::span) {
      add(point, CurveMeasure::latency);
    } else if (point > 0) {
      add(point, CurveMeasure::throughput);
    }
  }
  return curves;
}

bool is_decoy(const CausalTarget& target) {
  if (target.kind == TargetKind::wait || target.share_percent < kHotSharePercent || target.curve.empty())
    return false;
  double amdahl_percent = 0;
  for (const CurvePoint& point : target.curve) amdahl_percent += *point.amdahl_percent;
  amdahl_percent /= static_cast<double>(target.curve.size());
  return target.mean_time_saved_percent->below(
      std::min(kWorthwhilePercent, kWorthwhilePartOfAmdahl * amdahl_percent));
}

CausalTarget summarise_target(const CausalProfile& profile, const TargetFacts& facts,
                              const std::vector<UnitExperiment>& experiments, std::int64_t samples) {
  CausalTarget target{facts, facts.kind, facts.wait, facts.asked_as};
  const bool is_wait = facts.kind == TargetKind::wait;
  target.share_percent = is_wait ? percent_of_whole(facts.waited_ns, profile.waits_over_ns)
                                 : percent_of_whole(facts.samples, samples);
  CurveEstimate estimate = estimate_curve(experiments, 0, CurveMeasure::throughput, facts.time_error);
  target.curve = std::move(estimate.curve);
  target.mean_time_saved_percent = estimate.mean_percent;
  for (CurvePoint& point : target.curve) {
    if (!is_wait) point.amdahl_percent = target.share_percent * point.speedup_percent / 100;
  }
  target.other_curves = other_curves_of(profile, facts, experiments);
  target.decoy = is_decoy(target);
  return target;
}

void rank_targets(CausalSummary& summary) {
  auto& targets = summary.targets;
  std::stable_sort(targets.begin(), targets.end(),
                   [](const auto& a, const auto& b) { return a.share_percent > b.share_percent; });
  for (const CausalTarget& target : targets) {
    if (target.decoy) summary.decoys.push_back(target);
  }
  const auto gain = [](const CausalTarget& target) {
    const auto& mean = target.mean_time_saved_percent;
    return mean ? mean->estimate : -std::numeric_limits<double>::infinity();
  };
  std::stable_sort(targets.begin(), targets.end(),
                   [&](const auto& a, const auto& b) { return gain(a) > gain(b); });
}

void summarise_waits(const CausalProfile& profile, CausalSummary& summary) {
  std::map<WaitKind, WaitKindSummary> by_kind;
  for (const WaitFacts& wait : profile.waits) {
    summary.waits.push_back({wait, percent_of_whole(wait.waited_ns, profile.waits_over_ns)});
    WaitKindSummary& sum = by_kind[wait.kind];
    sum = {wait.kind, sum.count + wait.count, sum.waited_ns + wait.waited_ns};
    sum.share_percent = percent_of_whole(sum.waited_ns, profile.waits_over_ns);
  }
  for (const auto& entry : by_kind) summary.waits_by_kind.push_back(entry.second);
  const auto is_longer = [](const auto& a, const auto& b) { return a.waited_ns > b.waited_ns; };
  std::stable_sort(summary.waits_by_kind.begin(), summary.waits_by_kind.end(), is_longer);
  std::stable_sort(summary.waits.begin(), summary.waits.end(), is_longer);
  summary.waits.resize(std::min(summary.waits.size(), kListedWaits));
}

}  // namespace

CausalSummary summarise_causal(const CausalProfile& profile) {
  check_causal_profile(profile);
  CausalSummary summary{.engine = profile.engine};
  for (const CausalProcess& process : profile.processes) {
    summary.processes += process.experiments.empty() ? 0 : 1;
    summary.experiments += std::ssize(process.experiments);
    summary.samples += process.samples;
  }
  for (std::size_t point = 0; point < profile.progress.size(); ++point)
    summary.progress.push_back(summarise_progress(profile, point));
  const auto experiments = experiments_by_target(profile);
  for (std::size_t i = 0; i < profile.targets.size(); ++i)
    summary.targets.push_back(summarise_target(profile, profile.targets[i], experiments[i], summary.samples));
  rank_targets(summary);
  summarise_waits(profile, summary);
  return summary;
}

double time_saved_at(const Curve& curve, double speedup_percent) {
  CurvePoint before;
  for (const CurvePoint& point : curve) {
    if (speedup_percent <= point.speedup_percent) {
      const double part =
          (speedup_percent - before.speedup_percent) / (point.speedup_percent - before.speedup_percent);
      return std::lerp(before.fitted_percent, point.fitted_percent, part);
    }
    before = point;
  }
  return before.fitted_percent;
}

}  // namespace assay
