#include "harness/workflow/program_cases.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/budget.hpp"
#include "harness/profilers/symbols/object_file.hpp"
#include "harness/runner/adapters/case_filter.hpp"
#include "harness/workflow/heap_gates.hpp"
#include "harness/workflow/test_cases.hpp"

namespace assay {
namespace {

std::vector<std::string> names_only_in(const std::vector<ListedCase>& these,
                                       const std::vector<ListedCase>& those) {
  std::set<std::string> known;
  for (const auto& each : those) known.insert(each.name);
  std::vector<std::string> names;
  for (const auto& each : these) {
    if (!known.contains(each.name)) names.push_back(each.name);
  }
  return names;
}

// A command is its own one case, whatever the filter.
bool has_named_cases(const ProgramRequest& program) {
  return program.tests || program.shared.workload.kind != WorkloadKind::command;
}

std::vector<ListedCase> matching(std::vector<ListedCase> cases, const ProgramRequest& program,
                                 const std::optional<std::string>& filter) {
  if (!filter || !has_named_cases(program)) return cases;
  const CaseFilter selection(*filter);
  std::erase_if(cases, [&](const ListedCase& each) { return !selection.selects(each.name); });
  return cases;
}

bool is_of_family(const std::string& name, const std::string& family) {
  return name == family || name.starts_with(family + "/");
}

// The arm's own case or family, under the candidate's names.
std::vector<ListedCase> paired_among(std::vector<ListedCase> cases, const PerArm<std::string>& wanted,
                                     Arm arm) {
  const auto names = names_only_in(cases, {});
  std::erase_if(cases, [&](const ListedCase& each) { return !is_of_family(each.name, wanted[arm]); });
  if (cases.empty()) {
    throw Error("the {} has no case or family named '{}'.{}",
                arm == Arm::reference ? "baseline" : "candidate", printable(wanted[arm]),
                did_you_mean(wanted[arm], names));
  }
  for (ListedCase& each : cases) each.name.replace(0, wanted[arm].size(), wanted.subject);
  return cases;
}

// Absent unless the baseline runs another case than the candidate's.
std::optional<std::string> case_of_baseline(const ProgramRequest& program, const std::string& listed_name) {
  const auto& paired = program.paired_cases;
  if (!paired) return callable_in_place_of(listed_name, program.shared.workload);
  if (paired->reference == paired->subject) return std::nullopt;
  return paired->reference + listed_name.substr(paired->subject.size());
}

void keep_share(const ProgramRequest& program, ProgramCases& listed) {
  const Redaction redaction = redaction_of(program.shared);
  const auto is_elsewhere = [&](const std::string& name) {
    return !program.shard->takes(record_name(full_case_name(program, name), redaction));
  };
  std::erase_if(listed.cases, [&](const ListedCase& each) { return is_elsewhere(each.name); });
  std::erase_if(listed.added, is_elsewhere);
  std::erase_if(listed.removed, is_elsewhere);
}

std::vector<CaseRequest> with_each_profile(const CaseRequest& request,
                                           const std::vector<ProfileKind>& profiles) {
  if (request.plan.gates_on(MetricKind::heap)) return requests_with_heap_gates(request, profiles);
  if (profiles.empty()) return {request};
  std::vector<CaseRequest> requests;
  for (const ProfileKind profile : profiles) requests.emplace_back(request).plan.profile = profile;
  return requests;
}

}  // namespace

ProgramCases list_program_cases(Workspace& workspace, const ProgramRequest& program) {
  const WorkloadFacts& workload = program.shared.workload;
  ArmRunners runners = make_arm_runners(workspace, workload, Seconds(program.shared.plan.timeout_s));
  const auto adapter = make_adapter(workload);
  ArmRunner& candidate = runners[workload.main_arm()];
  std::optional<TestCases> tests;
  if (program.tests) tests.emplace(program);
  const auto cases_of = [&](Arm arm) {
    auto cases = tests ? tests->cases_of(arm) : adapter->list_cases(runners[arm], std::nullopt);
    return program.paired_cases ? paired_among(std::move(cases), *program.paired_cases, arm) : cases;
  };

  const auto all = cases_of(workload.main_arm());
  ProgramCases listed{matching(all, program, program.filter)};
  if (listed.cases.empty()) {
    candidate.fail(FailureKind::nothing_measured,
                   program.filter ? fmt::format("The filter '{}' matches no case in {}.", *program.filter,
                                                workload.main.command[0])
                                  : fmt::format("{} has no case to measure.", workload.main.command[0]));
  }
  const auto registered = matching(all, program, program.registered_filter);
  listed.suite_size = std::ssize(registered) + std::ssize(names_only_in(listed.cases, registered));
  // Each record of a case is a gate of its own, and so another chance of a false alarm.
  listed.suite_size *= records_per_case(program);
  listed.in_any_shard = names_only_in(listed.cases, {});
  listed.unselected = names_only_in(registered, listed.cases);
  if (workload.is_comparison()) {
    const auto in_baseline = cases_of(Arm::reference);
    const auto baseline_cases = matching(in_baseline, program, program.filter);
    auto known = all;
    known.insert(known.end(), baseline_cases.begin(), baseline_cases.end());
    for (auto& name : names_only_in(matching(in_baseline, program, program.registered_filter), known))
      listed.unselected.push_back(std::move(name));
    listed.added = names_only_in(listed.cases, baseline_cases);
    listed.removed = names_only_in(baseline_cases, listed.cases);
  } else if (program.shared.baseline) {
    listed.added = listed.in_any_shard;  // the baseline lacks the whole program
  }
  for (const std::string& name : tests ? tests->idle_names() : std::vector<std::string>{}) {
    if (std::ranges::count(listed.removed, name) + std::ranges::count(listed.unselected, name) == 0)
      listed.unselected.push_back(name);
  }
  if (program.shard) keep_share(program, listed);
  return listed;
}

std::optional<ProgramCases> try_list_cases(Workspace& workspace, const ProgramRequest& program) {
  try {
    return list_program_cases(workspace, program);
  } catch (const WorkloadFailure&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string record_name(const std::string& full_name, const Redaction& redaction) {
  Observations observations;  // a name is redacted more sparingly than free text
  observations.workload.name = full_name;
  redact(observations, redaction);
  return observations.workload.name;
}

std::string record_name(const CaseRequest& request) {
  return record_name(request.workload.name, redaction_of(request));
}

std::vector<std::string> record_names(const ProgramRequest& program, std::vector<std::string> listed_names) {
  if (listed_names.empty()) return {};
  const Redaction redaction = redaction_of(program.shared);
  for (auto& name : listed_names) name = record_name(full_case_name(program, name), redaction);
  return listed_names;
}

std::string full_case_name(const ProgramRequest& program, const std::string& listed_name) {
  const auto rival = program.paired_cases ? case_of_baseline(program, listed_name) : std::nullopt;
  const std::string name = rival ? listed_name + " against " + *rival : listed_name;
  return program.prefix_names && has_named_cases(program) ? program.shared.workload.name + "/" + name : name;
}

std::vector<CaseRequest> whole_case_requests(const ProgramRequest& program,
                                             const std::vector<ListedCase>& cases,
                                             const std::vector<std::string>& added) {
  std::optional<TestCases> tests;
  if (program.tests && !cases.empty()) tests.emplace(program);
  std::vector<CaseRequest> requests;
  for (const ListedCase& listed : cases) {
    CaseRequest request = program.shared;
    WorkloadFacts& workload = request.workload;
    workload.name = full_case_name(program, listed.name);
    if (workload.kind != WorkloadKind::command) workload.case_name = listed.name;
    workload.baseline.case_name = case_of_baseline(program, listed.name);
    if (workload.baseline.case_name) workload.alternatives = true;
    if (!listed.description.empty()) workload.description = listed.description;
    if (program.command_for_case) request.case_command = program.command_for_case(listed.name);
    if (tests) tests->fill_in(listed.name, request);
    if (std::ranges::count(added, listed.name) > 0) {
      workload.baseline = {};
      request.plan.profile = ProfileKind::none;
    }
    requests.push_back(std::move(request));
  }
  return requests;
}

std::vector<CaseRequest> case_requests(const ProgramRequest& program, const std::vector<ListedCase>& cases,
                                       const std::vector<std::string>& added) {
  std::vector<CaseRequest> requests;
  for (const CaseRequest& request : whole_case_requests(program, cases, added))
    std::ranges::move(with_each_profile(request, program.profiles), std::back_inserter(requests));
  return requests;
}

std::int64_t records_per_case(const ProgramRequest& program) {
  return std::ssize(with_each_profile(program.shared, program.profiles));
}

bool has_callables(const fs::path& program) {
  const auto file = ObjectFile::open(program);
  return file && file->section(ASSAY_CALLABLES_SECTION);
}

}  // namespace assay
