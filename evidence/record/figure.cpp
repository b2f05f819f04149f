#include "evidence/record/figure.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/assessment.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/ratio.hpp"

namespace assay {
namespace {

Figure ratio_figure(const Observations& observations, const Experiment& experiment, const Edition& edition) {
  const Metric& metric = experiment_metric(observations);
  const PairedValues values = paired_values(observations.experiment()->pairs, metric, experiment.pairing);
  return {observations.comparison ? FigureKind::change : FigureKind::overhead, experiment.ratio->estimate,
          pair_log_ratios(*observations.experiment(), values, metric, experiment.pairing, edition)};
}

Figure time_figure(const Observations& observations, const PerCall& per_call) {
  Figure figure{FigureKind::time, per_call.median_ns};
  for (const Process* process : solo_processes(observations.experiment()->pairs, observations.main_arm())) {
    figure.logs.push_back(std::log(stats::median(call_times_ns(*process))));
  }
  return figure;
}

std::optional<Figure> ratio_or_time(const Observations& observations, const Record& record,
                                    bool takes_ratio) {
  const Experiment* experiment = record.experiment();
  if (experiment == nullptr || observations.experiment() == nullptr || record.failure) return std::nullopt;
  Figure figure;
  if (takes_ratio && experiment->ratio && experiment->ratio->scale == Scale::ratio) {
    figure = ratio_figure(observations, *experiment, edition_named(record.methods));
  } else if (!record.comparison && record.main_arm() && record.main_arm()->per_call) {
    figure = time_figure(observations, *record.main_arm()->per_call);
  }
  const bool finite =
      std::all_of(figure.logs.begin(), figure.logs.end(), [](double x) { return std::isfinite(x); });
  return finite && !figure.logs.empty() ? std::optional(std::move(figure)) : std::nullopt;
}

}  // namespace

std::optional<Figure> figure_of(const Observations& observations, const Record& record) {
  return ratio_or_time(observations, record, true);
}

std::optional<Figure> figure_to_replay(const Observations& observations, const Record& record,
                                       const Edition& edition) {
  return ratio_or_time(observations, record, record.comparison || edition.former.replays_judge_overhead);
}

Concluded outcome_to_replay(const Record& record) {
  Concluded outcome;
  if (record.verdict == Verdict::pass || record.verdict == Verdict::regression)
    outcome.regressed = record.verdict == Verdict::regression;
  if (record.failure || !record.comparison) return outcome;
  if (const auto& ratio = record.comparison->ratio; ratio && ratio->is_bounded()) {
    outcome.change = {ratio->estimate, *ratio->low, *ratio->high, ratio->scale == Scale::difference,
                      ratio->method == "exact/1" || ratio->method == "range/1"};
  }
  return outcome;
}

Circumstances circumstances_of(const Observations& observations) {
  return {observations.host,
          {observations.main().build, observations.workload.main.inputs},
          {observations.baseline().build, observations.workload.baseline.inputs}};
}

}  // namespace assay
