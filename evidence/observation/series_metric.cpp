#include "evidence/observation/series_metric.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/phases.hpp"

namespace assay {
namespace {

using SeriesStatistic = SeriesMetric::Statistic;

// False if `word` names no statistic, and so is part of the name.
bool read_statistic(std::string_view word, SeriesMetric& metric) {
  const std::map<std::string_view, SeriesStatistic> words{{"mean", SeriesStatistic::mean},
                                                          {"median", SeriesStatistic::quantile},
                                                          {"min", SeriesStatistic::min},
                                                          {"max", SeriesStatistic::max},
                                                          {"total", SeriesStatistic::total}};
  if (const auto found = words.find(word); found != words.end()) {
    metric.statistic = found->second;
    return true;
  }
  const auto percentile = word.starts_with('p') ? parse_number(word.substr(1)) : std::nullopt;
  if (!percentile) return false;
  if (*percentile <= 0 || *percentile >= 100) throw Error("a percentile lies between 0 and 100");
  metric.statistic = SeriesStatistic::quantile;
  metric.fraction = *percentile / 100;
  return true;
}

// The name may start with a run's name and a dot.
void check_phase_name(std::string_view name) {
  std::vector<std::string> phases;
  phases.reserve(kEventPhases.size());
  for (const EventPhase& phase : kEventPhases) phases.emplace_back(phase.name);
  phases.insert(phases.end(), kCpuClockPhases.begin(), kCpuClockPhases.end());
  for (const std::string& phase : phases) {
    if (name == phase || name.ends_with("." + phase)) return;
  }
  throw Error(
      "'{}' is not a phase.{} The phases are {}; add :median, :p99, :min, :max or :total for other than "
      "the mean.",
      printable(name), did_you_mean(name, phases), join(phases, ", "));
}

}  // namespace

std::optional<SeriesMetric> parse_series_metric(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto kind = enum_named<SeriesKind>(text.substr(0, colon));
  if (!kind || colon == std::string_view::npos) return std::nullopt;
  SeriesMetric metric{std::string(text), *kind, std::string(text.substr(colon + 1))};

  // A double colon is C++'s, as in zone:std::max.
  const std::size_t last = metric.name.rfind(':');
  const bool may_have_statistic = last != std::string::npos && last > 0 && metric.name[last - 1] != ':';
  if (may_have_statistic && read_statistic(metric.name.substr(last + 1), metric)) metric.name.resize(last);
  if (metric.kind == SeriesKind::phase) check_phase_name(metric.name);
  return metric;
}

std::string series_metric_name(SeriesKind kind, std::string_view name) {
  return fmt::format("{}:{}", name_of(kind), name);
}

}  // namespace assay
