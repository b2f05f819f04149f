#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/schedule.hpp"
#include "evidence/record/change_sections.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/record/experiment_limitations.hpp"
#include "evidence/record/figure.hpp"
#include "evidence/record/heap_record.hpp"
#include "evidence/record/imported.hpp"
#include "evidence/record/record.hpp"
#include "evidence/sections/causal/causal_text.hpp"
#include "evidence/sections/cpu/profile_limitations.hpp"
#include "evidence/sections/provenance/limitations.hpp"
#include "evidence/sections/timeline/timeline_limitations.hpp"

namespace assay {
namespace {

std::int64_t clamped_count(double count) { return static_cast<std::int64_t>(std::clamp(count, 0.0, 0x1p53)); }

WorkloadSummary summarise_workload(const Observations& observations) {
  WorkloadSummary summary{observations.workload};
  const ExperimentLog* log = observations.experiment();
  double successes = 0;
  double failures = 0;
  if (log != nullptr) {
    summary.warmups = std::ssize(log->warmups);
    // A case that failed while warming up has only its warm-ups to count.
    for (const Pair& pair : log->pairs.empty() && observations.failure ? log->warmups : log->pairs) {
      for (const Arm arm : kArms) {
        if (pair[arm]) failures += pair[arm]->failed_checks.value_or(0);
      }
      const auto& process = pair[observations.main_arm()];
      if (!is_usable(process)) continue;
      summary.repetitions += log->pairs.empty() ? 0 : 1;
      successes += static_cast<double>(timed_part(*process).calls) - process->failed_checks.value_or(0);
    }
  }
  summary.successes = clamped_count(successes);
  summary.failures = clamped_count(observations.failure ? std::max(failures, 1.0) : failures);
  return summary;
}

Experiment assess_own(const Observations& observations) {
  check_schedule(*observations.experiment(), observations.plan.seed);
  Experiment experiment = assess_experiment(observations);
  experiment.reference = summarise_arm(observations, Arm::reference);
  experiment.subject = summarise_arm(observations, Arm::subject);
  return experiment;
}

void add_experiment(const Observations& observations, Record& record) {
  if (observations.comparison && observations.paired_execution) {
    throw Error("observations.json: a case holds a comparison or a paired_execution, not both");
  }
  if (observations.comparison.has_value() != observations.workload.is_comparison()) {
    throw Error("observations.json: a case holds a comparison if, and only if, it has a baseline_command");
  }
  if (observations.imported.has_value() != (observations.experiment()->timing == Timing::imported)) {
    throw Error("observations.json: `imported` and the experiment's timing disagree");
  }
  Experiment experiment = observations.imported ? assess_import(observations) : assess_own(observations);
  if (observations.comparison) {
    record.comparison = Comparison{std::move(experiment)};
  } else {
    record.paired_execution = PairedExecution{std::move(experiment)};
  }
}

void add_cpu_profile(const CpuProfile& profile, Record& record) {
  record.profiler = summarise_profiler(profile);
  record.sampled_cpu_attribution = attribute(profile);
  for (auto& limitation : profile_limitations(profile)) record.limitations.push_back(std::move(limitation));
}

void add_causal_profile(const Observations& observations, Record& record) {
  const CausalProfile& profile = *observations.arms.subject.causal_profile;
  record.causal = summarise_causal(profile);
  for (auto& limitation : causal_limitations(profile, *record.causal, observations.plan.inserts_delays()))
    record.limitations.push_back(std::move(limitation));
}

void add_timelines(const Observations& observations, Record& record) {
  for (const Arm arm : kArms) {
    if (const auto& timeline = observations.arms[arm].timeline)
      record.arms[arm].timeline = summarise_timeline(*timeline);
  }
  add_timeline_limitations(observations, record.limitations);
}

Verdict verdict_of(const Observations& observations, const Record& record) {
  const ExperimentLog* log = observations.experiment();
  if (observations.failure || log == nullptr) return Verdict::failed;
  Verdict verdict = record.comparison ? record.comparison->assessment : Verdict::measured;
  if (!record.comparison && log->ending == Ending::interrupted) verdict = Verdict::inconclusive;
  for (const auto& budget : record.budgets) verdict = std::max(verdict, budget.assessment);
  return verdict;
}

}  // namespace

Record make_record(const Observations& observations, std::vector<HashedFile> artifacts) {
  Record record;
  record.purpose = write_purpose(observations);
  record.failure = observations.failure;
  record.identity = observations.identity;
  record.workload = summarise_workload(observations);
  record.main().build = observations.main().build;
  record.baseline().build = observations.baseline().build;
  record.host = observations.host;
  record.artifacts = std::move(artifacts);
  if (observations.experiment() != nullptr) add_experiment(observations, record);
  record.budgets = assess_budgets(observations);
  record.verdict = verdict_of(observations, record);

  record.imported = observations.imported;
  if (const auto& original = observations.replay) {
    record.replay = assess_replay(*original, figure_of(observations, record), circumstances_of(observations));
  }

  if (observations.imported) {
    add_import_limitations(observations, record, record.limitations);
  } else {
    add_experiment_limitations(observations, record, record.limitations);
    add_change_sections(observations, record);
    add_provenance_limitations(observations, record.limitations);
  }
  add_timelines(observations, record);
  if (observations.arms.subject.cpu_profile) add_cpu_profile(*observations.arms.subject.cpu_profile, record);
  if (observations.arms.subject.heap_profile) add_heap_profile(observations, record);
  if (observations.arms.subject.causal_profile) add_causal_profile(observations, record);
  record.conclusion = write_conclusion(record);
  return record;
}

}  // namespace assay
