#include "harness/workflow/ctest/ctest_run.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/gate/undecided.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/workflow/against.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"

namespace assay {
namespace {

// Its names are those that records have.
struct OpenRun {
  std::vector<std::string> cases;
  std::int64_t suite_size = 0;
  SuiteListing listing;
  std::optional<Baseline> baseline;

  void describe(auto& field) {
    field("cases", cases, "Every case of every shard, whatever ctest selects.");
    field("suite_size", suite_size, "The number of records that the registered cases give.");
    field("listing", listing, "What is known of the run before any case is measured.");
    field("baseline", baseline, "The two builds, in a gate.");
  }
};

// A case's test leaves a file that holds the case's name, with one of these extensions.
constexpr std::string_view kUnfinishedNote = ".unfinished";
constexpr std::string_view kToleratedNote = ".tolerated";
constexpr std::string_view kOpenRunFile = "run.json";

fs::path state_folder(const Registration& registration, const std::string& run_id) {
  return ctest_folder_of(*registration.suite.program.shared.build_folder) /
         (safe_folder_name(run_id) + ".run");
}

OpenRun read_open_run(const fs::path& state) {
  const auto text = try_read_file(state / kOpenRunFile);
  if (!text) throw Error("the run is not open: the test assay:open failed, or was left out");
  return json::decode<OpenRun>(json::parse(*text));
}

std::vector<std::string> noted_cases(const fs::path& state, std::string_view kind) {
  std::vector<std::string> names;
  for (const auto& file : entries_of(state)) {
    if (file.extension() == kind) names.push_back(read_file(file));
  }
  std::sort(names.begin(), names.end());
  return names;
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

void append_names(const std::vector<std::string>& names, std::vector<std::string>& list) {
  list.insert(list.end(), names.begin(), names.end());
}

std::string record_name_of_program(const ProgramRequest& program) {
  return record_name(program.shared.workload.name, redaction_of(program.shared));
}

// A registration whose cases are not known counts as one, and its own test reports the failure.
void add_unlisted(std::string name, OpenRun& run) {
  run.cases.push_back(std::move(name));
  ++run.suite_size;
}

void add_cases(Stage& stage, const ProgramRequest& program, OpenRun& run) {
  ProgramCases listed;
  try {
    listed = list_program_cases(stage, program);
  } catch (const WorkloadFailure&) {
    return add_unlisted(record_name_of_program(program), run);
  } catch (const Error&) {
    return add_unlisted(record_name_of_program(program), run);
  }
  run.suite_size += listed.suite_size;
  append_names(record_names(program, listed.in_any_shard), run.cases);
  append_names(record_names(program, listed.added), run.listing.added);
  append_names(record_names(program, listed.removed), run.listing.removed);
}

bool is_in_share(const ProgramRequest& program, const std::string& name) {
  return !program.shard || program.shard->takes(name);
}

// The registrations that give no cases: the malformed, and those that only the baseline has.
void add_caseless(const Registrations& registrations, OpenRun& run) {
  const ProgramRequest& any = registrations.usable[0].suite.program;
  const Redaction redaction = redaction_of(any.shared);
  for (const auto& name : registrations.malformed) {
    add_unlisted(record_name(name, redaction), run);
    run.listing.unmeasured.push_back(run.cases.back());
  }
  if (!run.baseline) return;
  std::set<std::string> names(registrations.malformed.begin(), registrations.malformed.end());
  for (const auto& each : registrations.usable) names.insert(each.suite.program.shared.workload.name);
  for (const auto& name : removed_registrations(*run.baseline, names)) {
    if (auto removed = record_name(name, redaction); is_in_share(any, removed))
      run.listing.removed.push_back(std::move(removed));
  }
}

bool may_skip(const Evidence& evidence, OnInconclusive policy) {
  if (policy != OnInconclusive::automatic) return policy == OnInconclusive::skip;
  const Record& record = evidence.record;
  return !is_worrying_undecided(evidence.observations, kNewestEdition,
                                record.comparison ? &*record.comparison : nullptr, record.budgets);
}

// Returns whether the case was measured rather than skipped.
bool measure_listed(const SuiteRequest& suite, const std::optional<ListedCase>& listed, bool is_added,
                    const RecordListener& on_record) {
  catch_interrupts();
  const MachineLock lock;
  Stage stage;
  if (listed)
    return measure_cases(stage, case_requests(suite.program, *listed, is_added), suite.out, {}, on_record)
        .empty();
  try {
    list_program_cases(stage, suite.program);
  } catch (const WorkloadFailure& failure) {
    on_record(store_listing_failure(stage, suite.program, failure, suite.out));
    return true;
  }
  throw Error("{} could not be listed when ctest started, but can now: run ctest again",
              suite.program.shared.workload.name);
}

std::vector<SuiteCase> stored_rows(const fs::path& run_folder, const RecordListener& on_record) {
  std::vector<SuiteCase> rows;
  for (const auto& folder : entries_of(run_folder)) {
    const auto text = try_read_file(folder / kRecordFile);
    if (!text) continue;
    const Evidence evidence{folder, record_from_json(json::parse(*text))};
    rows.push_back(suite_case_of(evidence.record, folder.filename().string()));
    on_record(evidence);
  }
  return rows;
}

CtestPolicy policy_of_run(const std::vector<Registration>& registrations, const SuiteListing& listing,
                          const fs::path& state) {
  CtestPolicy policy{noted_cases(state, kToleratedNote)};
  if (environment_variable("ASSAY_ALLOW_REMOVED")) append_names(listing.removed, policy.tolerated);
  policy.needs_decision =
      std::any_of(registrations.begin(), registrations.end(),
                  [](const Registration& each) { return each.on_inconclusive != OnInconclusive::skip; });
  return policy;
}

}  // namespace

void open_ctest_run(Registrations registrations, const std::string& run_id,
                    const std::optional<std::string>& against) {
  Registration& any = registrations.usable.at(0);
  prepare_output_folder(any.suite.out);
  OpenRun run{.listing = {run_id}};
  if (against) {
    const MachineLock lock;
    run.baseline = prepare_baseline(baseline_request(registrations.usable, *against));
  }
  Stage stage;
  for (auto& registration : registrations.usable) {
    registration.suite.program.shared.run_id = run_id;
    if (run.baseline) compare_with(*run.baseline, registration.suite.program);
    add_cases(stage, registration.suite.program, run);
  }
  add_caseless(registrations, run);
  if (const auto& shard = any.suite.program.shard) {
    run.listing.sharding = begin_shard(*shard, any.suite.program.shared);
    add_suite_cases(run.cases, *run.listing.sharding);
  }
  const fs::path state = state_folder(any, run_id);
  fs::create_directories(state);
  write_file_atomically(state / kOpenRunFile, json::write(json::encode(run)));
}

CaseOutcome run_ctest_case(Registration registration, const std::string& run_id,
                           const std::optional<ListedCase>& listed, const RecordListener& on_record) {
  const fs::path state = state_folder(registration, run_id);
  const OpenRun run = read_open_run(state);
  ProgramRequest& program = registration.suite.program;
  program.shared.run_id = run_id;
  program.shared.suite_size = run.suite_size;
  if (run.baseline) compare_with(*run.baseline, program);

  // If this test ends in an error or is killed, the note stays, and keeps the suite from passing.
  const std::string name =
      listed ? record_names(program, {listed->name})[0] : record_name_of_program(program);
  const fs::path note = state / (sha256(name) + std::string(kUnfinishedNote));
  write_file_atomically(note, name);

  Verdict verdict = Verdict::measured;
  bool is_skippable = true;
  const bool is_added = std::count(run.listing.added.begin(), run.listing.added.end(), name) > 0;
  const bool was_measured =
      measure_listed(registration.suite, listed, is_added, [&](const Evidence& evidence) {
        verdict = std::max(verdict, evidence.record.verdict);
        if (evidence.record.verdict == Verdict::inconclusive)
          is_skippable &= may_skip(evidence, registration.on_inconclusive);
        on_record(evidence);
      });
  const bool is_tolerated = verdict == Verdict::inconclusive && is_skippable;
  if (is_tolerated) write_file_atomically(fs::path(note).replace_extension(kToleratedNote), name);
  if (interrupt_signal() == 0) fs::remove(note);
  return {was_measured ? std::optional(verdict) : std::nullopt, is_tolerated};
}

std::optional<ClosedRun> close_ctest_run(const std::vector<Registration>& registrations,
                                         const std::string& run_id, const RecordListener& on_record) {
  const SuiteRequest& any = registrations.at(0).suite;
  const fs::path state = state_folder(registrations[0], run_id);
  if (!is_present(state / kOpenRunFile)) return std::nullopt;
  OpenRun run = read_open_run(state);
  SuiteListing& listing = run.listing;
  std::vector<SuiteCase> rows = stored_rows(any.out / safe_folder_name(run_id), on_record);

  append_names(noted_cases(state, kUnfinishedNote), listing.unmeasured);
  std::set<std::string> accounted(listing.unmeasured.begin(), listing.unmeasured.end());
  for (const auto& row : rows) accounted.insert(row.name);
  for (const auto& name : run.cases) {
    if (is_in_share(any.program, name) && !accounted.contains(name)) listing.skipped.push_back(name);
  }
  const CtestPolicy policy = policy_of_run(registrations, listing, state);
  if (listing.sharding) listing.sharding->ctest = policy;

  Suite suite = make_suite(std::move(listing), std::move(rows));
  if (!suite.cases.empty() || suite.sharding) store_suite(suite, any.out);
  remove_tree(state);
  return ClosedRun{std::move(suite), policy};
}

}  // namespace assay
