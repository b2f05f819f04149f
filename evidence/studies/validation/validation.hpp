#pragma once

// What `assay validate` found, as validation.json holds it.

#include "evidence/base/json/value.hpp"
#include "evidence/stats/estimate.hpp"
#include "evidence/studies/validation/truth.hpp"

namespace assay {

inline constexpr std::string_view kValidationFile = "validation.json";

// What the profile says about the target of a variant.
struct ProfiledTarget {
  double share_percent = 0;
  bool listed_as_decoy = false;
  std::optional<Estimate> predicted_percent;
  std::optional<double> amdahl_percent;

  void describe(auto& field) {
    field("share_percent", share_percent, "Its share of the samples; for a wait, of the elapsed time.");
    field("listed_as_decoy", listed_as_decoy, "Whether the profile lists it among the decoys.");
    field("predicted_percent", predicted_percent,
          "The time saved: its raw curve at the variant's speed-up, straight between the points.");
    field("amdahl_percent", amdahl_percent, "What Amdahl's formula makes of its share, for comparison.");
  }
};

// What running the variant against the base showed.
struct MeasuredVariant {
  Estimate saved_percent;
  double speedup_percent = 0;
  double time_share_percent = 0;
  std::int64_t pairs = 0;

  void describe(auto& field) {
    field("saved_percent", saved_percent, "The time that the whole workload saved.");
    field("speedup_percent", speedup_percent, "The part of the target's own time that went away.");
    field("time_share_percent", time_share_percent,
          "The time in the target's zone over the base's elapsed time.");
    field("pairs", pairs, "The pairs of processes behind these figures.");
  }
};

struct VariantFindings : TruthVariant {
  std::string source;
  std::optional<MeasuredVariant> measured;
  std::optional<ProfiledTarget> target;
  std::optional<std::string> problem;
  std::optional<std::string> record;

  void describe(auto& field) {
    TruthVariant::describe(field);
    field("source", source, "file:line of the target.");
    field("measured", measured, "The truth; absent if the comparison could not run.");
    field("target", target, "The profiler's view; absent if the profile lacks the target.");
    field("problem", problem, "Why the comparison could not run.");
    field("record", record, "The folder of the comparison's record, relative to this file.");
  }
};

struct WorkloadFindings {
  std::string id;
  std::string description;
  std::vector<VariantFindings> variants;
  std::optional<double> profile_s;
  std::vector<std::string> profile_limitations;
  std::optional<std::string> profile_problem;
  std::optional<std::string> profile_record;
  std::optional<Estimate> overhead_percent;
  std::optional<std::string> overhead_problem;
  std::optional<std::string> overhead_record;

  void describe(auto& field) {
    field("id", id, "The workload.");
    field("description", description, "What it does.");
    field("variants", variants, "Each real optimisation, beside the prediction for it.");
    field("profile_s", profile_s, "The time that its causal profile took, in seconds.");
    field("profile_limitations", profile_limitations, "The codes of that record's limitations.");
    field("profile_problem", profile_problem, "Why there is no causal profile.");
    field("profile_record", profile_record, "The folder of the profile's record, relative to this file.");
    field("overhead_percent", overhead_percent,
          "How much longer its work takes under the probe, without delays.");
    field("overhead_problem", overhead_problem, "Why that could not be measured.");
    field("overhead_record", overhead_record, "The folder of that run's record, relative to this file.");
  }
};

enum class CheckKind { prediction, actionability, decoy, overhead, statistics, library_attribution };
constexpr auto names_of(CheckKind) {
  return enum_names("prediction", "actionability", "decoy", "overhead", "statistics", "library_attribution");
}

// From best to worst, so that the outcome of several is their maximum.
enum class CheckOutcome { pass, inconclusive, fail, not_run };
constexpr auto names_of(CheckOutcome) { return enum_names("pass", "inconclusive", "fail", "not_run"); }

constexpr int exit_code_of(CheckOutcome outcome) {
  constexpr std::array kCodes{0, 4, 1, 3};
  return kCodes[static_cast<std::size_t>(outcome)];
}

struct Check {
  CheckKind check = CheckKind::prediction;
  std::optional<std::string> workload;
  std::optional<std::string> subject;
  CheckOutcome outcome = CheckOutcome::not_run;
  std::optional<double> value;
  double limit = 0;
  std::string finding;

  void describe(auto& field) {
    field("check", check, "What is checked.");
    field("workload", workload, "The workload; absent for a simulation.");
    field("subject", subject, "The variant or the simulation.");
    field("outcome", outcome, "Only `pass` holds. `inconclusive`: the machine was too noisy to tell.");
    field(
        "value", value,
        "prediction and library_attribution: the error, in points. actionability: Kendall's tau. decoy: the "
        "predicted effect, in points. overhead: percent. statistics: percent of the trials that held.");
    field("limit", limit, "The most that the value may be; the least for actionability and statistics.");
    field("finding", finding, "The figures, or why there are none, in words.");
  }
};

struct Validation {
  std::string schema = "assay.validation/1";
  CheckOutcome outcome = CheckOutcome::not_run;
  bool quick = false;
  std::string run_id;
  std::string assay_version;
  std::vector<Check> checks;
  std::vector<WorkloadFindings> workloads;

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("outcome", outcome, "The first of not_run, fail, inconclusive and pass that a check has.");
    field("quick", quick, "Whether the profiles were shorter than the limits are meant for.");
    field("run_id", run_id, "The run that the records belong to.");
    field("assay_version", assay_version, "The version that was validated.");
    field("checks", checks, "By kind of check, then by workload.");
    field("workloads", workloads, "The measurements behind the checks.");
  }
};

json::Value to_json(const Validation& validation);

}  // namespace assay
