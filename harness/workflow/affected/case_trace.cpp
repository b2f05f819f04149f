#include "harness/workflow/affected/case_trace.hpp"

#include <algorithm>

#include "harness/runner/adapters/adapter.hpp"
#include "harness/runner/pairings/pair_run.hpp"

namespace assay {
namespace {

struct SeenEnough {};

void run_candidate(ArmRunners& runners, const CaseRequest& request,
                   const std::function<void()>& begin_tracing) {
  const auto adapter = make_adapter(request.workload);
  const WorkloadKind kind = request.workload.kind;
  // Finding one of these libraries' benchmarks runs others, which its own processes leave out.
  if (kind != WorkloadKind::catch2 && kind != WorkloadKind::nanobench) begin_tracing();
  if (!request.plan.calls && adapter->run_uncalibrated(runners.subject)) return;
  CaseSetup setup{adapter.get(), adapter->calibrate(runners, std::array{Arm::subject}, false)};
  if (request.plan.calls) setup.calibration.fix_calls(*request.plan.calls);
  begin_tracing();
  Pair unused;
  run_pair(runners, setup, {.first = Arm::subject, .length = Length::unbroken, .arms = {Arm::subject}},
           unused);
}

bool is_kernels_or_ours(const std::string& path, const fs::path& own_folder) {
  return std::ranges::any_of(
      std::array<fs::path, 4>{"/proc", "/sys", "/dev", own_folder}, [&](const fs::path& folder) {
        return is_within(path, folder) && !(folder == "/dev" && is_within(path, "/dev/shm"));
      });
}

bool has_left_state(const TracedRun& run, const fs::path& own_folder) {
  const auto lasts = [&](const std::string& path) { return !is_kernels_or_ours(path, own_folder); };
  return std::ranges::any_of(run.written, lasts) || std::ranges::any_of(run.files, [&](const auto& file) {
           return file.second == FileUse::missing && lasts(file.first) && is_present(file.first);
         });
}

// A gate measures the runs after its warm-up, which may find a cache or an index that the first has left. So
// a case that writes files runs until it enters nothing new. Throws Error if it keeps doing so.
void run_until_settled(const std::function<void()>& run, const std::function<TracedRun()>& seen,
                       const fs::path& own_folder) {
  constexpr int kMostRuns = 4;
  run();
  TracedRun before = seen();
  if (!has_left_state(before, own_folder)) return;
  for (int runs = 1; runs < kMostRuns; ++runs) {
    run();
    TracedRun now = seen();
    if (now.reached == before.reached) return;
    before = std::move(now);
  }
  throw Error("each of its runs enters functions that the earlier ones did not");
}

}  // namespace

bool may_share_machine(const CaseRequest& request) {
  if (request.workload.kind != WorkloadKind::command) return !request.plan.exclusive;
  return request.plan.concurrent && !request.workload.outputs;
}

CaseTrace trace_case(Workspace& workspace, const CaseRequest& request, const TrapPlan& plan,
                     const std::function<bool(const TracedRun&)>& has_enough) {
  ArmRunners runners = make_arm_runners(workspace, request.workload, Seconds(request.plan.timeout_s));
  const fs::path own_folder = runners.subject.scratch().parent_path();
  const fs::path log = own_folder / "reach";
  fs::remove(log);
  const auto trace = [&](Launch& launch) {
    const bool is_helper = launch.keep_descendants;
    if (!is_helper && is_present(log) && has_enough(plan.read(log))) throw SeenEnough{};
    plan.trace(launch, log);
  };

  CaseTrace result;
  std::optional<std::string> failure;
  try {
    const auto run = [&] {
      runners.subject.wrap_launches({});
      run_candidate(runners, request, [&] {
        workspace.helper().stop();  // a server that a set-up has left running would go untraced
        runners.subject.wrap_launches(trace);
      });
    };
    run_until_settled(
        run, [&] { return plan.read(log); }, own_folder);
    result.is_whole = true;
  } catch (const SeenEnough&) {
  } catch (const WorkloadFailure& fault) {
    failure = fault.failure.message;
  } catch (const CaseSkipped&) {
    failure = "it skipped itself";
  } catch (const Error& error) {
    failure = error.what();
  } catch (...) {
    runners.subject.abandon();
    throw;
  }
  if (!result.is_whole) runners.subject.abandon();
  workspace.helper().stop();
  clear_folder(runners.subject.results());

  if (is_present(log) || !failure) result.run = plan.read(log);
  const bool goes_by_time = request.workload.kind != WorkloadKind::command;
  if (!failure && goes_by_time && result.run.has_many_file_calls)
    failure = "it makes so many calls on files that tracing them shortens its loop";
  if (!result.run.failure) result.run.failure = failure;
  result.is_whole &= !result.run.failure;
  std::erase_if(result.run.files,
                [&](const auto& file) { return is_kernels_or_ours(file.first, own_folder); });
  // The launcher opens it.
  if (const auto input = request.workload.standard_input_of(Arm::subject); input && input->starts_with('/'))
    result.run.files.emplace(*input, FileUse::read);
  return result;
}

}  // namespace assay
