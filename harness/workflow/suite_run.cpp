#include "harness/workflow/suite_run.hpp"

#include <algorithm>
#include <list>

#include "evidence/base/text.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"

namespace assay {
namespace {

// The cases that got no record, by name.
struct LeftOut {
  std::vector<std::string> skipped;     // by themselves
  std::vector<std::string> unmeasured;  // interrupted or refused
  std::vector<std::string> refusals;    // why the plan does not suit a case

  Error refusal() const {
    const auto others = std::ssize(refusals) - 1;
    return Error("{}{}", refusals.at(0),
                 others > 0 ? "\nAlso refused: " + counted(others, "other case") : "");
  }
};

class CaseQueue {
 public:
  CaseQueue(Stage& stage, const fs::path& out, const RecordListener& on_record)
      : stage_(stage), out_(out), on_record_(on_record) {}

  // With `may_resume`, a case that runs out of time waits for more.
  void begin(CaseRequest request, std::optional<Seconds> time, bool may_resume) {
    const std::string name = request.workload.name;
    if (interrupt_signal() != 0) return left_out_.unmeasured.push_back(name);
    undecided_.emplace_back(stage_, std::move(request));
    try {
      undecided_.back().measure(time);
    } catch (const CaseSkipped&) {
      undecided_.pop_back();
      return left_out_.skipped.push_back(name);
    } catch (const Error& error) {
      for (const Arm arm : kArms) stage_.slot(arm).stop();
      undecided_.pop_back();
      left_out_.refusals.emplace_back(error.what());
      return left_out_.unmeasured.push_back(name);
    }
    if (!may_resume || !undecided_.back().is_out_of_time()) store(std::prev(undecided_.end()));
  }

  // Shares what is left among the undecided cases, again and again, since each one that decides frees time.
  void resume_until(Clock::time_point deadline) {
    constexpr Seconds kLeastWorthwhile{0.02};
    for (bool made_progress = true; made_progress && !undecided_.empty();) {
      made_progress = false;
      const Seconds share = Seconds(deadline - Clock::now()) / undecided_.size();
      for (auto run = undecided_.begin();
           run != undecided_.end() && Clock::now() < deadline && interrupt_signal() == 0;) {
        const Seconds before = run->time_spent();
        run->measure(before + std::max(share, kLeastWorthwhile));
        made_progress |= run->time_spent() - before >= kLeastWorthwhile;
        run = run->is_out_of_time() ? std::next(run) : store(run);
      }
    }
  }

  LeftOut finish() {
    while (!undecided_.empty()) store(undecided_.begin());
    return std::move(left_out_);
  }

 private:
  std::list<CaseRun>::iterator store(std::list<CaseRun>::iterator run) {
    const Evidence evidence = store_evidence(run->finish(), out_);
    on_record_(evidence);
    return undecided_.erase(run);
  }

  Stage& stage_;
  const fs::path& out_;
  const RecordListener& on_record_;
  std::list<CaseRun> undecided_;
  LeftOut left_out_;
};

std::vector<CaseRequest> requests_for(const ProgramRequest& program, const ProgramCases& listed) {
  std::vector<CaseRequest> requests;
  for (const ListedCase& each : listed.cases) {
    const bool is_added =
        std::find(listed.added.begin(), listed.added.end(), each.name) != listed.added.end();
    for (auto& request : case_requests(program, each, is_added)) requests.push_back(std::move(request));
  }
  for (auto& request : requests) request.suite_size = std::max(request.suite_size, listed.suite_size);
  return requests;
}

LeftOut measure_all(Stage& stage, std::vector<CaseRequest> requests, const fs::path& out,
                    std::optional<Seconds> total_time, const RecordListener& on_record) {
  const auto began_at = Clock::now();
  CaseQueue queue(stage, out, on_record);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    std::optional<Seconds> time;
    if (const auto own_s = requests[i].plan.time_s) time = Seconds(*own_s);
    // At first each case gets half of an equal share, which decides the clear ones.
    if (total_time) time = (*total_time - (Clock::now() - began_at)) / (2.0 * (requests.size() - i));
    queue.begin(std::move(requests[i]), time, total_time.has_value());
  }
  if (total_time) queue.resume_until(began_at + std::chrono::duration_cast<Clock::duration>(*total_time));
  return queue.finish();
}

// The names are those that records would have, each once however many profiles were asked for.
SuiteListing listing_of(const ProgramRequest& program, const ProgramCases& listed, const LeftOut& left_out) {
  SuiteListing listing{program.shared.run_id, record_names(program, listed.added),
                       record_names(program, listed.removed), left_out.skipped, left_out.unmeasured};
  for (auto* names : {&listing.skipped, &listing.unmeasured}) {
    if (names->empty()) continue;
    const Redaction redaction = redaction_of(program.shared);
    names->erase(std::unique(names->begin(), names->end()), names->end());
    for (auto& name : *names) name = record_name(name, redaction);
  }
  return listing;
}

}  // namespace

std::vector<std::string> measure_cases(Stage& stage, std::vector<CaseRequest> requests, const fs::path& out,
                                       std::optional<Seconds> total_time, const RecordListener& on_record) {
  LeftOut left_out = measure_all(stage, std::move(requests), out, total_time, on_record);
  if (!left_out.refusals.empty()) throw left_out.refusal();
  left_out.skipped.insert(left_out.skipped.end(), left_out.unmeasured.begin(), left_out.unmeasured.end());
  return std::move(left_out.skipped);
}

Evidence store_listing_failure(Stage& stage, const ProgramRequest& program, const WorkloadFailure& failure,
                               const fs::path& out) {
  CaseRun run(stage, program.shared);
  run.fail(failure);
  return store_evidence(run.finish(), out);
}

void store_suite(const Suite& suite, const fs::path& out) {
  const fs::path folder = out / safe_folder_name(suite.run_id);
  fs::create_directories(folder);
  write_file_atomically(folder / kSuiteFile, json::write(to_json(suite)));
}

Suite run_suite(SuiteRequest request, const RecordListener& on_record) {
  ProgramRequest& program = request.program;
  check_plan(program.shared.plan, program.shared.workload);
  prepare_output_folder(request.out);
  catch_interrupts();
  const MachineLock lock;
  Stage stage;
  program.shared.run_id = new_run_id();
  std::optional<Sharding> sharding;
  if (program.shard) sharding = begin_shard(*program.shard, program.shared);

  ProgramCases listed;
  LeftOut left_out;
  std::vector<SuiteCase> rows;
  const RecordListener keep_row = [&](const Evidence& evidence) {
    rows.push_back(suite_case_of(evidence.record, evidence.folder.filename().string()));
    on_record(evidence);
  };
  try {
    listed = list_program_cases(stage, program);
    auto requests = requests_for(program, listed);
    if (request.on_listed) request.on_listed(requests.size());
    left_out = measure_all(stage, std::move(requests), request.out, request.total_time, keep_row);
  } catch (const WorkloadFailure& failure) {
    keep_row(store_listing_failure(stage, program, failure, request.out));
  }
  if (rows.empty() && !left_out.refusals.empty()) throw left_out.refusal();
  if (rows.empty() && !left_out.unmeasured.empty()) throw Interrupted{};
  SuiteListing listing = listing_of(program, listed, left_out);
  if (sharding) add_suite_cases(record_names(program, listed.in_any_shard), *sharding);
  listing.sharding = std::move(sharding);
  Suite suite = make_suite(std::move(listing), std::move(rows));
  store_suite(suite, request.out);
  if (!left_out.refusals.empty()) throw PartlyRefused(left_out.refusal(), std::move(suite));
  return suite;
}

}  // namespace assay
