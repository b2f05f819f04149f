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
      cases_[arm] = is_calibrated ? LibraryCase(runner, workload_) : cases_[other(arm)]->moved_to(runner);
      is_hooked_ &= case_of(runner).takes_hooks();
    }
    if (!is_hooked_)
      return {.timing = Timing::library, .pace = {.takes_counts = false}, .has_cpu_time = false};
    require_same_unit(runners);

    PerArm<Pace> paces;
    for (const Arm arm : arms) {
      const CasePace found = find_case_pace(runners[arm], case_of(runners[arm]));
      paces[arm] = found.pace;
      // Two arms of one case take only the short cuts that each can.
      for (const Arm each : kArms) {
        if (each != arm && workload_.baseline.case_name) continue;
        siblings_[each] = std::max(siblings_[each], found.siblings);
        exits_early_[each] &= found.exits_early;
      }
    }
    Calibration calibration{Timing::turns, {}, true, true};
    set_paces(paces, arms, calibration);
    settle_calls(kArms, needs_fixed_counts, calibration.pace);
    if (!calibration.own_paces || workload_.alternatives != true) return calibration;
    for (const Arm arm : kArms)
      settle_calls(std::array{arm}, needs_fixed_counts, (*calibration.own_paces)[arm]);
    const auto& [baseline, candidate] = *calibration.own_paces;
    if (!can_share_shape(*calibration.own_paces))
      calibration.pace.takes_counts = baseline.takes_counts && candidate.takes_counts;
    return calibration;
  }

  void configure(Launch& launch, const Shape& shape, const ArmRunner& runner) const override {
    case_of(runner).configure(launch, manner_for(shape, runner.arm()));
  }

  void collect(ArmRunner& runner, const Shape& shape, Process& process) const override {
    case_of(runner).collect(runner, manner_for(shape, runner.arm()), process);
  }

  void explain(const ArmRunner& runner, Failure& failure) const override { case_of(runner).explain(failure); }

 private:
  const LibraryCase& case_of(const ArmRunner& runner) const { return cases_[runner.arm()].value(); }

  // Only restarted loops take short cuts, and unbroken ones check them.
  CaseManner manner_for(const Shape& shape, Arm arm) const {
    if (!shape.is_unbroken && !shape.as_written)
      return {siblings_[arm], false, exits_early_[arm], is_hooked_};
    return {std::max(siblings_[arm], Siblings::shared_time), shape.as_written, false, is_hooked_};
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

  void settle_calls(std::span<const Arm> arms, bool needs_fixed_counts, Pace& pace) const {
    // A run that is shorter than this is not worth restarting.
    constexpr double kShortestRestartedNs = 60e6;
    constexpr std::int64_t kFewestRestartedCalls = 32;
    constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();
    std::int64_t own_loop_calls = pace.loop_calls = kAny;
    std::int64_t own_loops = kAny;
    bool is_limited = false;
    for (const Arm arm : arms) {
      const library::OwnRun& own = cases_[arm]->benchmark().own;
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
  PerArm<std::optional<LibraryCase>> cases_;
  bool is_hooked_ = true;
  PerArm<Siblings> siblings_{Siblings::earlier_skipped, Siblings::earlier_skipped};  // of restarted loops
  PerArm<bool> exits_early_{true, true};
};

}  // namespace

std::unique_ptr<Adapter> make_library_adapter(const WorkloadFacts& workload) {
  return std::make_unique<LibraryAdapter>(workload);
}

}  // namespace assay
