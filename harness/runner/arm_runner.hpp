#pragma once

#include <memory>

#include "evidence/observation/failure.hpp"
#include "harness/guest/wire/protocol.hpp"
#include "harness/os/workspace.hpp"
#include "harness/runner/output_files.hpp"

namespace assay {

// The workload did not do its job. `process` is the one that failed, if one ran.
struct WorkloadFailure {
  Failure failure;
  Arm arm = Arm::subject;
  std::optional<Process> process;
};

// What one arm runs, resolved once.
struct ArmProgram {
  fs::path program;
  Command command;
  fs::path directory;  // if a fixture has yet to make it, the nearest that exists
  Environment environment;
};

// Throws WorkloadFailure if the program or its directory does not exist.
ArmProgram resolve_arm(const WorkloadFacts& workload, Arm arm);

// Runs one arm's processes, one at a time, each between the set-up and clean-up commands and tests. Methods
// throw WorkloadFailure, and those that wait also Interrupted.
class ArmRunner {
 public:
  // `workspace` and `workload` must outlive this.
  ArmRunner(Workspace& workspace, const WorkloadFacts& workload, Arm arm, Seconds timeout);

  Arm arm() const { return arm_; }
  const fs::path& scratch() const { return place_.scratch; }
  const fs::path& results() const { return place_.results; }
  // Knows how the current or last process started and ended.
  Launcher& launcher() const { return place_.launcher; }

  // The arm's command with its scratch folder filled in, for the caller to adjust.
  Launch launch();
  // From now on, that has these files in place of the programs that it names.
  void use_programs(std::vector<FolderRename> programs) { programs_ = std::move(programs); }
  // From now on `wrap` has the last word on each launch, those of set-ups and clean-ups included.
  void wrap_launches(std::function<void(Launch&)> wrap) { wrap_ = std::move(wrap); }

  void set_up();
  // A process that shares the machine with a partner gets twice the timeout.
  void start(const Launch& launch, bool has_partner = false);
  void send(const protocol::Order& order);
  // Absent if the process ended first. Its batches are appended to `batches_ns`. Throws Error if the process
  // speaks a newer protocol.
  std::optional<protocol::Report> await_report(std::vector<std::int64_t>& batches_ns);
  // Fails unless the process succeeded, as the workload defines that, and wrote its outputs.
  Process await_exit();
  // Whether the last process failed only because its test skipped itself.
  bool has_skipped() const { return has_skipped_; }
  void clean_up();

  // Ends whatever runs in the workspace, and cleans up after this arm as far as possible.
  void abandon();

  [[noreturn]] void fail(FailureKind kind, std::string message, std::optional<Process> process = {}) const;

  // The CPU time of every process that has ended here.
  std::int64_t used_cpu_ns() const { return used_cpu_ns_; }

 private:
  // A set-up or clean-up: the user's command, or a fixture's test.
  struct Helper {
    const Command& command;
    const FixtureTest* test = nullptr;
  };

  std::vector<Helper> set_ups() const;
  std::vector<Helper> clean_ups() const;
  Launch wrapped(Launch launch) const;
  void run_helper(const Helper& helper, std::string_view role, Seconds timeout, bool interruptible);
  Launch launch_of(const ArmProgram& program, const TestProperties* test) const;
  Seconds timeout_of(const TestProperties* test) const;
  const TestProperties* own_test() const;  // null unless the workload is one
  void require_exit(const Launcher& launcher, std::string_view what, const fs::path& program);
  void require_success(std::string_view what, Process& process);

  Workspace& workspace_;
  ArmPlace& place_;
  const WorkloadFacts& workload_;
  Arm arm_;
  Seconds timeout_;
  std::optional<ArmProgram> program_;
  std::vector<FolderRename> programs_;
  std::function<void(Launch&)> wrap_;
  std::unique_ptr<OutputFiles> outputs_;  // from a set-up to its clean-up
  std::size_t clean_ups_due_ = 0;
  bool has_skipped_ = false;
  std::int64_t used_cpu_ns_ = 0;
};

using ArmRunners = PerArm<ArmRunner>;

ArmRunners make_arm_runners(Workspace& workspace, const WorkloadFacts& workload, Seconds timeout);

}  // namespace assay
