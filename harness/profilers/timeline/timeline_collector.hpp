#pragma once

#include "evidence/observation/observations.hpp"
#include "evidence/sections/timeline/repetition.hpp"
#include "harness/os/environment.hpp"

namespace assay {

// Collects what the processes of one case record through Assay::timeline. A workload that does not link the
// library costs one variable, and one failed opendir per process.
class TimelineCollector {
 public:
  TimelineCollector(const Plan& plan, bool is_comparison)
      : metrics_(plan.series_metrics()), compared_metric_(plan.metric.text), is_comparison_(is_comparison) {}

  // Makes a process record, and leave its timeline inside its scratch folder; unless `environment` has
  // ASSAY_TIMELINE=off. Call it for both arms alike, so that both do the same work.
  static void prepare(const fs::path& scratch, Environment& environment);

  // For an unprofiled process that has ended. Adds the plan's zone, phase and mark metrics to
  // `process.values`, and returns why, in a sentence, if one that this arm needs is missing. Only solo
  // processes after the warm-up are to be pooled into the arm's timeline. Trouble with the files is never an
  // exception.
  std::optional<std::string> collect(const fs::path& scratch, Arm arm, bool is_pooled, Process& process);

  // A profiled process only shows what profiling cost, so it is neither pooled nor blamed for what it lacks.
  void collect_profiled(const fs::path& scratch, Process& process) const;

  void finish(Observations& observations) const;

 private:
  std::vector<SeriesMetric> metrics_;
  std::string compared_metric_;
  bool is_comparison_;
  TimelinePool main_arm_;
  TimelinePool baseline_;
};

}  // namespace assay
