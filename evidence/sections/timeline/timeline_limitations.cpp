#include "evidence/sections/timeline/timeline_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/observation/series_metric.hpp"
#include "evidence/sections/timeline/series_table.hpp"

namespace assay {
namespace {

struct TimelineFacts {
  const Observations& observations;
  const TimelineLog& log;
  Arm arm;

  std::string subject() const {
    return observations.comparison ? fmt::format("The {}", observations.arm_name(arm)) : "The workload";
  }
};

using TimelineFinding = std::optional<Limitation>;

TimelineFinding timeline_dropped(const TimelineFacts& facts) {
  if (facts.log.dropped == 0) return {};
  return Limitation{
      "timeline_dropped",
      fmt::format("{} dropped {} and kept {}. The statistics cover only those kept, and a repetition with "
                  "drops has no zone metrics.",
                  facts.subject(), counted(facts.log.dropped, "record"), facts.log.zones + facts.log.marks),
      "Use fewer zones or names, or raise zones_per_thread or max_spill_bytes in assay::timeline::Options."};
}

TimelineFinding timeline_unfinished(const TimelineFacts& facts) {
  if (facts.log.unfinished == 0) return {};
  return Limitation{
      "timeline_unfinished",
      fmt::format("{} left an incomplete timeline in {} of {}, which give no metrics. Of the first "
                  "such process: {}.",
                  facts.subject(), facts.log.unfinished, counted(facts.log.processes, "repetition"),
                  printable(facts.log.problem.value_or("the cause is unknown"))),
      "Let each process return from main, or call assay::timeline::hand_over() before it ends."};
}

TimelineFinding timeline_abandoned(const TimelineFacts& facts) {
  if (facts.log.abandoned_events == 0) return {};
  return Limitation{"timeline_abandoned_events",
                    fmt::format("{} gave up {}. The phases describe only the {} that ended.", facts.subject(),
                                counted(facts.log.abandoned_events, "event"), facts.log.events),
                    "End every event before the run ends."};
}

TimelineFinding timeline_names(const TimelineFacts& facts) {
  if (facts.log.unlisted == 0) return {};
  return Limitation{
      "timeline_too_many_names",
      fmt::format("{} used more than {} names of one kind, so the statistics leave out {}.", facts.subject(),
                  SeriesTable::kMaxNames, counted(facts.log.unlisted, "duration")),
      "Put numbers into a mark's annotation or a thread's tag, not into names."};
}

TimelineFinding timeline_thinned(const TimelineFacts& facts) {
  if (facts.log.detail.omitted == 0) return {};
  return Limitation{
      "timeline_thinned",
      fmt::format("{} recorded too much to draw: the lanes and the trace show the longest zones and "
                  "events and evenly spaced marks, and leave out {}. The statistics cover all.",
                  facts.subject(), facts.log.detail.omitted),
      "Record a shorter run, or read the program's own CSV files, which are complete."};
}

TimelineFinding timeline_rounded(const TimelineFacts& facts) {
  if (!facts.log.time_step_ns) return {};
  return Limitation{
      "timeline_rounded",
      fmt::format("The file's times have been rounded to steps of {}, so a time between marks may be "
                  "off by that much, and zones are drawn out of place. Their durations are exact.",
                  format_ns(*facts.log.time_step_ns)),
      "Import the original file, or format steady_time_ns as a number without decimals before saving."};
}

double solo_wall_ns(const ExperimentLog& log, Arm arm) {
  double total = 0;
  for (const Pair& pair : log.pairs) {
    if (pair.pairing == Pairing::alternate && pair[arm]) total += pair[arm]->wall_ns;
  }
  return total;
}

// The thresholds are where recording reaches about 1% of the time: a zone reads the clock twice, and marks
// and events make system calls.
TimelineFinding timeline_dense(const TimelineFacts& facts) {
  constexpr double kNsPerZone = 1e4;
  constexpr double kNsPerMarkOrEvent = 1e6;
  const ExperimentLog* experiment = facts.observations.experiment();
  if (experiment == nullptr || experiment->timing == Timing::imported) return {};
  const double wall_ns = solo_wall_ns(*experiment, facts.arm);
  const double marks_and_events = static_cast<double>(facts.log.marks) + facts.log.events;
  if (wall_ns <= 0 || facts.log.zones * kNsPerZone + marks_and_events * kNsPerMarkOrEvent < wall_ns)
    return {};
  const auto per_second = [&](double count) { return format_count(std::round(count / wall_ns * 1e9)); };
  return Limitation{
      "timeline_dense",
      fmt::format("{} recorded {} zones and {} marks and events a second, and the cost of recording "
                  "is part of every time here.",
                  facts.subject(), per_second(facts.log.zones), per_second(marks_and_events)),
      "Record less, or time the workload with ASSAY_TIMELINE=off in its environment."};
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
    return Limitation{"timeline_metric_missing",
                      fmt::format("{} recorded no {}.{}", facts.subject(), printable(name),
                                  printable(did_you_mean(name, names))),
                      "Use a name from the record's timeline.series, without any thread's tag."};
  }
  return {};
}

TimelineFinding timeline_whole_process(const TimelineFacts& facts) {
  const Observations& observations = facts.observations;
  if (observations.workload.kind == WorkloadKind::command || facts.arm != observations.main_arm()) return {};
  return Limitation{"timeline_whole_process",
                    "The timeline covers whole processes, so it includes set-up and warm-up calls.",
                    "Give zones in set-up code names of their own, and prefer the median to the total."};
}

constexpr std::array kTimelineRules{timeline_dropped, timeline_unfinished,     timeline_abandoned,
                                    timeline_names,   timeline_thinned,        timeline_rounded,
                                    timeline_dense,   timeline_missing_series, timeline_whole_process};

}  // namespace

void add_timeline_limitations(const Observations& observations, Limitations& limitations) {
  // Each code appears once, for the main arm if it applies to both.
  for (const auto rule : kTimelineRules) {
    TimelineFinding finding;
    for (const Arm arm : {observations.main_arm(), other(observations.main_arm())}) {
      const auto& timeline = observations.arms[arm].timeline;
      if (timeline && !finding) finding = rule({observations, *timeline, arm});
    }
    if (finding) limitations.push_back(std::move(*finding));
  }
}

}  // namespace assay
