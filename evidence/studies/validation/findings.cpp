#include "evidence/studies/validation/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/record/catalogue/catalogue.hpp"

namespace assay {
namespace {

// Why nothing can be read from it.
std::optional<std::string> problem_of(const TruthRecord& stored) {
  if (!stored.record) return stored.problem;
  const Record& record = *stored.record;
  if (record.failure) return record.failure->message;
  for (const Limitation& limitation : record.limitations) {
    if (traits_of(limitation.code).cuts_short) return limitation.text;
  }
  return std::nullopt;
}

std::optional<std::string> problem_of_ratio(const TruthRecord& stored) {
  if (auto problem = problem_of(stored)) return problem;
  const Experiment* experiment = stored.record->experiment();
  if (experiment == nullptr || !experiment->ratio) return "no pair was measured";
  return std::nullopt;
}

const SeriesSummary* zone_in(const std::optional<TimelineSummary>& timeline, std::string_view name) {
  if (!timeline) return nullptr;
  for (const SeriesSummary& series : timeline->series) {
    if (series.kind == SeriesKind::zone && series.name == name && series.total_ns > 0) return &series;
  }
  return nullptr;
}

std::optional<MeasuredVariant> measured_in(const Record& record, const std::string& zone) {
  const SeriesSummary* base = zone_in(record.baseline().timeline, zone);
  const SeriesSummary* optimised = zone_in(record.main().timeline, zone);
  const SeriesSummary* run = zone_in(record.baseline().timeline, kTruthRunZone);
  if (base == nullptr || optimised == nullptr || run == nullptr) return std::nullopt;
  return MeasuredVariant{.saved_percent = percent_saved(*record.comparison->ratio),
                         .speedup_percent = 100 * (1 - optimised->mean_ns / base->mean_ns),
                         .time_share_percent = 100 * base->total_ns / run->total_ns,
                         .pairs = record.comparison->pairs};
}

bool is_target_of(const CausalTarget& target, const VariantFindings& variant) {
  if (target.kind != variant.kind) return false;
  if (variant.kind == TargetKind::function) return ("::" + target.symbol).ends_with("::" + variant.name);
  return ("/" + target.source.value_or("")).ends_with("/" + variant.source);
}

std::optional<ProfiledTarget> target_in(const CausalSummary& profile, const VariantFindings& variant) {
  const auto found = std::find_if(profile.targets.begin(), profile.targets.end(),
                                  [&](const CausalTarget& each) { return is_target_of(each, variant); });
  if (found == profile.targets.end()) return std::nullopt;
  ProfiledTarget target{found->share_percent, found->decoy};
  if (!variant.measured) return target;
  const double speedup_percent = variant.measured->speedup_percent;
  target.predicted_percent = predicted_at(found->curve, speedup_percent);
  if (variant.kind != TargetKind::wait) target.amdahl_percent = found->share_percent * speedup_percent / 100;
  return target;
}

void add_truth(const TruthRecord& stored, VariantFindings& variant) {
  variant.record = stored.folder;
  variant.problem = problem_of_ratio(stored);
  if (variant.problem) return;
  variant.measured = measured_in(*stored.record, variant.name);
  if (!variant.measured)
    variant.problem = fmt::format("the zone {} was not recorded in both arms", variant.name);
}

void add_profile(const TruthRecord& stored, WorkloadFindings& findings) {
  findings.profile_record = stored.folder;
  findings.profile_problem = problem_of(stored);
  if (findings.profile_problem) return;
  const Record& record = *stored.record;
  findings.profile_s = stored.measuring_s;
  for (const Limitation& limitation : record.limitations)
    findings.profile_limitations.push_back(limitation.code);
  if (!record.causal || record.causal->experiments == 0) {
    findings.profile_problem = "no causal experiment ran";
    return;
  }
  for (VariantFindings& variant : findings.variants) variant.target = target_in(*record.causal, variant);
}

// A probe that did not sample costs nothing, and proves nothing.
void add_overhead(const TruthRecord& stored, WorkloadFindings& findings) {
  findings.overhead_record = stored.folder;
  findings.overhead_problem = problem_of_ratio(stored);
  if (findings.overhead_problem) return;
  if (!stored.record->causal || stored.record->causal->samples == 0) {
    findings.overhead_problem = "the probe took no sample";
  } else {
    findings.overhead_percent = percent_added(*stored.record->experiment()->ratio);
  }
}

}  // namespace

Estimate percent_added(const Estimate& ratio) {
  Estimate added{100 * (ratio.estimate - 1)};
  if (ratio.low) added.low = 100 * (*ratio.low - 1);
  if (ratio.high) added.high = 100 * (*ratio.high - 1);
  return added;
}

Estimate percent_saved(const Estimate& ratio) {
  Estimate saved{100 * (1 - ratio.estimate)};
  if (ratio.high) saved.low = 100 * (1 - *ratio.high);
  if (ratio.low) saved.high = 100 * (1 - *ratio.low);
  return saved;
}

std::optional<Estimate> predicted_at(const Curve& curve, double speedup_percent) {
  CurvePoint before{.low = 0, .high = 0};
  for (const CurvePoint& point : curve) {
    if (speedup_percent > point.speedup_percent) {
      before = point;
      continue;
    }
    const double part =
        (speedup_percent - before.speedup_percent) / (point.speedup_percent - before.speedup_percent);
    Estimate saved{std::lerp(before.time_saved_percent, point.time_saved_percent, part)};
    if (before.low && point.low) saved.low = std::lerp(*before.low, *point.low, part);
    if (before.high && point.high) saved.high = std::lerp(*before.high, *point.high, part);
    return saved;
  }
  return std::nullopt;
}

WorkloadFindings findings_of(const TruthWorkload& workload, const TruthRecords& records) {
  WorkloadFindings findings{workload.id, workload.description};
  for (const TruthVariant& variant : workload.variants) {
    findings.variants.push_back({variant, workload.line_of_variant.at(variant.name)});
    add_truth(records.of_variant.at(variant.name), findings.variants.back());
  }
  add_profile(records.profile, findings);
  add_overhead(records.overhead, findings);
  return findings;
}

}  // namespace assay
