#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/observation/metric.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/preload.hpp"
#include "harness/runner/adapters/case_filter.hpp"
#include "harness/runner/adapters/gbench_listing.hpp"
#include "harness/runner/adapters/gbench_results.hpp"

namespace assay {
namespace {

// The flags of one run. What is absent is left to the user's command, the source and the library.
struct LoopFlags {
  std::optional<std::string> min_time;
  std::optional<std::int64_t> repetitions;
  std::int64_t hooked_iterations = 0;
};

// How a loop is given a count of iterations.
enum class Steering { none, hook, flag };

LoopFlags steered(Steering steering, std::int64_t iterations, std::optional<std::int64_t> repetitions) {
  if (steering == Steering::hook) return {"0", repetitions, iterations};
  return {fmt::format("{}x", iterations), repetitions};
}

// What the library appends to a name, as in "BM_copy/64/iterations:100/manual_time". An argument may be named
// alike, so this is only ever a hint.
bool has_name_part(std::string_view name, std::string_view part) {
  return std::ranges::count(split(name, '/'), part) > 0;
}

std::int64_t repetitions_of(const GbenchCase& result) {
  return result.runs.empty() ? result.mean->iterations : std::ssize(result.runs);
}

// In seconds; absent if the user has asked for a count of iterations.
std::optional<double> min_time_of(const Launch& launch) {
  constexpr std::string_view kFlag = "--benchmark_min_time=";
  const auto variable = launch.environment.find("BENCHMARK_MIN_TIME");
  std::string_view seconds =
      variable == launch.environment.end() ? "0.5" : std::string_view(variable->second);
  for (const std::string& argument : launch.arguments) {
    if (argument.starts_with(kFlag)) seconds = std::string_view(argument).substr(kFlag.size());
  }
  return parse_number(seconds.substr(0, seconds.size() - (seconds.ends_with('s') ? 1 : 0)));
}

// The library takes its count from the first loop that lasts a tenth of the minimum time, and its own steps
// may overshoot that tenfold. These iterations just reach it; 0 if it is left to find its way.
std::int64_t last_step_of_calibration(const Shape& shape, const Launch& launch) {
  constexpr double kPartOfMinTime = 0.15;  // a tenth, even if the machine speeds up
  const auto seconds = min_time_of(launch);
  if (!seconds || !shape.steady_call_ns) return 0;
  const double iterations = std::min(*seconds * 1e9 * kPartOfMinTime / *shape.steady_call_ns, 1e9);
  return iterations < 10 ? 0 : std::llround(iterations);
}

// From 1.9.0 a threaded benchmark reports what an iteration takes within its thread, and no longer the loop's
// time over the iterations of all threads.
bool reports_time_within_thread(const GbenchContext& context) {
  const std::string version = context.library_version.value_or("");
  const auto numbers = split(version.substr(version.starts_with('v') ? 1 : 0), '.');
  return numbers.size() > 1 &&
         std::pair(parse_integer(numbers[0]).value_or(0), parse_integer(numbers[1]).value_or(0)) >=
             std::pair<std::int64_t, std::int64_t>(1, 9);
}

class GbenchAdapter final : public Adapter {
 public:
  explicit GbenchAdapter(const WorkloadFacts& workload) : workload_(workload) {
    for (const Arm arm : kArms) cases_[arm].name = workload.case_of(arm);
  }

  std::vector<ListedCase> list_cases(ArmRunner& runner, const std::optional<std::string>& filter) override {
    return list_benchmarks(runner, filter);
  }

