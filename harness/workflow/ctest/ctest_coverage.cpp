#include "harness/workflow/ctest/ctest_coverage.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"

namespace assay {
namespace {

// A registration whose cases are not known counts as one, and its own test reports the failure.
void add_unlisted(std::string name, OwedCases& owed) {
  owed.names.push_back(std::move(name));
  ++owed.suite_size;
}

// Whether the baseline's registration selects, in any program, the cases that the candidate's does.
bool selects_alike(const ProgramRequest& before, const ProgramRequest& now, const Baseline& baseline) {
  const auto& [own, candidate] = baseline.folders;
  WorkloadFacts old = before.shared.workload;
  const auto move_over =
      [renames = std::vector<FolderRename>{{own.build, candidate.build}, {own.source, candidate.source}}](
          std::string& text) { text = rename_folders(text, renames); };
  for (auto& word : old.main.command) move_over(word);
  for (auto& variable : old.environment) move_over(variable.second);
  const WorkloadFacts& workload = now.shared.workload;
  if (old.kind != workload.kind || before.tests != now.tests) return false;
  return old.kind == WorkloadKind::command ||
         (before.registered_filter == now.registered_filter && old.main.command == workload.main.command &&
          old.environment == workload.environment);
}

// The cases that one name stands for in the baseline, as far as the candidate's registration of that name may
// not select them. `manifests` has one for each configuration. The name itself, if the cases cannot be told.
std::vector<std::string> cases_in_doubt(Workspace& workspace, const std::vector<fs::path>& manifests,
                                        const ProgramRequest& now, const Registrations& registrations,
                                        const Baseline& baseline) {
  std::vector<ProgramRequest> registered;
  for (const auto& manifest : manifests) {
    auto registration = registrations.read(manifest);
    if (!registration) continue;
    if (selects_alike(registration->suite.program, now, baseline)) return {};
    registered.push_back(std::move(registration->suite.program));
  }
  if (registered.empty()) return {};  // malformed, so the baseline measured none
  for (ProgramRequest& program : registered) {
    program.filter = program.registered_filter;
    program.shard.reset();
    if (const auto listed = try_list_cases(workspace, program))
      return record_names(program, listed->in_any_shard);
  }
  return {record_name(now.shared)};
}

// The cases of deleted registrations, and those that a changed FILTER, ARGS or target has dropped.
// `unlisted` are the candidate's registrations whose own tests fail.
void add_dropped(Workspace& workspace, const Registrations& registrations,
                 const std::set<std::string>& unlisted, const Baseline& baseline, OwedCases& owed) {
  const auto manifests = manifests_by_name(baseline.folders.reference.build);
  const ProgramRequest& any = registrations.usable.at(0).suite.program;
  std::set<std::string> known;
  for (const auto* names : {&owed.names, &owed.unselected, &owed.removed})
    known.insert(names->begin(), names->end());
  for (const auto& entry : manifests) {
    const std::string& name = entry.first;
    if (unlisted.contains(name)) continue;
    const auto now = std::find_if(
        registrations.usable.begin(), registrations.usable.end(),
        [&](const Registration& each) { return each.suite.program.shared.workload.name == name; });
    const auto in_doubt =
        now == registrations.usable.end()
            ? std::vector{record_name(name, redaction_of(any.shared))}
            : cases_in_doubt(workspace, entry.second, now->suite.program, registrations, baseline);
    for (const auto& each : in_doubt) {
      if (known.insert(each).second && (!any.shard || any.shard->takes(each))) owed.removed.push_back(each);
    }
  }
}

}  // namespace

CoveredCases covered_cases(const Registrations& registrations, const std::optional<Baseline>& baseline) {
  Workspace workspace;
  OwedCases owed;
  std::vector<ListedProgram> programs;
  std::set<std::string> unlisted(registrations.malformed.begin(), registrations.malformed.end());
  for (const Registration& registration : registrations.usable) {
    const ProgramRequest& program = registration.suite.program;
    if (const auto listed = try_list_cases(workspace, program)) {
      owed.add_program(program, *listed);
      programs.push_back({&program, *listed});
    } else {
      add_unlisted(record_name(program.shared), owed);
      unlisted.insert(program.shared.workload.name);
    }
  }
  for (const auto& name : registrations.malformed) {
    add_unlisted(record_name(name, redaction_of(registrations.usable.at(0).suite.program.shared)), owed);
    owed.unmeasurable.push_back(owed.names.back());
  }
  if (baseline) add_dropped(workspace, registrations, unlisted, *baseline, owed);
  return {std::move(owed), std::move(programs)};
}

std::set<std::string> discoverable_cases(const Registrations& registrations) {
  Workspace workspace;
  std::set<std::string> names;
  for (const Registration& registration : registrations.usable) {
    const ProgramRequest& program = registration.suite.program;
    names.insert(record_name(program.shared));
    if (const auto listed = try_list_cases(workspace, program)) {
      for (auto& name : record_names(program, listed->in_any_shard)) names.insert(std::move(name));
    }
  }
  return names;
}

}  // namespace assay
