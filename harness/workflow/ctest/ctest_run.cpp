#include "harness/workflow/ctest/ctest_run.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/gate/undecided.hpp"
#include "evidence/record/acceptances.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/workflow/against.hpp"
#include "harness/workflow/ctest/ctest_coverage.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"
#include "harness/workflow/ctest/ctest_policy.hpp"
#include "harness/workflow/ctest/ctest_retries.hpp"
#include "harness/workflow/ctest/ctest_review.hpp"
#include "harness/workflow/ctest/ctest_unaffected.hpp"

namespace assay {
namespace {

bool is_as_built(const Registration& registration) {
  return registration.suite.program.shared.plan.layouts == LayoutMode::as_built;
}

// What assay:open leaves for the other tests.
struct CtestRun : OpenRun {
  std::optional<Baseline> baseline;
  std::optional<Baseline> as_built;
  std::vector<std::string> undiscovered;
  bool owes_every_test = false;

  const std::optional<Baseline>& baseline_for(const Registration& registration) const {
    return as_built && is_as_built(registration) ? as_built : baseline;
  }

  void describe(auto& field) {
    OpenRun::describe(field);
    field("baseline", baseline, "The two builds, in a gate.");
    field("as_built", as_built, "The two for the registrations that are gated as built, if others are not.");
    field("undiscovered", undiscovered, "The cases that have no test.");
    field("owes_every_test", owes_every_test, "Whether it retries a run that left tests out.");
  }
};

// A case's test leaves a file that holds the case's name, with one of these extensions.
constexpr std::string_view kUnfinishedNote = ".unfinished";
constexpr std::string_view kToleratedNote = ".tolerated";
constexpr std::string_view kAddedNote = ".added";
constexpr std::string_view kRemovedNote = ".removed";
constexpr std::string_view kSkippedNote = ".skipped";
constexpr std::string_view kOpenRunFile = "run.json";
constexpr std::string_view kBegunFile = "begun";

fs::path state_folder_in(const fs::path& ctest_folder, const std::string& run_id) {
  return ctest_folder / (safe_folder_name(run_id) + ".run");
}

fs::path state_folder(const Registration& registration, const std::string& run_id) {
  return state_folder_in(ctest_folder_of(*registration.suite.program.shared.build_folder), run_id);
}

fs::path state_folder(const fs::path& manifest, const std::string& run_id) {
  return state_folder_in(manifest.parent_path().parent_path(), run_id);
}

void note_begun(const OpenRun& run, const Registration& registration) {
  const fs::path begun = state_folder(registration, run.listing.run_id) / kBegunFile;
  announce_run(run);
  note_untested_cases(*registration.suite.program.shared.build_folder, true);
  if (!is_present(begun)) write_file_atomically(begun, "");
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
  std::vector<TestSelection> tests;
  for (const auto& registration : registrations) {
    if (const auto& selection = registration.suite.program.tests) tests.push_back(*selection);
    targets.insert(registration.targets.begin(), registration.targets.end());
    const auto& files = registration.suite.program.shared.harness;
    harness.insert(files.begin(), files.end());
  }
  const bool all_as_built = std::ranges::all_of(registrations, is_as_built);
  const bool any_matched = std::ranges::any_of(registrations, [](const Registration& each) {
    return each.suite.program.shared.plan.layouts == LayoutMode::matched;
  });
  return {.against = against,
          .build_folder = *any.build_folder,
          .configuration = any.configuration,
          .targets = {targets.begin(), targets.end()},
          .harness = {harness.begin(), harness.end()},
          .layouts = all_as_built  ? std::optional(LayoutMode::as_built)
                     : any_matched ? std::optional(LayoutMode::matched)
                                   : std::nullopt,
          .seed = any.plan.seed,
          .needs_own_targets = true,  // CTest finds its tests in them
          .tests = std::move(tests)};
}

// CTest learns of its tests before assay:open brings the programs up to date.
void add_undiscovered(const std::set<std::string>& discovered, CtestRun& run) {
  std::vector<std::string>& unmeasured = run.listing.unmeasured;
  for (const auto& name : run.cases) {
    if (discovered.contains(name) || !run.is_in_share(name) || std::ranges::count(unmeasured, name) > 0)
      continue;
    run.undiscovered.push_back(name);
    unmeasured.push_back(name);
  }
}

bool may_skip(const Evidence& evidence, OnInconclusive policy) {
  if (forbids_pass(evidence.record.limitations) || evidence.observations.plan.min_speedup) return false;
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
  if (listed) {
    const auto added = is_added ? std::vector{listed->name} : std::vector<std::string>{};
    return measure_cases(workspace, run, case_requests(program, {*listed}, added), {}, on_record);
  }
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
  RunTally tally = tally_of_stored(run, on_record);
  tally.unmeasured = noted_cases(state, kUnfinishedNote);
  tally.added = noted_cases(state, kAddedNote);
  tally.removed = noted_cases(state, kRemovedNote);
  return tally;
}

// Those of this shard that needed their test, and whose test did not run.
std::vector<std::string> cases_left_out(const OpenRun& run, const RunTally& tally, const fs::path& state) {
  std::set<std::string> settled;
  for (const SuiteCase& row : tally.rows) settled.insert(row.name);
  for (const auto& names : {tally.unmeasured, tally.removed, run.listing.unmeasured, run.listing.removed,
                            noted_cases(state, kSkippedNote)})
    settled.insert(names.begin(), names.end());
  if (run.reach) {
    const auto unaffected = conclude_reach(*run.reach).unaffected;
    for (const UnaffectedRow& row : unaffected) settled.insert(row.name);
  }
  std::vector<std::string> left_out;
  for (const auto& name : run.cases) {
    if (run.is_in_share(name) && !settled.contains(name)) left_out.push_back(name);
  }
  return left_out;
}

bool are_removed_cases_allowed() { return environment_variable("ASSAY_ALLOW_REMOVED").has_value(); }

// What concerns the whole change is left for the run's summary to say.
Suite suite_of_one_case(const OpenRun& run, std::vector<SuiteCase> rows, std::vector<std::string> removed) {
  SuiteListing listing{.removed = std::move(removed)};
  if (const auto& review = run.listing.review) listing.review = {review->trailers, review->acceptances};
  Suite suite = suite_of_run(std::move(listing), std::move(rows), std::nullopt);
  if (suite.review) suite.review->unused.clear();
  return suite;
}

CaseOutcome outcome_of_removal(const OpenRun& run, const std::string& name) {
  Suite alone = suite_of_one_case(run, {}, {name});
  const bool is_tolerated = are_removed_cases_allowed() || unaccepted_removals(alone).empty();
  return {.is_tolerated = is_tolerated, .is_removed = true, .alone = std::move(alone)};
}

CtestPolicy policy_of_run(const std::vector<Registration>& registrations, const SuiteListing& listing,
                          const fs::path& state) {
  CtestPolicy policy{noted_cases(state, kToleratedNote)};
  if (are_removed_cases_allowed()) {
    for (const auto& names : {listing.removed, noted_cases(state, kRemovedNote)})
      policy.tolerated.insert(policy.tolerated.end(), names.begin(), names.end());
  }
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
  CtestRun run;
  std::set<std::string> discovered;
  if (against) {
    BaselineRequest request = baseline_request(registrations.usable, *against);
    check_acceptances(any.accept, request);
    const MachineLock lock;
    discovered = discoverable_cases(registrations);
    run.baseline = prepare_baseline(request);
    request.layouts = LayoutMode::as_built;
    if (run.baseline->layouts && std::ranges::any_of(registrations.usable, is_as_built))
      run.as_built = prepare_baseline(request);
  }
  for (auto& registration : registrations.usable) {
    registration.suite.program.shared.run_id = run_id;
    if (against) compare_with(*run.baseline_for(registration), registration.suite.program);
  }
  CoveredCases covered = covered_cases(registrations, run.baseline);
  std::optional<Sharding> sharding;
  if (const auto& shard = any.suite.program.shard) sharding = begin_shard(*shard, any.suite.program.shared);

  static_cast<OpenRun&>(run) =
      open_run(any.suite.out, run_id, std::move(covered.owed), std::move(sharding),
               against ? review_registrations(registrations, *run.baseline) : std::nullopt);
  if (against) add_undiscovered(discovered, run);
  run.owes_every_test = is_rerun_after_untested_cases(*any.suite.program.shared.build_folder);
  const fs::path state = state_folder(any, run_id);
  fs::create_directories(state);
  select_ctest_cases(registrations, std::move(covered.programs), run, state);
  write_file_atomically(state / kOpenRunFile, json::write(json::encode(run)));
}

std::optional<std::string> grounds_to_pass(const fs::path& manifest, const std::string& run_id,
                                           const std::string& listed_name) {
  const fs::path state = state_folder(manifest, run_id);
  if (!is_present(state / kOpenRunFile)) return std::nullopt;
  return noted_grounds(state, registered_name(manifest), listed_name);
}

bool have_cases_begun(const fs::path& manifest, const std::string& run_id) {
  return is_present(state_folder(manifest, run_id) / kBegunFile);
}

void begin_cases(const Registration& registration, const std::string& run_id) {
  note_begun(read_open_run(state_folder(registration, run_id), registration.suite.out), registration);
}

CaseOutcome run_ctest_case(Registration registration, const std::string& run_id,
                           const std::optional<ListedCase>& listed, const RecordListener& on_record) {
  const fs::path state = state_folder(registration, run_id);
  const CtestRun run = read_open_run(state, registration.suite.out);
  ProgramRequest& program = registration.suite.program;
  program.shared.notes = RunNotes(state);
  if (run.baseline) compare_with(*run.baseline_for(registration), program);
  // A run without a baseline is no gate. It measures the case, and shows the test as skipped.
  const bool has_unchecked_claim = !run.baseline && program.shared.plan.min_speedup;
  if (has_unchecked_claim) program.shared.plan.min_speedup.reset();

  note_begun(run, registration);

  const std::string name = listed ? record_names(program, {listed->name})[0] : record_name(program.shared);
  const auto note = [&](std::string_view kind) { return state / (sha256(name) + std::string(kind)); };
  const auto earlier = standing_failure(registration, run_id, name);
  // If this test ends without its records, or is killed, the note stays, and keeps the suite from passing.
  if (!earlier || !earlier->is_of_this_run) write_file_atomically(note(kUnfinishedNote), name);
  if (earlier) return {.verdict = earlier->verdict, .earlier = earlier};
  if (is_present(note(kRemovedNote))) {
    fs::remove(note(kUnfinishedNote));
    return outcome_of_removal(run, name);
  }

  Verdict verdict = Verdict::measured;
  bool is_skippable = true;
  const bool is_added = std::count(run.listing.added.begin(), run.listing.added.end(), name) > 0;
  const RunTally tally = measure_listed(run, program, listed, is_added, [&](const Evidence& evidence) {
    const Verdict own = evidence.record.verdict;
    if (own == Verdict::inconclusive) is_skippable &= may_skip(evidence, registration.on_inconclusive);
    if (own >= verdict && (own > Verdict::inconclusive || !is_skippable))
      note_failed_case(registration, name, evidence);
    verdict = std::max(verdict, own);
    on_record(evidence);
  });
  if (!tally.refusals.empty()) throw tally.refusal();
  if (tally.rows.empty() && !tally.unmeasured.empty()) throw Interrupted{};
  const bool is_tolerated = verdict == Verdict::inconclusive && is_skippable;
  if (is_tolerated) write_file_atomically(note(kToleratedNote), name);
  if (!tally.added.empty()) write_file_atomically(note(kAddedNote), name);
  if (!tally.removed.empty()) write_file_atomically(note(kRemovedNote), name);
  if (tally.rows.empty()) write_file_atomically(note(kSkippedNote), name);
  if (interrupt_signal() == 0) fs::remove(note(kUnfinishedNote));
  if (!tally.removed.empty()) return outcome_of_removal(run, name);
  if (tally.rows.empty()) return {.is_tolerated = true};
  return {.verdict = verdict,
          .is_tolerated = is_tolerated || (has_unchecked_claim && verdict <= Verdict::pass),
          .has_unchecked_claim = has_unchecked_claim,
          .alone = suite_of_one_case(run, tally.rows, {})};
}

std::optional<ClosedRun> close_ctest_run(const std::vector<Registration>& registrations,
                                         const std::string& run_id, const RecordListener& on_record) {
  const fs::path state = state_folder(registrations.at(0), run_id);
  if (!is_present(state / kOpenRunFile)) return std::nullopt;
  CtestRun run = read_open_run(state, registrations[0].suite.out);
  if (is_present(state / kBegunFile)) run.reach = noted_reach(state);  // the fixtures alone pass no case
  RunTally tally = tally_of_tests(run, state, on_record);
  // `assay ci` asks ctest for every test, so one that did not run is nobody's selection.
  const auto left_out = environment_variable("ASSAY_CTEST_UNFILTERED") ? cases_left_out(run, tally, state)
                                                                       : std::vector<std::string>{};
  tally.unmeasured.insert(tally.unmeasured.end(), left_out.begin(), left_out.end());
  const CtestPolicy policy = policy_of_run(registrations, run.listing, state);
  if (run.listing.sharding) run.listing.sharding->ctest = policy;
  Suite suite = close_run(run, std::move(tally), EmptySuite::dropped);
  std::string objection = objection_to_undiscovered(run.undiscovered) + objection_to_left_out(left_out) +
                          objection_to_run(suite, policy);
  const bool is_short = run.owes_every_test && suite.skipped.size() > run.listing.skipped.size();
  if (is_short) objection += "The run before was incomplete, and --rerun-failed does not make up for it.\n";
  const fs::path& build_folder = *registrations[0].suite.program.shared.build_folder;
  note_untested_cases(build_folder, is_short || !run.undiscovered.empty());
  note_objection(build_folder, objection);
  discard_layouts_of(run.baseline);
  remove_tree(state);
  return ClosedRun{std::move(suite), std::move(objection)};
}

}  // namespace assay
