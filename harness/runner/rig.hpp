#pragma once

#include "evidence/observation/failure.hpp"
#include "harness/runner/stage.hpp"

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
  fs::path directory;
  Environment environment;
};

// Throws WorkloadFailure if the program or its directory does not exist.
ArmProgram resolve_arm(const WorkloadFacts& workload, Arm arm);

// Runs one workload's processes on a stage, each between its set-up and clean-up commands.
class Rig {
 public:
  Rig(Stage& stage, const WorkloadFacts& workload, Seconds timeout);

  Stage& stage() const { return stage_; }

  // The arm's command with its scratch folder filled in, for the caller to adjust.
  Launch launch_for(Arm arm);

  void set_up(Arm arm);
  // A process that shares its core with a partner gets twice the timeout.
  void start(Arm arm, const Launch& launch, bool shares_core = false);
  // Waits for the process to end. Throws WorkloadFailure unless it exited with 0.
  Process await_exit(Arm arm);
  void clean_up(Arm arm);

  // Ends whatever runs, and cleans up after it as far as possible.
  void abandon();

  [[noreturn]] void fail(Arm arm, FailureKind kind, std::string message,
                         std::optional<Process> process = {}) const;

  // The CPU time of every process that has ended here.
  std::int64_t used_cpu_ns() const { return used_cpu_ns_; }

 private:
  void run_helper(Arm arm, const Command& command, std::string_view role, Seconds timeout,
                  bool interruptible);
  Launch launch_of(const ArmProgram& program, Arm arm) const;
  void require_success(Arm arm, const Slot& slot, std::string_view what, const fs::path& program);

  Stage& stage_;
  const WorkloadFacts& workload_;
  Seconds timeout_;
  std::map<Arm, ArmProgram> programs_;
  std::map<Arm, bool> needs_clean_up_;
  std::int64_t used_cpu_ns_ = 0;
};

}  // namespace assay