  Calibration calibrate(ArmRunners& runners, std::span<const Arm> arms, bool needs_fixed_counts) override {
    Calibration calibration{.toggles_valgrind = true, .threads = 1};
    PerArm<Pace> first_paces;
    bool fixes_length = false;
    for (const Arm arm : arms) {
      const Trial trial = first_trial(runners[arm]);
      const GbenchCase& result = *trial.report.result;
      const GbenchRun run = runs_of(result).back();
      const double call_ns = std::max(run.real_ns, run.cpu_ns) * result.threads;
      first_paces[arm] = {call_ns, call_ns, trial.setup_ns};
      calibration.threads = std::max(*calibration.threads, result.threads);
      calibration.toggles_valgrind &= (trial.abilities.value_or(0) & protocol::kTogglesValgrind) != 0;
      if (trial.report.context.aslr_enabled == false) calibration.address_randomisation = false;
      if (is_manual(arm)) calibration.manually_timed = true;
      has_hooks_ &= trial.abilities.has_value();
      threads_[arm] = result.threads;
      own_repetitions_[arm] = repetitions_of(result);
      // The hook would override a count that the source has fixed, and never reach a time that it has.
      const std::string& name = cases_[arm].name;
      const bool fixes_iterations = result.runs.empty()
                                        ? contains(name, "/iterations:")
                                        : has_name_part(name, fmt::format("iterations:{}", run.iterations));
      fixes_length |= fixes_iterations || contains(name, "/min_time:");
      const Steering steering = fixes_length ? Steering::none : steering_of(runners[arm], trial);
      steering_ = arm == arms.front() || steering == steering_ ? steering : Steering::none;
    }
    const bool needs_library = calibration.threads > 1 || calibration.manually_timed;
    calibration.marks_timed_part = has_hooks_;
    takes_turns_ = has_hooks_ && !needs_library;
    calibration.timing = takes_turns_ ? Timing::turns : Timing::library;

    std::optional<PerArm<Pace>> paces;
    if (takes_turns_) {
      paces = paces_of_restarts(runners, arms, first_paces);
    } else if (needs_library && workload_.is_comparison() && !fixes_length && !needs_fixed_counts) {
      paces = paces_by_library(runners, arms);
    }
    if (!paces) steering_ = Steering::none;
    set_paces(paces.value_or(first_paces), arms, calibration);
    if (paces && needs_fixed_counts) fix_own_iterations(runners, arms, calibration);
    calibration.pace.takes_counts = paces.has_value();
    return calibration;
  }

  bool run_uncalibrated(ArmRunner& runner) override {
    const Trial trial = first_trial(runner);
    try {
      if (run_final_loop(runner, trial)) return true;
    } catch (const WorkloadFailure&) {  // it may have input for one loop only
      runner.abandon();
    }
    result_in(run_and_watch(runner, {}, protocol::Action::finish).report, runner);
    return true;
  }

  void configure(Launch& launch, const Shape& shape, const ArmRunner& runner) const override {
    add_flags(launch, runner, flags_for(shape, launch, runner.arm()));
  }

  void collect(ArmRunner& runner, const Shape& shape, Process& process) const override {
    const GbenchReport report = take_gbench_report(runner, cases_[runner.arm()], process);
    const GbenchCase result = result_in(report, runner, process);
    if (result.skipped)
      runner.fail(FailureKind::nothing_measured, "The benchmark ran at first, then skipped itself.");
    process.label = result.label;
    if (shape.as_written) process.turns = reported_loops(process.turns, result);
    const bool has_own_times = !process.turns.empty();
    auto runs = runs_of(result);
    // Alternatives may differ in their threads, so they are compared by the work that all of them get done.
    if (workload_.alternatives == true && reports_time_within_thread(report.context)) {
      for (GbenchRun& run : runs) run.real_ns /= std::max(result.threads, 1);
    }
    double real_ns = 0;
    for (const GbenchRun& run : runs) {
      const double share = 1.0 / runs.size();
      for (const auto& [name, value] : run.counters)
        process.values[std::string(kCounterPrefix) + name] += value * share;
      if (is_manual(runner.arm())) process.values[std::string(kManualTime)] += run.real_ns * share;
      real_ns += std::min(run.real_ns, shape.shares_core ? run.cpu_ns : run.real_ns) * share;
      const auto total = [&](double each_ns) { return std::llround(each_ns * run.iterations); };
      if (!has_own_times) process.turns.push_back({run.iterations, total(run.real_ns), total(run.cpu_ns)});
    }
    if (shape.as_written && has_own_times) process.library_ns = real_ns;
  }

 private:
  struct Trial {
    GbenchReport report;
    std::optional<std::uint32_t> abilities;  // absent if the hooks are not in place
    double setup_ns = 0;
    std::vector<protocol::Report> loops;  // if it took turns
  };

