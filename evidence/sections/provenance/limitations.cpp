#include "evidence/sections/provenance/limitations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/sections/provenance/differences.hpp"
#include "evidence/sections/provenance/flags.hpp"

namespace assay {
namespace {

using ProvenanceFinding = std::optional<Limitation>;

// "program", "baseline", "candidate" or "both"; absent if `holds` for no build.
template <class Test>
std::optional<std::string> builds_where(const Observations& observations, Test holds) {
  const bool candidate = observations.main().build && holds(*observations.main().build);
  const bool baseline = observations.baseline().build && holds(*observations.baseline().build);
  if (baseline) return candidate ? "both" : "baseline";
  if (candidate) return observations.baseline().build ? "candidate" : "program";
  return std::nullopt;
}

ProvenanceFinding busy_host(const Observations& observations, const LimitationThresholds& notable) {
  if (!observations.host || !observations.host->other_load_percent) return std::nullopt;
  const LoadRange& load = *observations.host->other_load_percent;
  if (load.mean < notable.busy_mean_percent && load.max < notable.busy_peak_percent) return std::nullopt;
  return Limitation("busy_host", {{"mean_percent", load.mean}, {"peak_percent", load.max}});
}

ProvenanceFinding stolen_time(const Observations& observations, const LimitationThresholds& notable) {
  if (!observations.host || !observations.host->steal_percent) return std::nullopt;
  const LoadRange& steal = *observations.host->steal_percent;
  if (steal.mean < notable.steal_percent) return std::nullopt;
  return Limitation("stolen_time", {{"percent", steal.mean}});
}

ProvenanceFinding cpu_quota(const Observations& observations) {
  if (!observations.host || !observations.host->quota_cores) return std::nullopt;
  const HostFacts& host = *observations.host;
  const bool throttled = host.throttled_ms.value_or(0) > 0;
  if (!throttled && *host.quota_cores >= host.usable_cores) return std::nullopt;
  return Limitation("cpu_quota", {{"quota_cores", host.quota_cores},
                                  {"usable_cores", host.usable_cores},
                                  {"throttled_ms", throttled ? host.throttled_ms : std::nullopt}});
}

ProvenanceFinding frequency_scaling(const Observations& observations) {
  if (!observations.host || observations.host->governor.value_or("performance") == "performance") {
    return std::nullopt;
  }
  return Limitation("frequency_scaling", {{"governor", observations.host->governor}});
}

std::set<std::string> unoptimised_targets(const BuildFacts& build) {
  std::set<std::string> targets;
  for (const auto& line : build.lines) {
    if ((line.step == "C" || line.step == "CXX") && !optimises(line)) {
      targets.insert(line.targets.begin(), line.targets.end());
    }
  }
  return targets;
}

bool is_unoptimised(const BuildFacts& build) {
  if (build.flags_from == FlagSource::cmake) return !unoptimised_targets(build).empty();
  if (build.flags) return !optimises({.flags = *build.flags});
  return build.configuration == "Debug" || build.configuration == "";
}

ProvenanceFinding unoptimised_build(const Observations& observations) {
  const auto subject = builds_where(observations, is_unoptimised);
  if (!subject) return std::nullopt;
  std::set<std::string> targets;
  for (const auto* build : {&observations.main().build, &observations.baseline().build}) {
    if (*build) targets.merge(unoptimised_targets(**build));
  }
  return Limitation("unoptimised_build",
                    {{"builds", subject}, {"targets", std::vector(targets.begin(), targets.end())}});
}

ProvenanceFinding sanitised_build(const Observations& observations) {
  std::set<std::string> tools;
  const auto subject = builds_where(observations, [&](const BuildFacts& build) {
    tools.insert(build.instrumentation.begin(), build.instrumentation.end());
    return !build.instrumentation.empty();
  });
  if (!subject) return std::nullopt;
  return Limitation("sanitised_build",
                    {{"builds", subject}, {"tools", std::vector(tools.begin(), tools.end())}});
}

ProvenanceFinding dirty_tree(const Observations& observations) {
  const bool candidate = observations.identity.dirty.value_or(false);
  if (!candidate && !observations.identity.baseline_dirty.value_or(false)) return std::nullopt;
  return Limitation("dirty_tree", {{"in_candidate", candidate}});
}

ProvenanceFinding baseline_source_unknown(const Observations& observations) {
  if (observations.identity.baseline_up_to_date.value_or(true)) return std::nullopt;
  return Limitation("baseline_source_unknown");
}

ProvenanceFinding profiled_binary_differs(const Observations& observations) {
  if (observations.workload.is_comparison() || !observations.arms.subject.build || !observations.main().build)
    return std::nullopt;
  const BuildFacts& timed = *observations.main().build;
  const BuildFacts& profiled = *observations.arms.subject.build;
  if (timed.code_sha256.value_or(timed.executable_sha256) ==
      profiled.code_sha256.value_or(profiled.executable_sha256)) {
    return std::nullopt;
  }
  return Limitation("profiled_binary_differs");
}

ProvenanceFinding builds_differ(const Observations& observations, const Edition& edition) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  std::vector<Figures> differences;
  for (const auto& row : build_differences(observations, edition)) {
    differences.push_back({{"kind", row.kind},
                           {"subject", unless_empty(row.subject)},
                           {"baseline", unless_empty(row.baseline)},
                           {"candidate", unless_empty(row.candidate)}});
  }
  if (differences.empty() || are_variants(*observations.baseline().build, *observations.main().build))
    return std::nullopt;
  return Limitation("builds_differ", {{"differences", differences}});
}

ProvenanceFinding flags_not_compared(const Observations& observations) {
  if (!observations.main().build || !observations.baseline().build || arms_are_identical(observations)) {
    return std::nullopt;
  }
  const BuildFacts& candidate = *observations.main().build;
  const BuildFacts& baseline = *observations.baseline().build;
  const bool comparable = candidate.flags_from && candidate.flags_from == baseline.flags_from;
  const bool compiled = candidate.code_sha256 && baseline.code_sha256;
  if (comparable || !compiled || candidate.executable_sha256 == baseline.executable_sha256)
    return std::nullopt;
  return Limitation("flags_not_compared");
}

ProvenanceFinding identical_arms(const Observations& observations) {
  if (!arms_are_identical(observations)) return std::nullopt;
  return Limitation("identical_arms");
}

ProvenanceFinding different_inputs(const Observations& observations) {
  const WorkloadFacts& workload = observations.workload;
  if (!inputs_differ(workload) || (workload.alternatives == true && reads_other_files(workload)))
    return std::nullopt;
  return Limitation("inputs_differ");
}

ProvenanceFinding harness_changes(const Observations& observations) {
  if (!observations.identity.harness) return std::nullopt;
  std::vector<std::string> overlaid;
  std::vector<std::string> unequal;
  for (const auto& file : observations.identity.harness->files) {
    if (file.baseline_sha256_before != file.baseline_sha256_after) overlaid.push_back(file.path);
    if (file.baseline_sha256_after != file.sha256) unequal.push_back(file.path);
  }
  if (observations.identity.harness->differs_between_arms.value_or(false)) {
    return Limitation("harness_differs", {{"files", unequal}});
  }
  if (overlaid.empty()) return std::nullopt;
  return Limitation("harness_overlaid", {{"files", overlaid}});
}

ProvenanceFinding files_of_candidate(const Observations& observations) {
  const auto& shared = observations.identity.shared_files;
  if (!shared) return std::nullopt;
  const Figures figures{{"count", shared->count},
                        {"differing", shared->differing},
                        {"untracked", shared->untracked},
                        {"changed_sources", shared->changed_sources}};
  if (shared->differing.empty() && shared->changed_sources.empty())
    return Limitation("baseline_shares_files", figures);
  return Limitation("baseline_may_hide_change", figures);
}

// Whether the case's result rests on a figure that grows with the repetitions in a process.
bool is_judged_by_total_work(const Observations& observations) {
  const auto is_total = [](const Metric& metric) {
    return metric.is_time() || metric.kind == MetricKind::instructions || metric.kind == MetricKind::heap;
  };
  const Plan& plan = observations.plan;
  const bool metric_counts = observations.workload.is_comparison() || plan.budgets.empty();
  return (metric_counts && is_total(plan.metric)) ||
         std::ranges::any_of(plan.budgets, is_total, &Budget::metric);
}

ProvenanceFinding self_calibrating(const Observations& observations) {
  const auto kind = observations.workload.self_calibrating;
  if (!kind || !is_judged_by_total_work(observations)) return std::nullopt;
  const auto [library, flag] = kind == WorkloadKind::catch2      ? std::pair("Catch2 benchmark", "--catch2")
                               : kind == WorkloadKind::nanobench ? std::pair("nanobench", "--nanobench")
                                                                 : std::pair("Google Benchmark", "--gbench");
  return Limitation("self_calibrating", {{"library", library}, {"flag", flag}});
}

ProvenanceFinding test_differs(const Observations& observations) {
  const WorkloadFacts& workload = observations.workload;
  if (!workload.is_comparison() || !workload.test_differences) return std::nullopt;
  return Limitation("test_differs", {{"differences", *workload.test_differences}});
}

}  // namespace

void add_provenance_limitations(const Observations& observations, const Edition& edition,
                                Limitations& limitations) {
  const auto add = [&](ProvenanceFinding finding) {
    if (finding) limitations.push_back(std::move(*finding));
  };
  for (const auto rule : {self_calibrating, test_differs, files_of_candidate, identical_arms})
    add(rule(observations));
  add(builds_differ(observations, edition));
  for (const auto rule : {flags_not_compared, different_inputs, harness_changes, unoptimised_build,
                          sanitised_build, profiled_binary_differs, dirty_tree, baseline_source_unknown}) {
    add(rule(observations));
  }
  for (const auto rule : {busy_host, stolen_time}) add(rule(observations, edition.notable));
  for (const auto rule : {cpu_quota, frequency_scaling}) add(rule(observations));
}

}  // namespace assay
