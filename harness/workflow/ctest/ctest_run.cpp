#include "harness/workflow/ctest/ctest_run.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/gate/undecided.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/workflow/against.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"

namespace assay {
namespace {

// What assay:open leaves for the other tests.
struct CtestRun : OpenRun {
  std::optional<Baseline> baseline;

  void describe(auto& field) {
    OpenRun::describe(field);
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

CtestRun read_open_run(const fs::path& state, const fs::path& out) {
  const auto text = try_read_file(state / kOpenRunFile);
  if (!text) throw Error("the run is not open: the test assay:open failed, or was left out");
  auto run = json::decode<CtestRun>(json::parse(*text));
  run.out = out;
  return run;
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

// A registration whose cases are not known counts as one, and its own test reports the failure.
void add_unlisted(std::string name, OwedCases& owed) {
  owed.names.push_back(std::move(name));
  ++owed.suite_size;
}

void add_cases(Workspace& workspace, const ProgramRequest& program, OwedCases& owed) {
  ProgramCases listed;
  try {
    listed = list_program_cases(workspace, program);
  } catch (const WorkloadFailure&) {
    return add_unlisted(record_name(program.shared), owed);
  } catch (const Error&) {
    return add_unlisted(record_name(program.shared), owed);
  }
  owed.add_program(program, listed);
}

// The registrations that give no cases: the malformed, and those that only the baseline has.
void add_caseless(const Registrations& registrations, const std::optional<Baseline>& baseline,
                  OwedCases& owed) {
  const ProgramRequest& any = registrations.usable[0].suite.program;
  const Redaction redaction = redaction_of(any.shared);
  for (const auto& name : registrations.malformed) {
    add_unlisted(record_name(name, redaction), owed);
    owed.unmeasurable.push_back(owed.names.back());
  }
  if (!baseline) return;
  std::set<std::string> names(registrations.malformed.begin(), registrations.malformed.end());
  for (const auto& each : registrations.usable) names.insert(each.suite.program.shared.workload.name);
  for (const auto& name : removed_registrations(*baseline, names)) {
    if (auto removed = record_name(name, redaction); !any.shard || any.shard->takes(removed))
      owed.removed.push_back(std::move(removed));
  }
}

bool may_skip(const Evidence& evidence, OnInconclusive policy) {
  if (forbids_pass(evidence.record.limitations)) return false;
  if (policy != OnInconclusive::automatic) return policy == OnInconclusive::skip;
  const Record& record = evidence.record;
  return !is_worrying_undecided(evidence.observations, kNewestEdition,
                                record.comparison ? &*record.comparison : nullptr, record.budgets);
}

RunTally measure_listed(const OpenRun& run, const ProgramRequest& program,
                        const std::optional<ListedCase>& listed, bool is_added,
                        const RecordListener& on_record) {
  catch_interrupts();
  const MachineLock lock;
  Workspace workspace;
  if (listed) return measure_cases(workspace, run, case_requests(program, *listed, is_added), {}, on_record);
  try {
    list_program_cases(workspace, program);
  } catch (const WorkloadFailure& failure) {
    return store_listing_failure(workspace, run, program, failure, on_record);
  }
  throw Error("{} could not be listed when ctest started, but can now: run ctest again",
              program.shared.workload.name);
}

// What the cases' tests have left behind: their records, and the notes of those that did not end well.
RunTally tally_of_tests(const OpenRun& run, const fs::path& state, const RecordListener& on_record) {
  RunTally tally{.unmeasured = noted_cases(state, kUnfinishedNote)};
  for (const auto& folder : entries_of(run.out / safe_folder_name(run.listing.run_id))) {
    const auto text = try_read_file(folder / kRecordFile);
    if (!text) continue;
    const Evidence evidence{folder, record_from_json(json::parse(*text))};
    tally.add(evidence);
    on_record(evidence);
  }
  return tally;
}

CtestPolicy policy_of_run(const std::vector<Registration>& registrations, const SuiteListing& listing,
                          const fs::path& state) {
  CtestPolicy policy{noted_cases(state, kToleratedNote)};
  if (environment_variable("ASSAY_ALLOW_REMOVED"))
    policy.tolerated.insert(policy.tolerated.end(), listing.removed.begin(), listing.removed.end());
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
  std::optional<Baseline> baseline;
  if (against) {
    const MachineLock lock;
    baseline = prepare_baseline(baseline_request(registrations.usable, *against));
  }
  Workspace workspace;
  OwedCases owed;
  for (auto& registration : registrations.usable) {
    registration.suite.program.shared.run_id = run_id;
    if (baseline) compare_with(*baseline, registration.suite.program);
    add_cases(workspace, registration.suite.program, owed);
  }
  add_caseless(registrations, baseline, owed);
  std::optional<Sharding> sharding;
  if (const auto& shard = any.suite.program.shard) sharding = begin_shard(*shard, any.suite.program.shared);

  const CtestRun run{open_run(any.suite.out, run_id, std::move(owed), std::move(sharding)),
                     std::move(baseline)};
  const fs::path state = state_folder(any, run_id);
  fs::create_directories(state);
  write_file_atomically(state / kOpenRunFile, json::write(json::encode(run)));
}

CaseOutcome run_ctest_case(Registration registration, const std::string& run_id,
                           const std::optional<ListedCase>& listed, const RecordListener& on_record) {
  const fs::path state = state_folder(registration, run_id);
  const CtestRun run = read_open_run(state, registration.suite.out);
  ProgramRequest& program = registration.suite.program;
  if (run.baseline) compare_with(*run.baseline, program);

  // If this test ends in an error or is killed, the note stays, and keeps the suite from passing.
  const std::string name = listed ? record_names(program, {listed->name})[0] : record_name(program.shared);
  const fs::path note = state / (sha256(name) + std::string(kUnfinishedNote));
  write_file_atomically(note, name);

  Verdict verdict = Verdict::measured;
  bool is_skippable = true;
  const bool is_added = std::count(run.listing.added.begin(), run.listing.added.end(), name) > 0;
  const RunTally tally = measure_listed(run, program, listed, is_added, [&](const Evidence& evidence) {
    verdict = std::max(verdict, evidence.record.verdict);
    if (evidence.record.verdict == Verdict::inconclusive)
      is_skippable &= may_skip(evidence, registration.on_inconclusive);
    on_record(evidence);
  });
  if (!tally.refusals.empty()) throw tally.refusal();
  const bool was_measured = tally.skipped.empty() && tally.unmeasured.empty();
  const bool is_tolerated = verdict == Verdict::inconclusive && is_skippable;
  if (is_tolerated) write_file_atomically(fs::path(note).replace_extension(kToleratedNote), name);
  if (interrupt_signal() == 0) fs::remove(note);
  return {was_measured ? std::optional(verdict) : std::nullopt, is_tolerated};
}

std::optional<ClosedRun> close_ctest_run(const std::vector<Registration>& registrations,
                                         const std::string& run_id, const RecordListener& on_record) {
  const fs::path state = state_folder(registrations.at(0), run_id);
  if (!is_present(state / kOpenRunFile)) return std::nullopt;
  CtestRun run = read_open_run(state, registrations[0].suite.out);
  RunTally tally = tally_of_tests(run, state, on_record);
  const CtestPolicy policy = policy_of_run(registrations, run.listing, state);
  if (run.listing.sharding) run.listing.sharding->ctest = policy;
  Suite suite = close_run(std::move(run), std::move(tally), EmptySuite::dropped);
  remove_tree(state);
  return ClosedRun{std::move(suite), policy};
}

}  // namespace assay
