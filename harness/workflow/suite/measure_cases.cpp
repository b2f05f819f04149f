#include <algorithm>
#include <list>

#include "harness/os/interrupt.hpp"
#include "harness/workflow/suite/suite_loop.hpp"

namespace assay {
namespace {

CaseRequest as_part_of(const OpenRun& run, CaseRequest request) {
  request.run_id = run.listing.run_id;
  request.suite_size = std::max(request.suite_size, run.suite_size);
  return request;
}

// Each name once, however many kinds of profile its case was to get.
void leave_out(const CaseRequest& request, std::vector<std::string>& names) {
  std::string name = record_name(request);
  if (names.empty() || names.back() != name) names.push_back(std::move(name));
}

class CaseQueue {
 public:
  CaseQueue(Workspace& workspace, const OpenRun& run, const RecordListener& on_record)
      : workspace_(workspace), run_(run), on_record_(on_record) {}

  // With `may_resume`, a case that runs out of time waits for more.
  void begin(const CaseRequest& request, std::optional<Seconds> time, bool may_resume) {
    if (interrupt_signal() != 0) return leave_out(request, tally_.unmeasured);
    undecided_.emplace_back(workspace_, as_part_of(run_, request));
    try {
      undecided_.back().measure(time);
    } catch (const CaseSkipped& skipped) {
      undecided_.pop_back();
      // A replay has only the original's comparison to repeat.
      if (!request.workload.is_comparison() || request.replay) return leave_out(request, tally_.skipped);
      if (skipped.arm == Arm::subject) return leave_out(request, tally_.removed);
      return begin_alone(request, time, may_resume);
    } catch (const Error& error) {
      workspace_.stop_arms();
      undecided_.pop_back();
      tally_.refusals.emplace_back(error.what());
      return leave_out(request, tally_.unmeasured);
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

  RunTally finish() {
    while (!undecided_.empty()) store(undecided_.begin());
    return std::move(tally_);
  }

 private:
  // The baseline skips the case. If the candidate does not, the case is new, and its budgets hold for it.
  void begin_alone(CaseRequest request, std::optional<Seconds> time, bool may_resume) {
    request.workload.baseline = {};
    request.plan.profile = request.plan.profile.value_or(ProfileKind::none);
    begin(request, time, may_resume);
    if (tally_.skipped.empty() || tally_.skipped.back() != record_name(request))
      leave_out(request, tally_.added);
  }

  std::list<CaseRun>::iterator store(std::list<CaseRun>::iterator run) {
    const Evidence evidence = store_evidence(run->finish(), run_.out);
    tally_.add(evidence);
    on_record_(evidence);
    return undecided_.erase(run);
  }

  Workspace& workspace_;
  const OpenRun& run_;
  const RecordListener& on_record_;
  std::list<CaseRun> undecided_;
  RunTally tally_;
};

}  // namespace

RunTally measure_cases(Workspace& workspace, const OpenRun& run, const std::vector<CaseRequest>& requests,
                       std::optional<Seconds> total_time, const RecordListener& on_record, int /*jobs*/) {
  const auto began_at = Clock::now();
  CaseQueue queue(workspace, run, on_record);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    std::optional<Seconds> time;
    if (const auto own_s = requests[i].plan.time_s) time = Seconds(*own_s);
    // At first each case gets half of an equal share, which decides the clear ones.
    if (total_time) time = (*total_time - (Clock::now() - began_at)) / (2.0 * (requests.size() - i));
    queue.begin(requests[i], time, total_time.has_value());
  }
  if (total_time) queue.resume_until(began_at + std::chrono::duration_cast<Clock::duration>(*total_time));
  return queue.finish();
}

RunTally store_listing_failure(Workspace& workspace, const OpenRun& run, const ProgramRequest& program,
                               const WorkloadFailure& failure, const RecordListener& on_record) {
  CaseRun unlisted(workspace, as_part_of(run, program.shared));
  unlisted.fail(failure);
  const Evidence evidence = store_evidence(unlisted.finish(), run.out);
  RunTally tally;
  tally.add(evidence);
  on_record(evidence);
  return tally;
}

}  // namespace assay
