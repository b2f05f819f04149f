#include "harness/workflow/suite/suite_loop.hpp"

#include <algorithm>

#include "evidence/archive/collection.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/acceptances.hpp"

namespace assay {
namespace {

template <class T>
void append_all(std::vector<T> more, std::vector<T>& list) {
  std::move(more.begin(), more.end(), std::back_inserter(list));
}

fs::path folder_of_run(const OpenRun& run) { return run.out / safe_folder_name(run.listing.run_id); }

}  // namespace

void OwedCases::add_program(const ProgramRequest& program, const ProgramCases& listed) {
  suite_size += listed.suite_size;
  append_all(record_names(program, listed.in_any_shard), names);
  append_all(record_names(program, listed.added), added);
  append_all(record_names(program, listed.removed), removed);
  append_all(record_names(program, listed.unselected), unselected);
}

bool OpenRun::is_in_share(const std::string& name) const {
  const auto& sharding = listing.sharding;
  return !sharding || Shard{sharding->shards.at(0).index, sharding->count}.takes(name);
}

void RunTally::add(const Evidence& evidence) {
  rows.push_back(suite_case_of(evidence.record, evidence.folder.filename().string()));
}

void RunTally::add(RunTally more) {
  append_all(std::move(more.rows), rows);
  append_all(std::move(more.skipped), skipped);
  append_all(std::move(more.added), added);
  append_all(std::move(more.removed), removed);
  append_all(std::move(more.unmeasured), unmeasured);
  append_all(std::move(more.refusals), refusals);
}

Error RunTally::refusal() const {
  const auto others = std::ssize(refusals) - 1;
  return Error("{}{}", refusals.at(0), others > 0 ? "\nAlso refused: " + counted(others, "other case") : "");
}

OpenRun open_run(fs::path out, std::string run_id, OwedCases owed, std::optional<Sharding> sharding,
                 std::optional<Review> review) {
  if (sharding) add_suite_cases(owed.names, *sharding);
  if (review) {
    for (const auto* names : {&owed.names, &owed.removed, &owed.unselected})
      prefer_exact_names(*names, review->acceptances);
  }
  OpenRun run{std::move(out),
              std::move(owed.names),
              owed.suite_size,
              {.run_id = std::move(run_id),
               .added = std::move(owed.added),
               .removed = std::move(owed.removed),
               .unmeasured = std::move(owed.unmeasurable),
               .sharding = std::move(sharding),
               .started_at = now_in_iso_8601(),
               .review = std::move(review)}};
  for (auto& name : owed.unselected) {
    if (run.is_in_share(name)) run.listing.skipped.push_back(std::move(name));
  }
  return run;
}

void announce_run(const OpenRun& run) {
  if (is_present(folder_of_run(run) / kSuiteFile)) return;
  SuiteListing listing = run.listing;
  listing.open = true;
  listing.unmeasured.clear();
  std::copy_if(run.cases.begin(), run.cases.end(), std::back_inserter(listing.unmeasured),
               [&](const std::string& name) { return run.is_in_share(name); });
  store_suite(suite_of_run(std::move(listing), {}, std::nullopt), run.out);
}

void withdraw_run(const OpenRun& run) {
  std::error_code ignored;
  fs::remove(folder_of_run(run) / kSuiteFile, ignored);
  fs::remove(folder_of_run(run), ignored);
}

RunTally tally_of_stored(const OpenRun& run, const RecordListener& on_record) {
  RunTally tally;
  for (const auto& folder : entries_of(folder_of_run(run))) {
    const auto text = try_read_file(folder / kRecordFile);
    if (!text) continue;
    const Evidence evidence{folder, record_from_json(json::parse(*text))};
    tally.add(evidence);
    on_record(evidence);
  }
  return tally;
}

Suite close_run(const OpenRun& run, RunTally tally, EmptySuite empty) {
  SuiteListing listing = run.listing;
  append_all(std::move(tally.added), listing.added);
  append_all(std::move(tally.removed), listing.removed);
  append_all(std::move(tally.skipped), listing.skipped);
  append_all(std::move(tally.unmeasured), listing.unmeasured);
  if (run.reach) listing.unaffected = conclude_reach(*run.reach).unaffected;
  const auto accounted = accounted_cases(listing, tally.rows);
  std::vector<std::string> unaccounted;
  for (const auto& name : run.cases) {
    if (run.is_in_share(name) && !accounted.contains(name)) unaccounted.push_back(name);
  }
  append_all(std::move(unaccounted), listing.skipped);
  Suite suite = suite_of_run(std::move(listing), std::move(tally.rows), run.reach);
  const bool has_news = !suite.cases.empty() || suite.sharding || !suite.unaffected_rows().empty() ||
                        !suite.removed.empty() || !suite.unmeasured.empty();
  if (has_news || empty == EmptySuite::stored) {
    store_suite(suite, run.out, run.reach);
  } else {
    withdraw_run(run);
  }
  return suite;
}

Suite suite_of_run(SuiteListing listing, std::vector<SuiteCase> rows, const std::optional<ReachLog>& reach) {
  if (reach) {
    const std::string text = reach_file_of(*reach);
    if (std::ssize(text) > kMaxDocumentBytes)
      throw Error("{} would be too large to verify; gate this change without --only-affected", kReachFile);
    add_reach(parse_reach_log(text), sha256(text), rows, listing);
  }
  settle_review(rows, listing);
  return make_suite(std::move(listing), std::move(rows));
}

void store_suite(const Suite& suite, const fs::path& out, const std::optional<ReachLog>& reach) {
  const fs::path folder = out / safe_folder_name(suite.run_id);
  fs::create_directories(folder);
  if (reach) write_file_atomically(folder / kReachFile, reach_file_of(*reach));
  write_file_atomically(folder / kSuiteFile, json::write(to_json(suite)));
}

}  // namespace assay
