#include "evidence/studies/history/make_history.hpp"

#include <algorithm>

#include "evidence/base/json/codec.hpp"
#include "evidence/gate/gate.hpp"
#include "evidence/studies/history/drift.hpp"

namespace assay {
namespace {

using Series = std::vector<const Measurement*>;  // oldest first

Series distinct_measurements(const std::vector<Measurement>& measurements) {
  Series sorted;
  for (const Measurement& measurement : measurements) sorted.push_back(&measurement);
  std::sort(sorted.begin(), sorted.end(), [](const Measurement* a, const Measurement* b) {
    return std::tie(a->point.measured_at, a->observations_sha256, a->point.record) <
           std::tie(b->point.measured_at, b->observations_sha256, b->point.record);
  });
  const auto are_copies = [](const Measurement* a, const Measurement* b) {
    return a->observations_sha256 == b->observations_sha256 && a->workload == b->workload;
  };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), are_copies), sorted.end());
  return sorted;
}

WorkloadHistory workload_history(const Series& series, const HistoryOptions& options, double error_rate) {
  static const CommitLine no_line;
  const Measurement& newest = *series.back();
  WorkloadHistory workload{newest.workload, newest.metric, newest.unit, newest.higher_is_better};
  for (const Measurement* measurement : series) {
    if (measurement->max_slowdown)
      workload.max_slowdown = options.max_slowdown.value_or(*measurement->max_slowdown);
  }
  std::vector<ChainedPoint> points = chain_points(series, options.line ? *options.line : no_line);
  if (workload.max_slowdown)
    workload.drifts = find_drifts(points, {*workload.max_slowdown, workload.higher_is_better, error_rate});
  for (ChainedPoint& each : points) workload.points.push_back(std::move(each.point));
  return workload;
}

}  // namespace

const HistoryPoint* WorkloadHistory::latest_step() const {
  const auto found =
      std::find_if(points.rbegin(), points.rend(), [](const HistoryPoint& point) { return point.baseline; });
  return found == points.rend() ? nullptr : &*found;
}

std::int64_t History::drifted_workloads() const {
  return std::count_if(workloads.begin(), workloads.end(),
                       [](const WorkloadHistory& workload) { return !workload.drifts.empty(); });
}

bool WorkloadHistory::has_regressed() const {
  const auto newest =
      std::find_if(points.rbegin(), points.rend(), [](const HistoryPoint& point) { return point.verdict; });
  return newest != points.rend() && newest->verdict == Verdict::regression;
}

std::int64_t History::regressed_workloads() const {
  return std::ranges::count_if(workloads, &WorkloadHistory::has_regressed);
}

json::Value to_json(const History& history) { return json::encode(history); }

History make_history(const Measurements& measurements, const HistoryOptions& options) {
  History history{.unreadable_records = std::ssize(measurements.unreadable)};
  if (options.line) history.commits = options.line->revision;
  std::map<std::pair<std::string_view, std::string_view>, Series> by_workload;
  for (const Measurement* measurement : distinct_measurements(measurements.read)) {
    if (options.line && measurement->point.commit &&
        options.line->find(measurement->point.commit) == nullptr) {
      ++history.records_of_other_commits;
    } else if (measurement->metric.empty()) {
      ++history.failed_records;
    } else {
      if (measurement->point.unaffected) {
        history.unaffected = history.unaffected.value_or(0) + 1;
      } else {
        ++history.records;
      }
      by_workload[{measurement->workload, measurement->metric}].push_back(measurement);
    }
  }
  for (const auto& entry : by_workload)
    history.workloads.push_back(
        workload_history(entry.second, options, kNewestEdition.gate.error_rate / by_workload.size()));
  std::stable_partition(history.workloads.begin(), history.workloads.end(),
                        [](const WorkloadHistory& workload) { return workload.has_regressed(); });
  std::stable_partition(history.workloads.begin(), history.workloads.end(),
                        [](const WorkloadHistory& workload) { return !workload.drifts.empty(); });
  return history;
}

}  // namespace assay
