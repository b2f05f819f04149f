// The data behind the HTML report's plots.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/record/figure.hpp"
#include "evidence/report/html/html_sections.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostDistributionPoints = 200;
constexpr std::size_t kMostPairPoints = 600;

// `count` of the indexes below `size`, evenly spread.
std::vector<std::size_t> spread_indexes(std::size_t size, std::size_t count) {
  std::vector<std::size_t> indexes(std::min(size, count));
  for (std::size_t i = 0; i < indexes.size(); ++i) indexes[i] = (2 * i + 1) * size / (2 * indexes.size());
  return indexes;
}

// Each call's wall time or, for another metric, each process's value.
stats::Values solo_values(const ExperimentLog& log, const Metric& metric, Arm arm) {
  stats::Values values;
  for (const Process* process : solo_processes(log.pairs, arm)) {
    if (metric.kind == MetricKind::wall_time) {
      const stats::Values times = call_times_ns(*process);
      values.insert(values.end(), times.begin(), times.end());
    } else if (const auto value = metric_value(*process, metric, Pairing::alternate)) {
      values.push_back(*value);
    }
  }
  return values;
}

void add_distributions(CasePage& page) {
  const Record& record = page.evidence.record;
  const Metric& metric = experiment_metric(page.evidence.observations);
  json::Array arms;
  for (const Arm arm : kArms) {
    stats::Values values = solo_values(*page.evidence.observations.experiment(), metric, arm);
    if (values.empty()) continue;
    std::sort(values.begin(), values.end());
    json::Array points;
    for (const std::size_t index : spread_indexes(values.size(), kMostDistributionPoints))
      points.emplace_back(plotted(values[index]));
    arms.emplace_back(json::Object{{"name", arm_label(record, arm)},
                                   {"count", static_cast<std::int64_t>(values.size())},
                                   {"median", plotted(stats::median(values))},
                                   {"values", std::move(points)}});
  }
  if (arms.empty()) return;
  const std::string what = metric.kind == MetricKind::wall_time ? "Wall time of a call" : metric.name;
  page.add("distribution", "Distributions",
           fmt::format("{}; the line marks the median. {}", what,
                       record.comparison ? arms_apart_note(record) : "From processes that ran alone."),
           {{"half", true}, {"unit", std::string(name_of(metric.unit))}, {"arms", std::move(arms)}});
}

void add_pairs_over_time(CasePage& page) {
  const Record& record = page.evidence.record;
  const Experiment& experiment = *record.experiment();
  const auto figure = figure_of(page.evidence.observations, record);
  if (!figure || figure->kind == FigureKind::time || figure->logs.size() != experiment.order.size()) return;
  const auto percent = [](double ratio) { return plotted((ratio - 1) * 100); };
  json::Array points;
  for (const std::size_t index : spread_indexes(figure->logs.size(), kMostPairPoints)) {
    const int first = experiment.order[index] == arm_label(record, Arm::reference) ? 0 : 1;
    points.emplace_back(
        json::Array{static_cast<std::int64_t>(index + 1), percent(std::exp(figure->logs[index])), first});
  }
  json::Object members{
      {"half", true},
      {"points", std::move(points)},
      {"estimate", percent(experiment.ratio->estimate)},
      {"arms", json::Array{arm_label(record, Arm::reference), arm_label(record, Arm::subject)}}};
  if (experiment.ratio->low) members.emplace_back("low", percent(*experiment.ratio->low));
  if (experiment.ratio->high) members.emplace_back("high", percent(*experiment.ratio->high));
  if (experiment.max_slowdown) {
    const double limit = 1 + experiment.allowed_worsening();
    members.emplace_back("tolerance", percent(experiment.higher_is_better ? 1 / limit : limit));
    members.emplace_back("claimed", experiment.min_speedup.has_value());
  }
  page.add("pairs", "Pairs over time",
           fmt::format("Each dot is one pair of fresh processes, {} against {}. The band is the interval.",
                       arm_label(record, Arm::subject), arm_label(record, Arm::reference)),
           std::move(members));
}

}  // namespace

void add_plots(CasePage& page) {
  const Evidence& evidence = page.evidence;
  if (evidence.record.experiment() == nullptr || evidence.observations.experiment() == nullptr) return;
  add_distributions(page);
  add_pairs_over_time(page);
}

}  // namespace assay
