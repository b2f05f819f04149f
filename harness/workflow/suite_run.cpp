#include "harness/workflow/suite_run.hpp"

#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/workflow/against.hpp"
#include "harness/workflow/suite/select_cases.hpp"

namespace assay {

Suite run_suite(const SuiteRequest& request, const RecordListener& on_record) {
  ProgramRequest program = request.program;
  check_plan(program.shared.plan, program.shared.workload);
  prepare_output_folder(request.out);
  catch_interrupts();
  const MachineLock lock;
  Workspace workspace;
  program.shared.run_id = new_run_id();
  std::optional<Sharding> sharding;
  if (program.shard) sharding = begin_shard(*program.shard, program.shared);

  ProgramCases listed;
  std::optional<WorkloadFailure> unlisted;
  try {
    listed = list_program_cases(workspace, program);
  } catch (const WorkloadFailure& failure) {
    unlisted = failure;
  }
  OwedCases owed;
  owed.add_program(program, listed);
  OpenRun run =
      open_run(request.out, program.shared.run_id, std::move(owed), std::move(sharding), request.review);
  announce_run(run);

  std::vector<ListedProgram> programs{{&program, listed}};
  select_affected_cases(workspace, programs, run);
  const auto requests = case_requests(program, programs[0].listed.cases, listed.added);
  if (!unlisted && request.on_listed) request.on_listed(requests.size());
  const RunTally tally =
      unlisted ? store_listing_failure(workspace, run, program, *unlisted, on_record)
               : measure_cases(workspace, run, requests, request.total_time, on_record, request.jobs);
  discard_layouts_of(program.shared.baseline);
  if (tally.rows.empty() && !tally.unmeasured.empty()) {
    withdraw_run(run);
    if (!tally.refusals.empty()) throw tally.refusal();
    throw Interrupted{};
  }

  Suite suite = close_run(run, tally);
  if (!tally.refusals.empty()) throw PartlyRefused(tally.refusal(), std::move(suite));
  return suite;
}

}  // namespace assay
