// Catch2 and nanobench. Their hooks make any loops that the runner orders, or those of the library's own run.

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "harness/runner/adapters/case_filter.hpp"
#include "harness/runner/adapters/libraries/library_listing.hpp"
#include "harness/runner/adapters/libraries/library_pace.hpp"

namespace assay {
namespace {

class LibraryAdapter final : public Adapter {
 public:
  explicit LibraryAdapter(const WorkloadFacts& workload) : workload_(workload) {}

  std::vector<ListedCase> list_cases(ArmRunner& runner, const std::optional<std::string>& filter) override {
    const CaseFilter selection(filter.value_or(""));
    auto cases = list_library_benchmarks(runner, workload_.kind);
    std::erase_if(cases, [&](const ListedCase& each) { return !selection.selects(each.name); });
    return cases;
  }

  Calibration calibrate(ArmRunners& runners, std::span<const Arm> arms, bool needs_fixed_counts) override {
    for (const Arm arm : {arms.front(), other(arms.front())}) {
      ArmRunner& runner = runners[arm];
      const bool is_calibrated = std::ranges::count(arms, arm) > 0;
      if (is_calibrated) {
        cases_.insert_or_assign(runner.results(), LibraryCase(runner, workload_));
      } else {
        cases_.insert_or_assign(runner.results(), case_of(runners[arms.front()]).moved_to(runner));
      }
      is_hooked_ &= case_of(runner).takes_hooks();
    }
    if (!is_hooked_)
      return {.timing = Timing::library, .pace = {.takes_counts = false}, .has_cpu_time = false};
    require_same_unit(runners);

    Calibration calibration{Timing::turns, {}, true, true};
    // Both arms take only the short cuts that each can.
    for (const Arm arm : arms) {
      const CasePace found = find_case_pace(runners[arm], case_of(runners[arm]));
      calibration.pace = slower_pace(calibration.pace, found.pace);
      siblings_ = std::max(siblings_, found.siblings);
      exits_early_ &= found.exits_early;
    }
    settle_calls(runners, needs_fixed_counts, calibration.pace);
    return calibration;
  }

  void configure(Launch& launch, const Shape& shape, const fs::path& results) const override {
    cases_.at(results).configure(launch, manner_for(shape));
  }

  void collect(ArmRunner& runner, const Shape& shape, Process& process) const override {
    case_of(runner).collect(runner, manner_for(shape), process);
  }

  void explain(const ArmRunner& runner, Failure& failure) const override { case_of(runner).explain(failure); }

 private:
  const LibraryCase& case_of(const ArmRunner& runner) const { return cases_.at(runner.results()); }

  // Only restarted loops take short cuts, and unbroken ones check them.
  CaseManner manner_for(const Shape& shape) const {
    if (!shape.is_unbroken && !shape.as_written) return {siblings_, false, exits_early_, is_hooked_};
    return {std::max(siblings_, Siblings::shared_time), shape.as_written, false, is_hooked_};
  }

  void require_same_unit(ArmRunners& runners) const {
    const double one = case_of(runners.reference).benchmark().own.batch;
    const double another = case_of(runners.subject).benchmark().own.batch;
    if (one != another && std::min(one, another) < 1) {
      runners.subject.fail(
          FailureKind::nothing_measured,
          fmt::format("The arms' batches are {:g} and {:g}, and one below 1 cannot be compared.", one,
                      another));
    }
  }

  void settle_calls(ArmRunners& runners, bool needs_fixed_counts, Pace& pace) const {
    // A run that is shorter than this is not worth restarting.
    constexpr double kShortestRestartedNs = 60e6;
    constexpr std::int64_t kFewestRestartedCalls = 32;
    constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();
    std::int64_t own_loop_calls = pace.loop_calls = kAny;
    std::int64_t own_loops = kAny;
    bool is_limited = false;
    for (const Arm arm : kArms) {
      const library::OwnRun& own = case_of(runners[arm]).benchmark().own;
      pace.loop_calls = std::min(pace.loop_calls, calls_in_brief_loop(own, pace.call_ns));
      own_loop_calls = std::min(own_loop_calls, calls_in_own_loop(own, pace.call_ns));
      own_loops = std::min(own_loops, own.loops);
      is_limited |= limits_calls(own);
    }
    const std::int64_t own_calls = own_loops * own_loop_calls;
    if (is_limited) {
      pace.most_calls = own_calls;
      pace.takes_counts = !needs_fixed_counts && own_calls >= kFewestRestartedCalls &&
                          own_calls * pace.cost_ns >= kShortestRestartedNs;
    } else if (needs_fixed_counts) {
      pace.loop_calls = rounded_count(own_loop_calls);
      pace.calls_per_process = own_loops * pace.loop_calls;
    }
  }

  const WorkloadFacts& workload_;
  std::map<fs::path, LibraryCase> cases_;  // by the arm's folder of results
  bool is_hooked_ = true;
  Siblings siblings_ = Siblings::earlier_skipped;  // of restarted loops
  bool exits_early_ = true;
};

}  // namespace

std::unique_ptr<Adapter> make_library_adapter(const WorkloadFacts& workload) {
  return std::make_unique<LibraryAdapter>(workload);
}

}  // namespace assay