  LoopFlags flags_for(const Shape& shape, const Launch& launch, Arm arm) const {
    if (shape.as_written) {
      return {.min_time = shape.shares_core ? min_time_on_shared_core(launch, arm) : std::nullopt,
              .hooked_iterations = takes_turns_ ? -last_step_of_calibration(shape, launch) : 0};
    }
    const std::int64_t repetitions = shape.warmup_turns + shape.turns();
    if (steering_ != Steering::none) return steered(steering_, shape.calls_per_turn, repetitions);
    return {fmt::format("{:.6f}", shape.calls_per_turn * shape.cost_ns * counted_threads_[arm] / 1e9),
            repetitions};
  }

  // A case that calibrates by real time would run half of its loop with a partner on its core.
  std::optional<std::string> min_time_on_shared_core(const Launch& launch, Arm arm) const {
    const auto seconds = min_time_of(launch);
    if (!seconds || !has_name_part(cases_[arm].name, "real_time")) return std::nullopt;
    return fmt::format("{:.6f}", 2 * *seconds);
  }

  void add_flags(Launch& launch, const ArmRunner& runner, const LoopFlags& flags) const {
    static const fs::path hooks = companion_file("libassay_gbench_preload.so");
    Command& words = launch.arguments;
    words.insert(words.end(), {"--benchmark_filter=" + filter_for_exactly(cases_[runner.arm()].name),
                               "--benchmark_out_format=json",
                               "--benchmark_out=" + (runner.results() / kGbenchResultsFile).string()});
    if (flags.min_time) words.push_back("--benchmark_min_time=" + *flags.min_time);
    if (flags.repetitions) words.push_back(fmt::format("--benchmark_repetitions={}", *flags.repetitions));
    if (!has_hooks_) return;
    launch.uses_channel = true;
    launch.environment[protocol::kChannelVariable] = std::to_string(protocol::kChannelDescriptor);
    launch.environment[protocol::kIterationsVariable] = fmt::format(" {}", flags.hooked_iterations);
    add_preload(hooks, launch.environment);
  }

  Trial run_and_watch(ArmRunner& runner, const LoopFlags& flags, protocol::Action action,
                      std::int64_t most_loops = std::numeric_limits<std::int64_t>::max()) const {
    Launch launch = runner.launch();
    add_flags(launch, runner, flags);
    Trial trial;
    const Process process = run_trial(runner, launch, [&] {
      std::vector<std::int64_t> no_batches;
      const auto ready = runner.await_report(no_batches);
      if (!ready) return;
      trial.abilities = ready->abilities;
      trial.setup_ns = nanoseconds_since(runner.launcher().started_at());
      for (;;) {
        runner.send({action});
        const auto loop = runner.await_report(no_batches);
        if (!loop) return;
        trial.loops.push_back(*loop);
        if (std::ssize(trial.loops) > most_loops)
          runner.fail(FailureKind::nothing_measured, "The library went on beyond its repetitions.");
      }
    });
    trial.report = take_gbench_report(runner, cases_[runner.arm()], process);
    return trial;
  }

  GbenchCase result_in(const GbenchReport& report, const ArmRunner& runner,
                       const std::optional<Process>& process = {}) const {
    if (!report.result)
      runner.fail(FailureKind::nothing_measured,
                  fmt::format("The program wrote no result for {}.", cases_[runner.arm()].name), process);
    return *report.result;
  }

  // Brief, but with nothing repeated: it may be threaded, or have input for one run only.
  Trial first_trial(ArmRunner& runner) {
    const auto run = [&] { return run_and_watch(runner, {"0.001"}, protocol::Action::finish); };
    Trial trial;
    try {
      trial = run();
    } catch (const WorkloadFailure& failure) {
      // A launcher in between may have closed the channel. The library can still time the case.
      if (!has_hooks_ || !failure.process || failure.process->exit_code != protocol::kExitWithoutChannel)
        throw;
      runner.abandon();
      has_hooks_ = false;
      trial = run();
    }
    const GbenchName& wanted = cases_[runner.arm()];
    if (const auto twin = twin_named(wanted.name); twin && !trial.report.result && wanted.occurrence == 0) {
      if (!workload_.baseline.case_name) cases_[other(runner.arm())] = *twin;
      cases_[runner.arm()] = *twin;
      trial = run();
    }
    if (result_in(trial.report, runner).skipped) throw CaseSkipped(runner.arm());
    return trial;
  }

