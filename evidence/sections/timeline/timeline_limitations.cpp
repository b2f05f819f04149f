#include "evidence/sections/timeline/timeline_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/suggestion.hpp"
#include "evidence/observation/series_metric.hpp"
#include "evidence/sections/timeline/series_table.hpp"

namespace assay {
namespace {

struct TimelineFacts {
  const Observations& observations;
  const TimelineLog& log;
  Arm arm;
  const LimitationThresholds& notable;

  // A limitation of this arm's timeline.
  Limitation found(const char* code, Figures figures) const {
    if (observations.comparison) figures.add({"arm", observations.arm_name(arm)});
    return Limitation(code, figures);
  }
};

using TimelineFinding = std::optional<Limitation>;

TimelineFinding timeline_dropped(const TimelineFacts& facts) {
  if (facts.log.dropped == 0) return {};
  return facts.found("timeline_dropped",
                     {{"dropped", facts.log.dropped}, {"kept", facts.log.zones + facts.log.marks}});
}

TimelineFinding timeline_unfinished(const TimelineFacts& facts) {
  if (facts.log.unfinished == 0) return {};
  return facts.found("timeline_unfinished", {{"unfinished", facts.log.unfinished},
                                             {"processes", facts.log.processes},
                                             {"problem", facts.log.problem}});
}

TimelineFinding timeline_abandoned(const TimelineFacts& facts) {
  if (facts.log.abandoned_events == 0) return {};
  return facts.found("timeline_abandoned_events",
                     {{"abandoned", facts.log.abandoned_events}, {"ended", facts.log.events}});
}

TimelineFinding timeline_names(const TimelineFacts& facts) {
  if (facts.log.unlisted == 0) return {};
  return facts.found("timeline_too_many_names",
                     {{"most_names", SeriesTable::kMaxNames}, {"unlisted", facts.log.unlisted}});
}

TimelineFinding timeline_thinned(const TimelineFacts& facts) {
  if (facts.log.detail.omitted == 0) return {};
  return facts.found("timeline_thinned", {{"omitted", facts.log.detail.omitted}});
}

TimelineFinding timeline_rounded(const TimelineFacts& facts) {
  if (!facts.log.time_step_ns) return {};
  return facts.found("timeline_rounded", {{"step_ns", facts.log.time_step_ns}});
}

double solo_wall_ns(const ExperimentLog& log, Arm arm) {
  double total = 0;
  for (const Pair& pair : log.pairs) {
    if (pair.pairing == Pairing::alternate && pair[arm]) total += pair[arm]->wall_ns;
  }
  return total;
}

TimelineFinding timeline_dense(const TimelineFacts& facts) {
  const ExperimentLog* experiment = facts.observations.experiment();
  if (experiment == nullptr || experiment->timing == Timing::imported) return {};
  const double wall_ns = solo_wall_ns(*experiment, facts.arm);
  const double marks_and_events = static_cast<double>(facts.log.marks) + facts.log.events;
  if (wall_ns <= 0 || facts.log.zones * facts.notable.dense_ns_per_zone +
                              marks_and_events * facts.notable.dense_ns_per_mark_or_event <
                          wall_ns)
    return {};
  const auto per_second = [&](double count) { return std::round(count / wall_ns * 1e9); };
  return facts.found("timeline_dense", {{"zones_per_second", per_second(facts.log.zones)},
                                        {"others_per_second", per_second(marks_and_events)}});
}

TimelineFinding timeline_missing_series(const TimelineFacts& facts) {
  std::vector<std::string> names;
  names.reserve(facts.log.series.size());
  for (const auto& series : facts.log.series) names.push_back(series_metric_name(series.kind, series.name));
  for (const SeriesMetric& metric : facts.observations.plan.series_metrics()) {
    const bool is_needed =
        facts.arm == facts.observations.main_arm() || metric.text == facts.observations.plan.metric.text;
    const std::string name = series_metric_name(metric.kind, metric.name);
    if (!is_needed || std::find(names.begin(), names.end(), name) != names.end()) continue;
    return facts.found("timeline_metric_missing",
                       {{"series", name}, {"nearest", nearest_choice(name, names)}});
  }
  return {};
}

TimelineFinding timeline_whole_process(const TimelineFacts& facts) {
  const Observations& observations = facts.observations;
  if (observations.workload.kind == WorkloadKind::command || facts.arm != observations.main_arm()) return {};
  return Limitation("timeline_whole_process");
}

constexpr std::array kTimelineRules{timeline_dropped, timeline_unfinished,     timeline_abandoned,
                                    timeline_names,   timeline_thinned,        timeline_rounded,
                                    timeline_dense,   timeline_missing_series, timeline_whole_process};

}  // namespace

void add_timeline_limitations(const Observations& observations, const Edition& edition,
                              Limitations& limitations) {
  // Each code appears once, for the main arm if it applies to both.
  for (const auto rule : kTimelineRules) {
    TimelineFinding finding;
    for (const Arm arm : {observations.main_arm(), other(observations.main_arm())}) {
      const auto& timeline = observations.arms[arm].timeline;
      if (timeline && !finding) finding = rule({observations, *timeline, arm, edition.notable});
    }
    if (finding) limitations.push_back(std::move(*finding));
  }
}

}  // namespace assay
