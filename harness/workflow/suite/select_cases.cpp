#include "harness/workflow/suite/select_cases.hpp"

#include <algorithm>

#include "evidence/archive/collection.hpp"
#include "harness/workflow/affected/find_reach.hpp"

namespace assay {
namespace {

using Programs = std::vector<ListedProgram*>;

// Those of one pair of builds share a survey, and so the comparison of their libraries.
std::vector<Programs> programs_to_survey(std::vector<ListedProgram>& programs) {
  std::map<std::pair<std::string, bool>, Programs> by_builds;
  bool lacks_baseline = false;
  for (ListedProgram& program : programs) {
    const auto& baseline = program.request->shared.baseline;
    if (!program.request->only_affected || program.listed.cases.empty()) continue;
    if (baseline)
      by_builds[{baseline->folders.subject.build, baseline->layouts.has_value()}].push_back(&program);
    lacks_baseline |= !baseline;
  }
  if (lacks_baseline)
    announce("every case is measured: only a baseline that Assay builds shows which are unaffected");
  std::vector<Programs> groups;
  groups.reserve(by_builds.size());
  for (auto& entry : by_builds) groups.push_back(std::move(entry.second));
  return groups;
}

Survey begin_survey(const CaseRequest& any, const OpenRun& run) {
  const Redaction redaction = redaction_of(any);
  Observations observations;
  observations.identity = identity_of(any, redaction);
  add_baseline_facts(*any.baseline, observations);
  observations.identity.harness.reset();
  redact(observations, redaction);
  const Identity& identity = observations.identity;
  return {.run_id = run.listing.run_id,
          .started_at = identity.started_at,
          .source = static_cast<const SourceFacts&>(identity)};
}

CaseGate gate_of_program(const CaseRequest& shared) {
  Observations observations;  // a metric may hold a user's text
  observations.plan = shared.plan;
  redact(observations, redaction_of(shared));
  const Metric& metric = observations.plan.metric;
  return {metric.text, metric.unit, metric.higher_is_better(), shared.plan.max_slowdown};
}

// A baseline that was built from the candidate's files may have the change too, so equal code proves nothing.
std::optional<Doubt> doubt_of_shared_files(const CaseRequest& any) {
  const SharedFiles& shared = any.baseline->shared;
  const auto& files = shared.differing.empty() ? shared.changed_sources : shared.differing;
  if (files.empty()) return std::nullopt;
  return Doubt{DoubtKind::not_comparable,
               redact("the baseline was built from the candidate's " + files[0], redaction_of(any))};
}

Survey survey_programs(Workspace& workspace, const Programs& programs, const OpenRun& run) {
  const CaseRequest& any = programs.at(0)->request->shared;
  Survey survey = begin_survey(any, run);
  const auto common_doubt = doubt_of_shared_files(any);
  std::vector<CaseRequest> requests;
  std::vector<std::optional<Doubt>> doubts;
  for (const ListedProgram* program : programs) {
    std::ranges::move(whole_case_requests(*program->request, program->listed.cases, program->listed.added),
                      std::back_inserter(requests));
    survey.gates.resize(requests.size(), gate_of_program(program->request->shared));
    doubts.resize(requests.size(), common_doubt ? common_doubt : program->doubt);
  }
  static_cast<ReachFacts&>(survey) = find_reach(workspace, *any.baseline, requests);
  for (std::size_t i = 0; i < doubts.size(); ++i) {
    if (doubts[i]) survey.cases.at(i).doubts.push_back(*doubts[i]);
  }
  shorten_names(survey);
  return survey;
}

// The survey has the programs' cases in their order.
void set_aside_unaffected(const Programs& programs, const Survey& survey,
                          const std::vector<UnaffectedRow>& rows) {
  auto surveyed = survey.cases.begin();
  for (ListedProgram* program : programs) {
    std::vector<ListedCase> affected;
    for (ListedCase& listed : program->listed.cases) {
      const std::string& name = (surveyed++)->name;
      const auto row = std::ranges::lower_bound(rows, name, {}, &UnaffectedRow::name);
      if (row != rows.end() && row->name == name) {
        program->unaffected[listed.name] = row->grounds;
      } else {
        affected.push_back(std::move(listed));
      }
    }
    program->listed.cases = std::move(affected);
  }
}

std::int64_t records_to_come(const std::vector<ListedProgram>& programs) {
  std::int64_t records = 0;
  for (const ListedProgram& program : programs)
    records += std::ssize(program.listed.cases) * records_per_case(*program.request);
  return records;
}

}  // namespace

void select_affected_cases(Workspace& workspace, std::vector<ListedProgram>& programs, OpenRun& run) {
  const std::vector<Programs> groups = programs_to_survey(programs);
  if (groups.empty()) return;
  ReachLog log;
  for (const Programs& group : groups) log.surveys.push_back(survey_programs(workspace, group, run));
  if (std::ssize(reach_file_of(log)) > kMaxDocumentBytes)
    return announce("every case is measured: the change is too large to store what each case reaches");

  const std::int64_t share = records_to_come(programs);
  const auto rows = conclude_reach(log).unaffected;
  for (std::size_t i = 0; i < groups.size(); ++i) set_aside_unaffected(groups[i], log.surveys[i], rows);
  run.suite_size = suite_size_of_affected(run.suite_size, share, records_to_come(programs));
  run.reach = std::move(log);
}

}  // namespace assay
