#include "harness/workflow/ctest_run.hpp"

#include <algorithm>
#include <set>

#include "evidence/json/codec.hpp"
#include "evidence/record/undecided.hpp"
#include "harness/process/interrupt.hpp"
#include "harness/runner/machine_lock.hpp"
#include "harness/workflow/against.hpp"

namespace assay {
namespace {

struct OpenRun {
  std::vector<std::string> cases;
  SuiteListing listing;
  std::optional<Baseline> baseline;

  void describe(auto& field) {
    field("cases", cases, "Every registered case, whatever ctest selects.");
    field("listing", listing, "The cases that only one arm has.");
    field("baseline", baseline, "The two builds, in a gate.");
  }
};

fs::path state_file(const Registration& registration, const std::string& run_id) {
  return *registration.suite.program.shared.build_folder / "assay-ctest" /
         (safe_folder_name(run_id) + ".run.json");
}

OpenRun read_open_run(const Registration& registration, const std::string& run_id) {
  const auto text = try_read_file(state_file(registration, run_id));
  if (!text) throw Error("the run is not open: the test assay:open failed, or was left out");
  return json::decode<OpenRun>(json::parse(*text));
}

BaselineRequest baseline_request(const std::vector<Registration>& registrations, const std::string& against) {
  const CaseRequest& any = registrations.front().suite.program.shared;
  std::set<std::string> targets;
  std::set<fs::path> harness;
  for (const auto& registration : registrations) {
    targets.insert(registration.targets.begin(), registration.targets.end());
    const auto& files = registration.suite.program.shared.harness;
    harness.insert(files.begin(), files.end());
  }
  return {against,
          *any.build_folder,
          any.configuration,
          {targets.begin(), targets.end()},
          {harness.begin(), harness.end()}};
}

void add_cases(Stage& stage, const ProgramRequest& program, OpenRun& run) {
  ProgramCases listed;
  try {
    listed = list_program_cases(stage, program);
  } catch (const WorkloadFailure&) {
    return run.cases.push_back(program.shared.workload.name);  // its own test reports the failure
  } catch (const Error&) {
    return run.cases.push_back(program.shared.workload.name);
  }
  for (const auto& each : listed.cases) run.cases.push_back(full_case_name(program, each.name));
  for (const auto& name : listed.added) run.listing.added.push_back(full_case_name(program, name));
  for (const auto& name : listed.removed) run.listing.removed.push_back(full_case_name(program, name));
}

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

void open_ctest_run(std::vector<Registration> registrations, const std::string& run_id,
                    const std::optional<std::string>& against) {
  prepare_output_folder(registrations.at(0).suite.out);
  OpenRun run{.listing = {run_id}};
  if (against) {
    const MachineLock lock;
    run.baseline = prepare_baseline(baseline_request(registrations, *against));
  }
  Stage stage;
  std::set<std::string> names;
  for (auto& registration : registrations) {
    names.insert(registration.suite.program.shared.workload.name);
    if (run.baseline) compare_with(*run.baseline, registration.suite.program);
    add_cases(stage, registration.suite.program, run);
  }
  if (run.baseline) {
    for (auto& name : removed_registrations(*run.baseline, names))
      run.listing.removed.push_back(std::move(name));
  }
  write_file_atomically(state_file(registrations[0], run_id), json::write(json::encode(run)));
}

bool run_ctest_case(Registration registration, const std::string& run_id,
                    const std::optional<ListedCase>& listed, const RecordListener& on_record) {
  const OpenRun run = read_open_run(registration, run_id);
  ProgramRequest& program = registration.suite.program;
  program.shared.run_id = run_id;
  program.shared.suite_size = std::ssize(run.cases);
  if (run.baseline) compare_with(*run.baseline, program);

  catch_interrupts();
  const MachineLock lock;
  Stage stage;
  if (listed) {
    const bool is_added = lists(run.listing.added, full_case_name(program, listed->name));
    return measure_cases(stage, case_requests(program, *listed, is_added), registration.suite.out, {},
                         on_record)
        .empty();
  }
  try {
    list_program_cases(stage, program);
  } catch (const WorkloadFailure& failure) {
    on_record(store_listing_failure(stage, program, failure, registration.suite.out));
    return true;
  }
  throw Error("{} could not be listed when ctest started, but can now: run ctest again",
              program.shared.workload.name);
}

Suite close_ctest_run(const Registration& any, const std::string& run_id, const RecordListener& on_record) {
  if (!fs::exists(state_file(any, run_id))) return {};
  OpenRun run = read_open_run(any, run_id);
  std::vector<SuiteCase> rows;
  std::set<std::string> measured;
  std::error_code no_records;
  for (const auto& entry : fs::directory_iterator(any.suite.out / safe_folder_name(run_id), no_records)) {
    const auto text = try_read_file(entry.path() / kRecordFile);
    if (!text) continue;
    const Evidence evidence{entry.path(), record_from_json(json::parse(*text))};
    rows.push_back(suite_case_of(evidence.record, entry.path().filename().string()));
    measured.insert(evidence.record.workload.name);
    on_record(evidence);
  }
  const Redaction redaction = redaction_of(any.suite.program.shared);
  for (auto* names : {&run.cases, &run.listing.added, &run.listing.removed}) {
    for (auto& name : *names) name = redact(name, redaction);
  }
  for (const auto& name : run.cases) {
    if (!measured.contains(name)) run.listing.skipped.push_back(name);
  }
  Suite suite = make_suite(std::move(run.listing), std::move(rows));
  if (!suite.cases.empty()) store_suite(suite, any.suite.out);
  fs::remove(state_file(any, run_id));
  return suite;
}

bool may_skip(const Evidence& evidence, OnInconclusive policy) {
  if (policy != OnInconclusive::automatic) return policy == OnInconclusive::skip;
  const Record& record = evidence.record;
  return !is_worrying_undecided(evidence.observations, record.comparison ? &*record.comparison : nullptr,
                                record.budgets);
}

}  // namespace assay
