#include "harness/runner/adapters/libraries/library_pace.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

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
    if (as_written) {
      take_turn(0);
    } else {
      take_growing_turns();
    }
    runner_.send({.action = protocol::Action::finish});
    finished_at_ = Clock::now();
  }

  // The quickest of a few turns that are long enough is one that nothing interrupted.
  void take_growing_turns() {
    constexpr double kLongEnoughNs = 300e3;
    constexpr double kRepeatedForNs = 3e6;
    constexpr std::int64_t kMostCalls = std::int64_t{1} << 36;
    std::int64_t calls = 1;
    while (take_turn(calls) && pace.cost_ns * calls < kLongEnoughNs && calls < kMostCalls) calls *= 4;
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

// A machine's speed changes by less than this, as a rule. The unbroken checks look for smaller differences.
bool lie_apart(const std::vector<double>& these, const std::vector<double>& those) {
  constexpr double kMostRatio = 1.5;
  return std::ranges::min(these) > kMostRatio * std::ranges::max(those) ||
         std::ranges::min(those) > kMostRatio * std::ranges::max(these);
}

class PaceSearch {
 public:
  PaceSearch(ArmRunner& runner, const LibraryCase& benchmark) : runner_(runner), benchmark_(benchmark) {}

  CasePace find() {
    // Short cuts that save less are not worth a trial.
    constexpr double kWorthSavingNs = 20e6;
    found_.siblings = benchmark_.needs_whole_siblings() ? Siblings::all_whole : Siblings::one_call;
    const PaceTrial first = run(found_.siblings, false);
    found_.pace = first.pace;
    if (first.remainder_ns > kWorthSavingNs) try_short_cut(found_.siblings, true);
    if (benchmark_.needs_whole_siblings() || benchmark_.benchmark().earlier_siblings == 0) return found_;
    if (depends_on_siblings()) {
      found_.siblings = Siblings::earlier_whole;
      found_.pace = run(found_.siblings, found_.exits_early).pace;
    } else if (found_.pace.process_setup_ns > kWorthSavingNs) {
      try_short_cut(Siblings::earlier_skipped, found_.exits_early);
    }
    return found_;
  }

 private:
  PaceTrial run(Siblings siblings, bool exits_early) const {
    return {runner_, benchmark_, {siblings, limits_calls(benchmark_.benchmark().own), exits_early}};
  }

  // An earlier benchmark may build what this one uses. Running those in full is slow, so each of several
  // trials has to show that, against each of the others.
  bool depends_on_siblings() const {
    constexpr int kRounds = 3;
    std::vector<double> after_one_call{found_.pace.call_ns};
    std::vector<double> after_more;
    for (int round = 0; round < kRounds; ++round) {
      if (round > 0) after_one_call.push_back(run(Siblings::one_call, found_.exits_early).pace.call_ns);
      after_more.push_back(run(Siblings::shared_time, found_.exits_early).pace.call_ns);
      if (!lie_apart(after_one_call, after_more)) return false;
    }
    return true;
  }

  void try_short_cut(Siblings siblings, bool exits_early) {
    try {
      const Pace pace = run(siblings, exits_early).pace;
      const bool saves_time = pace.process_setup_ns < found_.pace.process_setup_ns * 2 / 3;
      if (siblings == found_.siblings || (saves_time && !lie_apart({pace.call_ns}, {found_.pace.call_ns})))
        found_ = {pace, siblings, exits_early};
    } catch (const WorkloadFailure&) {
      runner_.abandon();
    }
  }

  ArmRunner& runner_;
  const LibraryCase& benchmark_;
  CasePace found_;
};

}  // namespace

CasePace find_case_pace(ArmRunner& runner, const LibraryCase& benchmark) {
  return PaceSearch(runner, benchmark).find();
}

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

bool limits_calls(const library::OwnRun& own) {
  return own.fixed_calls > 0 || (own.library == library::Library::nanobench && own.loops < 3);
}

}  // namespace assay