  static Steering steering_of(ArmRunner& runner, const Trial& trial) {
    if (!trial.abilities) return Steering::none;
    if ((*trial.abilities & protocol::kSetsIterations) != 0) return Steering::hook;
    return takes_iteration_flag(runner) ? Steering::flag : Steering::none;
  }

  // Absent unless, in every arm, the hooks see just the loops that were asked for and that the library
  // reports. Settings in the source beat flags, and managers and warm-ups add loops of their own.
  std::optional<PerArm<Pace>> paces_of_restarts(ArmRunners& runners, std::span<const Arm> arms,
                                                const PerArm<Pace>& first) const {
    if (steering_ == Steering::none) return std::nullopt;
    PerArm<Pace> paces;
    for (const Arm arm : arms) {
      const double partner_ns = workload_.alternatives == true ? 0 : first[other(arm)].cost_ns;
      const auto pace = pace_of_restarts(runners[arm], std::max(first[arm].cost_ns, partner_ns));
      if (!pace || (arm != arms.front() && pace->turns != paces[arms.front()].turns)) return std::nullopt;
      paces[arm] = *pace;
    }
    return paces;
  }

  std::optional<Pace> pace_of_restarts(ArmRunner& runner, double cost_ns) const {
    constexpr std::int64_t kRepetitions = 7;  // a number that no source is likely to have fixed
    constexpr std::int64_t kRepetitionsOfLongCalls = 2;
    constexpr double kLongCallNs = 3e6;
    constexpr double kLoopNs = 200e3;
    const std::int64_t repetitions = cost_ns > kLongCallNs ? kRepetitionsOfLongCalls : kRepetitions;
    const std::int64_t iterations = std::llround(std::clamp(kLoopNs / std::max(cost_ns, 0.1), 1.0, 1e6));
    Trial trial;
    try {
      trial = run_and_watch(runner, steered(steering_, iterations, repetitions), protocol::Action::turn,
                            std::max({repetitions, own_repetitions_.reference, own_repetitions_.subject}));
    } catch (const WorkloadFailure&) {
      runner.abandon();
      return std::nullopt;
    }
    const auto& result = trial.report.result;
    if (!result || result->skipped || trial.loops.empty()) return std::nullopt;
    const std::int64_t reported = repetitions_of(*result);
    // KeepRunningBatch may go a little beyond the count.
    const auto is_as_asked = [&](const protocol::Report& loop) {
      return loop.calls >= iterations && loop.calls == trial.loops[0].calls;
    };
    if (std::ssize(trial.loops) != reported || !std::ranges::all_of(trial.loops, is_as_asked))
      return std::nullopt;

    // The quickest loop and set-up are those that nothing interrupted. The first set-up came before `ready`.
    Pace pace{.process_setup_ns = trial.setup_ns};
    learn_call_cost(std::ranges::min(trial.loops, {}, &protocol::Report::wall_ns), pace);
    if (reported > 1)
      pace.turn_setup_ns =
          std::ranges::min(std::span(trial.loops).subspan(1), {}, &protocol::Report::setup_ns).setup_ns;
    if (reported != repetitions) pace.turns = reported;
    return pace;
  }

  // For a case that takes no turns: what an iteration counts for when the library calibrates. Unless it goes
  // by real time, it adds up the threads' CPU time.
  std::optional<PerArm<Pace>> paces_by_library(ArmRunners& runners, std::span<const Arm> arms) {
    constexpr double kLoopNs = 10e6;
    PerArm<Pace> paces;
    PerArm<int> counted;
    for (const Arm arm : arms) {
      const bool is_real = is_manual(arm) || has_name_part(cases_[arm].name, "real_time");
      counted[arm] = is_real ? 1 : threads_[arm];
      const LoopFlags flags{fmt::format("{:.6f}", kLoopNs * counted[arm] / 1e9), 1};
      const Trial trial = run_and_watch(runners[arm], flags, protocol::Action::finish);
      if (!trial.report.result || trial.report.result->runs.empty()) return std::nullopt;
      const double call_ns =
          kLoopNs * threads_[arm] / std::max<std::int64_t>(trial.report.result->runs[0].iterations, 1);
      paces[arm] = {call_ns, call_ns, trial.setup_ns};
      paces[arm].turns = std::max(own_repetitions_.reference, own_repetitions_.subject);
    }
    counted_threads_ = counted;
    return paces;
  }

