#pragma once

#include <memory>
#include <span>

#include "harness/runner/arm_runner.hpp"
#include "harness/runner/shape.hpp"

namespace assay {

struct ListedCase {
  std::string name;
  std::string description;
};

// Thrown by `calibrate` for a case that skips itself. The arms before `arm` ran it.
struct CaseSkipped {
  explicit CaseSkipped(Arm skipping) : arm(skipping) {}

  Arm arm;
};

// What differs between kinds of workload. One adapter serves one case; its methods throw WorkloadFailure.
class Adapter {
 public:
  virtual ~Adapter() = default;

  // The cases in an arm's program. `filter` is a POSIX extended regex, negated by a leading `-`.
  virtual std::vector<ListedCase> list_cases(ArmRunner& runner, const std::optional<std::string>& filter) = 0;

  // With `needs_fixed_counts`, every process is to make the same calls, so that what is counted in them can
  // agree. With two arms, the result has each one's own pace as well as the one that both could keep.
  virtual Calibration calibrate(ArmRunners& runners, std::span<const Arm> arms, bool needs_fixed_counts) = 0;

  // Runs the case untimed, in a loop of its library's own length, and needs no calibration for that. Returns
  // false, and runs nothing, if this kind of workload does.
  virtual bool run_uncalibrated(ArmRunner& /*runner*/) { return false; }

  // Makes the launch run the case in this shape, writing any file of its own to the runner's results.
  virtual void configure(Launch& launch, const Shape& shape, const ArmRunner& runner) const = 0;

  // Adds what the process wrote there, and drops the turns that are not the workload's timed part.
  virtual void collect(ArmRunner& runner, const Shape& shape, Process& process) const = 0;

  // Adds what a process that failed wrote there about the cause.
  virtual void explain(const ArmRunner& /*runner*/, Failure& /*failure*/) const {}
};

// `workload` must outlive the adapter.
std::unique_ptr<Adapter> make_adapter(const WorkloadFacts& workload);

// Each is defined in a file of its own.
std::unique_ptr<Adapter> make_command_adapter(const WorkloadFacts& workload);
std::unique_ptr<Adapter> make_gbench_adapter(const WorkloadFacts& workload);
std::unique_ptr<Adapter> make_callable_adapter(const WorkloadFacts& workload);
std::unique_ptr<Adapter> make_library_adapter(const WorkloadFacts& workload);  // Catch2 and nanobench

// Runs a process of the arm from set-up to clean-up. `meanwhile`, if any, gives it its orders.
Process run_trial(ArmRunner& runner, const Launch& launch, const std::function<void()>& meanwhile = {});

// The same for a process that only lists cases. Whatever is thrown, nothing is left running.
void run_listing(ArmRunner& runner, const Launch& launch);

Turn turn_of(const protocol::Report& report);

// Sets the pace's times per call from one turn.
void learn_call_cost(const protocol::Report& report, Pace& pace);

// A count of one significant digit, so that other runs are likely to choose the same.
std::int64_t rounded_count(std::int64_t count);

// The slower of two arms' paces, with whatever either fixes.
Pace slower_pace(Pace one, const Pace& other);

// Gives the calibration the paces that these arms were found to have, and the slower of them.
void set_paces(const PerArm<Pace>& paces, std::span<const Arm> arms, Calibration& calibration);

// Where the arms' commands of callables name different cases: the baseline's for this one of the candidate.
std::optional<std::string> callable_in_place_of(const std::string& name, const WorkloadFacts& workload);

}  // namespace assay
