#include "harness/workflow/suite/case_jobs.hpp"

#include <algorithm>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/host.hpp"
#include "harness/os/job.hpp"
#include "harness/os/workers.hpp"

namespace assay {
namespace {

// While one worker waits for the machine, another has use for its core.
constexpr int kWorkersPerJob = 2;

void pass_on(const OpenRun& run, const CaseEnd& end, const CaseEndListener& on_end) {
  if (!end.folder) return on_end(end, nullptr);
  const fs::path folder = run.out / safe_folder_name(run.listing.run_id) / *end.folder;
  const Evidence evidence{folder, record_from_json(json::parse(read_file(folder / kRecordFile)))};
  on_end(end, &evidence);
}

}  // namespace

int usable_jobs(int asked) {
  if (asked <= 1) return 1;
  const int jobs = std::min({asked, most_jobs(), kMostJobs / kWorkersPerJob});
  if (jobs < asked)
    announce(fmt::format("{} jobs are reduced to {}, since each needs a whole physical core", asked, jobs));
  return jobs;
}

void measure_in_jobs(CaseQueue queue, int jobs, const CaseEndListener& on_end) {
  const std::size_t count = queue.requests.size();
  queue.processes = static_cast<int>(std::min(count, static_cast<std::size_t>(jobs) * kWorkersPerJob));
  const TemporaryFolder folder;
  const auto work = [&](const WorkerLink& link) {
    const Job job(folder.path() / "jobs", jobs);
    Workspace workspace;
    measure_queued(workspace, queue, link.take_item, [&](const CaseEnd& end, const Evidence*) {
      link.send(std::string(trim(json::write(json::encode(end), json::Layout::compact))));
    });
  };

  std::vector<std::optional<CaseEnd>> ends(count);
  std::size_t first_open = 0;
  const auto troubles = run_workers(queue.processes, count, work, [&](std::string_view line) {
    const auto end = json::decode<CaseEnd>(json::parse(line));
    ends.at(end.index) = end;
    if (queue.deadline) return pass_on(queue.run, end, on_end);
    for (; first_open < count && ends[first_open]; ++first_open)
      pass_on(queue.run, *ends[first_open], on_end);
  });
  for (std::size_t index = first_open; index < count; ++index) {
    if (ends[index] && queue.deadline) continue;
    CaseEnd lost{static_cast<std::int64_t>(index)};
    if (!ends[index] && !troubles.empty())
      lost.refusal =
          fmt::format("{} was not measured: {}", printable(record_name(*queue.requests[index])), troubles[0]);
    pass_on(queue.run, ends[index].value_or(lost), on_end);
  }
}

}  // namespace assay