  // Finds a count sooner than the library, whose earlier loops take a third of its time. Returns whether a
  // loop met the library's own rule for ending: its minimum time, or five times that with the waiting.
  bool run_final_loop(ArmRunner& runner, const Trial& trial) const {
    constexpr double kMostIterations = 1e9;
    constexpr double kLongestFirstNs = 20e6;  // or else main() has set a time of its own
    constexpr double kProbeNs = 6e6;          // shorter loops are slower than long ones
    constexpr std::int64_t kProbes = 3;
    const std::string& name = cases_[runner.arm()].name;
    const auto loop_ns = [&](const GbenchRun& run) {
      return run.iterations *
             (has_name_part(name, "real_time") ? run.real_ns : std::max(run.cpu_ns, run.real_ns / 5));
    };
    const auto seconds = min_time_of(runner.launch());
    const GbenchCase& first = *trial.report.result;
    const bool is_plain = first.threads == 1 && !first.runs.empty() &&
                          std::ranges::none_of(std::array{"/iterations:", "/min_", "/manual_time"},
                                               [&](const char* part) { return contains(name, part); });
    if (!seconds || !is_plain || loop_ns(first.runs[0]) > kLongestFirstNs) return false;
    const Steering steering = steering_of(runner, trial);
    GbenchRun quickest = first.runs[0];
    const auto run_loops = [&](double each_ns, std::optional<std::int64_t> repetitions) {
      const double wanted = std::ceil(each_ns / std::max(loop_ns(quickest), 1.0) * quickest.iterations);
      const LoopFlags flags =
          steered(steering, std::llround(std::clamp(wanted, 1.0, kMostIterations)), repetitions);
      const auto runs = result_in(run_and_watch(runner, flags, protocol::Action::finish).report, runner).runs;
      if (!runs.empty()) quickest = std::ranges::min(runs, {}, loop_ns);
      return !runs.empty();
    };
    if (steering == Steering::none || !run_loops(kProbeNs, kProbes)) return false;
    if (loop_ns(quickest) < kProbeNs / 2 && !run_loops(kProbeNs, kProbes)) return false;
    for (const double margin : {1.06, 1.2}) {
      if (!run_loops(margin * *seconds * 1e9, std::nullopt)) return false;
      if (loop_ns(quickest) >= *seconds * 1e9 || quickest.iterations >= kMostIterations) return true;
    }
    return false;
  }

  // To the length of the loops of the library's own run. What the arms share is the slower one's.
  void fix_own_iterations(ArmRunners& runners, std::span<const Arm> arms, Calibration& calibration) const {
    PerArm<std::int64_t> counts;
    for (const Arm arm : arms) {
      const Trial trial = run_and_watch(runners[arm], {}, protocol::Action::turn);
      if (trial.loops.empty()) return;
      counts[arm] = rounded_count(trial.loops.back().calls);
    }
    calibration.pace.calls_per_process = std::min(counts[arms.front()], counts[arms.back()]);
    if (!calibration.own_paces) return;
    for (const Arm arm : kArms) (*calibration.own_paces)[arm].calls_per_process = counts[arm];
  }

  bool is_manual(Arm arm) const { return has_name_part(cases_[arm].name, "manual_time"); }

  const WorkloadFacts& workload_;
  PerArm<GbenchName> cases_;
  PerArm<int> threads_{1, 1};
  PerArm<int> counted_threads_{1, 1};  // whose time the library adds up when it calibrates
  PerArm<std::int64_t> own_repetitions_{1, 1};
  Steering steering_ = Steering::none;
  bool has_hooks_ = true;  // until a trial shows otherwise
  bool takes_turns_ = false;
};

}  // namespace

std::unique_ptr<Adapter> make_gbench_adapter(const WorkloadFacts& workload) {
  return std::make_unique<GbenchAdapter>(workload);
}

}  // namespace assay
