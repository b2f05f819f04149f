#include "evidence/import/import.hpp"

#include "evidence/base/error.hpp"
#include "evidence/import/marks_results.hpp"

namespace assay {
namespace {

void add_samples(const ImportedCase& source, Arm arm, const Plan& plan, ExperimentLog& log) {
  for (Process sample : source.samples) {
    if (source.timeline) add_timeline_values(*source.timeline, plan, sample);
    log.pairs.emplace_back(Pair{.first = arm})[arm] = std::move(sample);
  }
}

WorkloadKind workload_kind_of(ImportedTool tool) {
  if (tool == ImportedTool::gbench) return WorkloadKind::gbench;
  return tool == ImportedTool::catch2 ? WorkloadKind::catch2 : WorkloadKind::command;
}

std::string_view title_of(ImportedTool tool) {
  if (tool == ImportedTool::gbench) return "Google Benchmark";
  return tool == ImportedTool::catch2 ? "Catch2" : "hyperfine";
}

Observations observations_of(ImportedTool tool, const ImportedCase& source, const Plan& plan) {
  Observations observations;
  observations.workload = {.name = source.name, .kind = workload_kind_of(tool), .main = {source.command}};
  observations.plan = plan;
  observations.plan.profile = ProfileKind::none;
  observations.plan.warmups = 0;
  observations.failure = source.failure;
  observations.imported = {tool, source.results};
  return observations;
}

void add_alone(ImportedTool tool, const ImportedCase& source, const Plan& plan, Import& import) {
  if (source.skipped) return import.listing.skipped.push_back(source.name);
  Observations& observations = import.cases.emplace_back(observations_of(tool, source, plan));
  observations.main().timeline = source.timeline;
  observations.paired_execution = {.timing = Timing::imported};
  add_samples(source, Arm::reference, plan, *observations.paired_execution);
}

Observations compared(ImportedTool tool, const ImportedCase& baseline, const ImportedCase& candidate,
                      const Plan& plan) {
  Observations observations = observations_of(tool, candidate, plan);
  observations.workload.baseline.command = baseline.command;
  observations.arms.reference.timeline = baseline.timeline;
  observations.arms.subject.timeline = candidate.timeline;
  observations.imported->baseline = baseline.results;
  if (observations.failure) {
    observations.failure->arm = "candidate";
  } else if (baseline.failure) {
    observations.failure = baseline.failure;
    observations.failure->arm = "baseline";
  }
  observations.comparison = {.timing = Timing::imported};
  add_samples(baseline, Arm::reference, plan, *observations.comparison);
  add_samples(candidate, Arm::subject, plan, *observations.comparison);
  return observations;
}

std::optional<bool> from_same_machine(const ResultsFile& a, const ResultsFile& b) {
  const auto& cpus_a = a.cases.front().results.cpus;
  const auto& cpus_b = b.cases.front().results.cpus;
  if (cpus_a && cpus_b && cpus_a != cpus_b) return false;
  return a.host_name && b.host_name ? std::optional(a.host_name == b.host_name) : std::nullopt;
}

}  // namespace

Import import_results(const ResultsFile& file, const Plan& plan) {
  Import import;
  for (const auto& source : file.cases) add_alone(file.tool, source, plan, import);
  return import;
}

Import import_comparison(const ResultsFile& baseline, const ResultsFile& candidate, const Plan& plan) {
  const ImportedTool tool = candidate.tool;
  if (baseline.tool != tool) {
    if (baseline.tool == ImportedTool::marks || tool == ImportedTool::marks) {
      throw Error("a marks file can be compared only with another marks file");
    }
    throw Error("one file is {}'s and the other {}'s, which do not time the same thing",
                title_of(baseline.tool), title_of(tool));
  }
  const bool lone_commands = workload_kind_of(tool) == WorkloadKind::command && baseline.cases.size() == 1 &&
                             candidate.cases.size() == 1;
  std::map<std::string, const ImportedCase*> unmatched;
  for (const auto& source : baseline.cases)
    unmatched[lone_commands ? candidate.cases[0].name : source.name] = &source;

  Import import;
  for (const auto& source : candidate.cases) {
    const auto match = unmatched.extract(source.name);
    if (match && !match.mapped()->skipped && !source.skipped) {
      import.cases.push_back(compared(tool, *match.mapped(), source, plan));
      import.cases.back().imported->same_machine = from_same_machine(baseline, candidate);
    } else if (match && !match.mapped()->skipped) {
      import.listing.removed.push_back(source.name);
    } else {
      if (!source.skipped) import.listing.added.push_back(source.name);
      add_alone(tool, source, plan, import);
    }
  }
  if (unmatched.size() == baseline.cases.size()) {
    throw Error("the two files have no case in common{}",
                tool == ImportedTool::hyperfine
                    ? "; give the commands the same names with hyperfine's --command-name"
                    : "");
  }
  for (const auto& [name, source] : unmatched) {
    if (!source->skipped) import.listing.removed.push_back(name);
  }
  return import;
}

}  // namespace assay
