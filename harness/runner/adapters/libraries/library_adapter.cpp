// Catch2 and nanobench. Their hooks make any loops that the runner orders, or those of the library's own run.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/gate/measure.hpp"
#include "harness/runner/adapters/case_filter.hpp"
#include "harness/runner/adapters/libraries/library_case.hpp"
#include "harness/runner/adapters/libraries/library_listing.hpp"

namespace assay {
namespace {

// With a set-up before each loop, a call's time may depend on the loop's length. So loops are as long as the
// library's own, unless that is too long for a turn.
std::int64_t calls_in_own_loop(const library::OwnRun& own, double call_ns) {
  constexpr double kMostCalls = 1 << 29;
  if (own.fixed_calls > 0) return own.fixed_calls;
  return std::llround(
      std::clamp<double>(std::max<double>(std::ceil(own.loop_ns / call_ns), own.least_calls), 1, kMostCalls));
}

std::int64_t calls_in_brief_loop(const library::OwnRun& own, double call_ns) {
  constexpr double kBriefLoopNs = 150e3;
  const std::int64_t calls = calls_in_own_loop(own, call_ns);
  return calls * call_ns <= 2 * kBriefLoopNs ? calls : std::llround(std::max(kBriefLoopNs / call_ns, 1.0));
}

// Such a benchmark may have input for only so many calls.
bool limits_calls(const library::OwnRun& own) {
  return own.fixed_calls > 0 || (own.library == library::Library::nanobench && own.loops < 3);
}

// One process of the case, which shows what a call costs.
class PaceTrial {
 public:
  PaceTrial(ArmRunner& runner, const LibraryCase& benchmark, const CaseManner& manner)
      : runner_(runner), own_(benchmark.benchmark().own) {
    Launch launch = runner.launch();
    benchmark.configure(launch, manner);
    Process process;
    try {
      process = run_trial(runner, launch, [&] { give_orders(manner.as_written); });
    } catch (WorkloadFailure& failure) {
      if (failure.process) benchmark.explain(failure.failure);
      throw;
    }
    remainder_ns = nanoseconds_since(finished_at_);
    benchmark.collect(runner, manner, process);
    constexpr double kLeastCallNs = 0.01;
    if (pace.call_ns < kLeastCallNs)
      runner.fail(FailureKind::nothing_measured,
                  "The benchmark takes no time; it was probably optimised away.");
  }

  Pace pace;
  double remainder_ns = 0;  // from the benchmark's end to that of the process

 private:
  void give_orders(bool as_written) {
    if (!runner_.await_report(no_batches_)) return;
    pace.process_setup_ns = nanoseconds_since(runner_.launcher().started_at());
    as_written ? static_cast<void>(take_turn(0)) : take_growing_turns();
    runner_.send({.action = protocol::Action::finish});
    finished_at_ = Clock::now();
  }

  // The quickest of a few turns that are long enough is one that nothing interrupted.
  void take_growing_turns() {
    constexpr double kLongEnoughNs = 300e3;
    constexpr double kRepeatedForNs = 3e6;
    constexpr std::int64_t kMostCalls = std::int64_t{1} << 36;
    std::int64_t calls = 1;
    for (; take_turn(calls) && pace.cost_ns * calls < kLongEnoughNs && calls < kMostCalls;) calls *= 4;
    Pace quickest = pace;
    for (double spent_ns = pace.cost_ns * calls;
         spent_ns < kRepeatedForNs && calls < kMostCalls && take_turn(calls);) {
      spent_ns += std::max(pace.cost_ns * calls, kLongEnoughNs);
      if (pace.call_ns < quickest.call_ns) quickest = pace;
    }
    pace = quickest;
  }

  bool take_turn(std::int64_t calls) {
    runner_.send(
        {.calls = calls, .batch_size = pace.call_ns > 0 ? calls_in_brief_loop(own_, pace.call_ns) : 1});
    auto report = runner_.await_report(no_batches_);
    if (!report) return false;
    if (own_.counts_operations())
      report->calls = calls > 0 ? calls : std::llround(report->calls / own_.batch);
    learn_call_cost(*report, pace);
    return true;
  }

  ArmRunner& runner_;
  library::OwnRun own_;
  std::vector<std::int64_t> no_batches_;
  Clock::time_point finished_at_ = Clock::now();
};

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
    for (const Arm arm : kArms) {
      ArmRunner& runner = runners[arm];
      const bool is_calibrated = std::ranges::count(arms, arm) > 0;
      if (is_calibrated) {
        cases_.insert_or_assign(runner.results(), LibraryCase(runner, workload_));
      } else {
        cases_.insert_or_assign(runner.results(), case_of(runners[arms.front()]).moved_to(runner));
      }
      is_hooked_ &= case_of(runner).takes_hooks();
      siblings_ = std::max(siblings_, case_of(runner).needed_siblings());
    }
    if (!is_hooked_)
      return {.timing = Timing::library, .pace = {.takes_counts = false}, .has_cpu_time = false};
    require_same_unit(runners);

    Calibration calibration{Timing::turns, {}, true, true};
    for (const Arm arm : arms) calibration.pace = slower_pace(calibration.pace, find_pace(runners[arm]));
    settle_calls(runners, needs_fixed_counts, calibration.pace);
    if (exits_early_) check_early_exit(runners, arms);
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

  Pace find_pace(ArmRunner& runner) {
    constexpr double kLongRemainderNs = 20e6;
    const LibraryCase& benchmark = case_of(runner);
    const auto run = [&](Siblings siblings) {
      return PaceTrial(runner, benchmark, {siblings, limits_calls(benchmark.benchmark().own)});
    };
    const PaceTrial trial = run(siblings_);
    exits_early_ |= trial.remainder_ns > kLongRemainderNs;
    if (siblings_ != Siblings::one_call || benchmark.benchmark().earlier_siblings == 0) return trial.pace;

    // An earlier benchmark may build what this one uses. The machine's speed changes too, so it takes two
    // trials to show that.
    const auto differs_after_more_calls = [&](double call_ns) {
      constexpr double kMostRatio = 1.5;
      const double ratio = run(Siblings::shared_time).pace.call_ns / call_ns;
      return std::max(ratio, 1 / ratio) > kMostRatio;
    };
    if (!differs_after_more_calls(trial.pace.call_ns) ||
        !differs_after_more_calls(run(siblings_).pace.call_ns))
      return trial.pace;
    siblings_ = Siblings::earlier_whole;
    return run(siblings_).pace;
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

  void check_early_exit(ArmRunners& runners, std::span<const Arm> arms) {
    for (const Arm arm : arms) {
      const LibraryCase& benchmark = case_of(runners[arm]);
      try {
        PaceTrial(runners[arm], benchmark, {siblings_, limits_calls(benchmark.benchmark().own), true});
      } catch (const WorkloadFailure&) {
        runners[arm].abandon();
        exits_early_ = false;
      }
    }
  }

  const WorkloadFacts& workload_;
  std::map<fs::path, LibraryCase> cases_;  // by the arm's folder of results
  bool is_hooked_ = true;
  Siblings siblings_ = Siblings::one_call;  // of restarted loops
  bool exits_early_ = false;
};

}  // namespace

std::unique_ptr<Adapter> make_library_adapter(const WorkloadFacts& workload) {
  return std::make_unique<LibraryAdapter>(workload);
}

}  // namespace assay
