#include "evidence/sections/causal/causal_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/sections/causal/curve.hpp"

namespace assay {
namespace {

double sum_over_processes(const CausalProfile& profile, auto value_of) {
  double sum = 0;
  for (const CausalProcess& process : profile.processes) sum += static_cast<double>(value_of(process));
  return sum;
}

void limit_by_visits(const CausalProfile& profile, const CausalSummary& summary,
                     const LimitationThresholds& notable, Limitations& limitations) {
  const auto is_thin = [&](const CausalTarget& target) {
    return target.curve.empty() ||
           std::any_of(target.curve.begin(), target.curve.end(), [&](const auto& point) {
             return point.experiments < notable.fewest_experiments_per_point;
           });
  };
  const auto thin = std::count_if(summary.targets.begin(), summary.targets.end(), is_thin);
  if (thin == 0 || profile.progress.empty()) return;
  limitations.push_back(Limitation("causal_few_visits", {{"visits", profile.progress.front().visits},
                                                         {"progress", profile.progress.front().name},
                                                         {"experiments", summary.experiments},
                                                         {"thin_targets", thin},
                                                         {"targets", summary.targets.size()}}));
}

void limit_by_precision(const CausalSummary& summary, const LimitationThresholds& notable,
                        Limitations& limitations) {
  if (summary.experiments == 0) return;
  if (summary.processes < static_cast<std::int64_t>(kFewestCausalProcesses)) {
    limitations.push_back(Limitation("causal_few_processes", {{"processes", summary.processes}}));
  }
  double widest = 0;
  for (const CurvePoint& point : summary.targets.front().curve) {
    if (point.low && point.high) widest = std::max(widest, *point.high - *point.low);
  }
  if (widest <= notable.widest_causal_points) return;
  limitations.push_back(Limitation("causal_noisy", {{"points", widest}}));
}

void limit_by_settling(const CausalProfile& profile, const CausalSummary& summary,
                       const LimitationThresholds& notable, Limitations& limitations) {
  const double unsettled = sum_over_processes(profile, [](const CausalProcess& process) {
    return std::count_if(process.experiments.begin(), process.experiments.end(),
                         [](const auto& each) { return !each.baseline.settled || !each.sped_up.settled; });
  });
  if (unsettled <= notable.notable_unsettled_part * static_cast<double>(summary.experiments)) return;
  limitations.push_back(
      Limitation("causal_not_settled", {{"unsettled", unsettled}, {"experiments", summary.experiments}}));
}

void limit_by_threads(const CausalProfile& profile, const LimitationThresholds& notable,
                      Limitations& limitations) {
  // Pauses make a process look less crowded than it is.
  const auto undelayed = [&](auto member) {
    return sum_over_processes(profile,
                              [&](const auto& each) { return each.experiments.empty() ? each.*member : 0; });
  };
  const double elapsed_ns = undelayed(&CausalProcess::progress_ns);
  const double runnable = elapsed_ns > 0 ? undelayed(&CausalProcess::running_ns) / elapsed_ns : 0;
  if (runnable > kCrowdedThreadsPerCore * profile.usable_cores) {
    limitations.push_back(Limitation("causal_more_threads_than_cores",
                                     {{"runnable", runnable}, {"cores", profile.usable_cores}}));
  }
  const double running_ns = sum_over_processes(profile, [](const auto& each) { return each.running_ns; });
  const double unseen_ns = sum_over_processes(profile, [](const auto& each) { return each.unseen_ns; });
  if (unseen_ns > notable.notable_unseen_part * running_ns && running_ns > 0) {
    limitations.push_back(Limitation(
        "causal_unseen_time", {{"percent", 100 * unseen_ns / running_ns}, {"engine", profile.engine}}));
  }
}

void limit_by_reach(const CausalProfile& profile, Limitations& limitations) {
  const double missed = sum_over_processes(profile, [](const auto& each) { return each.missed_threads; });
  if (missed > 0) {
    limitations.push_back(Limitation("causal_missed_threads", {{"missed", missed}}));
  }
  if (sum_over_processes(profile, [](const auto& each) { return each.busy_images > 1; }) > 0) {
    limitations.push_back(Limitation("causal_several_programs"));
  }
  if (sum_over_processes(profile, [](const auto& each) { return each.lost_records; }) > 0) {
    limitations.push_back(Limitation("causal_lost_records"));
  }
}

void limit_by_targets(const CausalProfile& profile, Limitations& limitations) {
  if (!profile.unmatched_targets.empty()) {
    limitations.push_back(Limitation("causal_target_not_found", {{"targets", profile.unmatched_targets}}));
  } else if (profile.targets.empty()) {
    limitations.push_back(Limitation("causal_no_targets"));
  }
  const auto has_source = [](const TargetFacts& target) { return target.source.has_value(); };
  if (!profile.targets.empty() && std::none_of(profile.targets.begin(), profile.targets.end(), has_source)) {
    limitations.push_back(Limitation("causal_no_lines"));
  }
}

}  // namespace

Limitations causal_limitations(const CausalProfile& profile, const CausalSummary& summary, bool has_delays,
                               const Edition& edition) {
  Limitations limitations;
  if (has_delays) {
    limit_by_visits(profile, summary, edition.notable, limitations);
  } else {
    limitations.push_back(Limitation("causal_no_delays"));
  }
  limit_by_precision(summary, edition.notable, limitations);
  limit_by_settling(profile, summary, edition.notable, limitations);
  limit_by_threads(profile, edition.notable, limitations);
  limit_by_reach(profile, limitations);
  limit_by_targets(profile, limitations);
  return limitations;
}

}  // namespace assay
