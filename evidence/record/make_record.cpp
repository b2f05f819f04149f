#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/schedule.hpp"
#include "evidence/record/acceptances.hpp"
#include "evidence/record/change_sections.hpp"
#include "evidence/record/claim_limitations.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/record/experiment_limitations.hpp"
#include "evidence/record/figure.hpp"
#include "evidence/record/heap_record.hpp"
#include "evidence/record/imported.hpp"
#include "evidence/record/loop_limitations.hpp"
#include "evidence/record/record.hpp"
#include "evidence/sections/causal/causal_limitations.hpp"
#include "evidence/sections/cpu/profile_limitations.hpp"
#include "evidence/sections/provenance/limitations.hpp"
#include "evidence/sections/replay/hotspots.hpp"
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

void check_claims(const Plan& plan) {
  for (const auto& [name, fraction] :
       {std::pair("min_speedup", plan.min_speedup), std::pair("precision", plan.precision)}) {
    if (fraction && (*fraction <= 0 || *fraction >= 1))
      throw Error("observations.json: plan.{} is not between 0 and 1", name);
  }
}

Experiment assess_own(const Observations& observations, const Edition& edition) {
  check_schedule(*observations.experiment(), observations.plan.seed);
  Experiment experiment = assess_experiment(observations, edition);
  experiment.reference = summarise_arm(observations, Arm::reference);
  experiment.subject = summarise_arm(observations, Arm::subject);
  return experiment;
}

void add_experiment(const Observations& observations, const Edition& edition, Record& record) {
  if (observations.comparison && observations.paired_execution) {
    throw Error("observations.json: a case holds a comparison or a paired_execution, not both");
  }
  if (observations.comparison.has_value() != observations.workload.is_comparison()) {
    throw Error("observations.json: a case holds a comparison if, and only if, it has a baseline_command");
  }
  if (observations.imported.has_value() != (observations.experiment()->timing == Timing::imported)) {
    throw Error("observations.json: `imported` and the experiment's timing disagree");
  }
  Experiment experiment =
      observations.imported ? assess_import(observations, edition) : assess_own(observations, edition);
  if (observations.comparison) {
    record.comparison = Comparison{std::move(experiment)};
  } else {
    record.paired_execution = PairedExecution{std::move(experiment)};
  }
}

void add_cpu_profile(const CpuProfile& profile, const Edition& edition, Record& record) {
  record.profiler = summarise_profiler(profile);
  record.sampled_cpu_attribution = attribute(profile, edition);
  for (auto& limitation : profile_limitations(profile, edition))
    record.limitations.push_back(std::move(limitation));
}

void add_causal_profile(const Observations& observations, const Edition& edition, Record& record) {
  const CausalProfile& profile = *observations.arms.subject.causal_profile;
  record.causal = summarise_causal(profile);
  for (auto& limitation :
       causal_limitations(profile, *record.causal, observations.plan.inserts_delays(), edition))
    record.limitations.push_back(std::move(limitation));
}

void add_timelines(const Observations& observations, const Edition& edition, Record& record) {
  for (const Arm arm : kArms) {
    if (const auto& timeline = observations.arms[arm].timeline)
      record.arms[arm].timeline = summarise_timeline(*timeline);
  }
  add_timeline_limitations(observations, edition, record.limitations);
}

Verdict verdict_of(const Observations& observations, const Record& record) {
  const ExperimentLog* log = observations.experiment();
  if (observations.failure || log == nullptr) return Verdict::failed;
  const bool is_gate = record.comparison && !record.identity.ranking;
  Verdict verdict = is_gate ? record.comparison->assessment : Verdict::measured;
  if (!is_gate && (log->ending == Ending::interrupted || observations.plan.min_speedup))
    verdict = Verdict::inconclusive;
  for (const auto& budget : record.budgets) verdict = std::max(verdict, budget.assessment);
  return verdict;
}

void withhold_forbidden_pass(Record& record) {
  if (!forbids_pass(record.limitations)) return;
  if (record.verdict == Verdict::pass) record.verdict = Verdict::inconclusive;
  if (!record.comparison) return;
  // A ranking's experiment is `measured` where a gate's would pass.
  if (record.comparison->assessment <= Verdict::pass) record.comparison->assessment = Verdict::inconclusive;
  record.comparison->ranked.reset();
}

void put_into_words(const Observations& observations, const Edition& edition, Record& record) {
  const Wording wording(edition);
  const auto word_experiment = [&](Experiment& experiment) {
    wording.word(experiment.pairing_reason);
    wording.word(experiment.measured_as);
    if (experiment.ratio) wording.word(experiment.ratio->estimates);
  };
  if (record.comparison) word_experiment(*record.comparison);
  if (record.paired_execution) word_experiment(*record.paired_execution);
  for (BudgetResult& budget : record.budgets) wording.word(budget.estimates);
  if (record.profiler) record.profiler->intervals.covers = wording.say("share_intervals");
  for (Limitation& limitation : record.limitations) {
    wording.word(limitation);
    if (edition.former.limitations_without_figures) limitation.figures.reset();
  }
  record.purpose = write_purpose(observations, wording);
  record.conclusion = write_conclusion(record, wording);
}

}  // namespace

Record make_record(const Observations& observations, const Edition& edition,
                   std::vector<HashedFile> artifacts) {
  check_claims(observations.plan);
  Record record;
  record.methods = edition.methods();
  record.failure = observations.failure;
  record.identity = observations.identity;
  record.workload = summarise_workload(observations);
  record.main().build = observations.main().build;
  record.baseline().build = observations.baseline().build;
  record.host = observations.host;
  if (const ExperimentLog* log = observations.experiment();
      record.host && log != nullptr && log->address_randomisation)
    record.host->address_randomisation = log->address_randomisation;
  record.artifacts = std::move(artifacts);
  if (observations.experiment() != nullptr) add_experiment(observations, edition, record);
  if (holds_pooled_runs(observations) && record.main_arm()) {
    record.workload.repetitions = record.workload.successes = record.main_arm()->processes;
  }
  record.accepted = accepted_case_of(observations);
  record.budgets = assess_budgets(observations, edition);
  record.verdict = verdict_of(observations, record);

  record.imported = observations.imported;
  if (const auto& original = observations.replay) {
    record.replay = assess_replay(*original, figure_to_replay(observations, record, edition),
                                  circumstances_of(observations), edition);
    if (original->hotspots && !observations.failure)
      judge_hotspots(*original->hotspots, observations.arms.subject.cpu_profile, edition, *record.replay);
    if (original->concluded)
      judge_conclusions(*original->concluded, outcome_to_replay(record), *record.replay);
  }

  if (observations.imported) {
    add_import_limitations(observations, edition, record, record.limitations);
  } else {
    add_loop_limitations(observations, edition, record, record.limitations);
    add_experiment_limitations(observations, edition, record, record.limitations);
    add_change_sections(observations, edition, record);
    add_provenance_limitations(observations, edition, record.limitations);
  }
  add_timelines(observations, edition, record);
  if (observations.arms.subject.cpu_profile)
    add_cpu_profile(*observations.arms.subject.cpu_profile, edition, record);
  if (observations.arms.subject.heap_profile) add_heap_profile(observations, edition, record);
  if (observations.arms.subject.causal_profile) add_causal_profile(observations, edition, record);
  add_claim_limitations(observations, edition, record);
  withhold_forbidden_pass(record);
  put_into_words(observations, edition, record);
  return record;
}

}  // namespace assay
