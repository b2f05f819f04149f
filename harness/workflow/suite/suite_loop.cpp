#include "harness/workflow/suite/suite_loop.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

template <class T>
void append_all(std::vector<T> more, std::vector<T>& list) {
  std::move(more.begin(), more.end(), std::back_inserter(list));
}

}  // namespace

void OwedCases::add_program(const ProgramRequest& program, const ProgramCases& listed) {
  suite_size += listed.suite_size;
  append_all(record_names(program, listed.in_any_shard), names);
  append_all(record_names(program, listed.added), added);
  append_all(record_names(program, listed.removed), removed);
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
  append_all(std::move(more.unmeasured), unmeasured);
  append_all(std::move(more.refusals), refusals);
}

Error RunTally::refusal() const {
  const auto others = std::ssize(refusals) - 1;
  return Error("{}{}", refusals.at(0), others > 0 ? "\nAlso refused: " + counted(others, "other case") : "");
}

OpenRun open_run(fs::path out, std::string run_id, OwedCases owed, std::optional<Sharding> sharding) {
  if (sharding) add_suite_cases(owed.names, *sharding);
  return {std::move(out),
          std::move(owed.names),
          owed.suite_size,
          {.run_id = std::move(run_id),
           .added = std::move(owed.added),
           .removed = std::move(owed.removed),
           .unmeasured = std::move(owed.unmeasurable),
           .sharding = std::move(sharding)}};
}

Suite close_run(OpenRun run, RunTally tally, EmptySuite empty) {
  SuiteListing& listing = run.listing;
  append_all(std::move(tally.skipped), listing.skipped);
  append_all(std::move(tally.unmeasured), listing.unmeasured);
  std::set<std::string> accounted(listing.unmeasured.begin(), listing.unmeasured.end());
  accounted.insert(listing.skipped.begin(), listing.skipped.end());
  for (const SuiteCase& row : tally.rows) accounted.insert(row.name);
  for (const auto& name : run.cases) {
    if (run.is_in_share(name) && !accounted.contains(name)) listing.skipped.push_back(name);
  }
  Suite suite = make_suite(std::move(listing), std::move(tally.rows));
  if (!suite.cases.empty() || suite.sharding || empty == EmptySuite::stored) store_suite(suite, run.out);
  return suite;
}

void store_suite(const Suite& suite, const fs::path& out) {
  const fs::path folder = out / safe_folder_name(suite.run_id);
  fs::create_directories(folder);
  write_file_atomically(folder / kSuiteFile, json::write(to_json(suite)));
}

}  // namespace assay
