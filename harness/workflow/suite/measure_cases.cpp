#include <algorithm>

#include "harness/runner/pairings/pair_need.hpp"
#include "harness/workflow/suite/case_jobs.hpp"

namespace assay {
namespace {

// Each name once, however many kinds of profile its case was to get.
void leave_out(const CaseRequest& request, std::vector<std::string>& names) {
  std::string name = record_name(request);
  if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
}

CaseEndListener tallying(const CaseQueue& queue, const RecordListener& on_record, RunTally& tally) {
  return [&](const CaseEnd& end, const Evidence* evidence) {
    const CaseRequest& request = *queue.requests.at(end.index);
    if (end.is_added) leave_out(request, tally.added);
    if (end.refusal) tally.refusals.push_back(*end.refusal);
    if (end.fate == CaseFate::skipped) leave_out(request, tally.skipped);
    if (end.fate == CaseFate::removed) leave_out(request, tally.removed);
    if (end.fate == CaseFate::unmeasured) leave_out(request, tally.unmeasured);
    if (evidence == nullptr) return;
    tally.add(*evidence);
    on_record(*evidence);
  };
}

void measure_one_by_one(Workspace& workspace, const CaseQueue& queue, const CaseEndListener& on_end) {
  std::size_t next = 0;
  const auto take_next = [&] { return next < queue.requests.size() ? std::optional(next++) : std::nullopt; };
  measure_queued(workspace, queue, take_next, on_end);
}

}  // namespace

RunTally measure_cases(Workspace& workspace, const OpenRun& run, const std::vector<CaseRequest>& requests,
                       std::optional<Seconds> total_time, const RecordListener& on_record, int jobs) {
  const auto began_at = Clock::now();
  const auto deadline_after = [&](std::size_t cases) -> std::optional<Clock::time_point> {
    if (!total_time) return std::nullopt;
    return began_at + std::chrono::duration_cast<Clock::duration>(*total_time * cases / requests.size());
  };
  if (requests.empty()) return {};
  jobs = requests.size() > 1 ? usable_jobs(jobs) : 1;
  std::optional<TemporaryFolder> notes_folder;
  const RunNotes notes = requests.size() > 1 ? RunNotes(notes_folder.emplace().path()) : RunNotes();
  CaseQueue together{run, notes};
  CaseQueue alone{run, notes, {}, deadline_after(requests.size())};
  for (const CaseRequest& request : requests) {
    const bool may_share =
        jobs > 1 && request.workload.is_comparison() && may_run_beside_others(request.workload, request.plan);
    (may_share ? together : alone).requests.push_back(&request);
  }
  together.deadline = deadline_after(together.requests.size());

  RunTally tally;
  if (!together.requests.empty()) {
    measure_in_jobs(together, jobs, tallying(together, on_record, tally));
  } else if (jobs > 1) {
    announce("each case needs the machine to itself, so they are measured one at a time");
  }
  measure_one_by_one(workspace, alone, tallying(alone, on_record, tally));
  return tally;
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
