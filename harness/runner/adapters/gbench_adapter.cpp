#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/import/gbench_json.hpp"
#include "evidence/observation/metric.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/preload.hpp"
#include "harness/runner/adapters/case_filter.hpp"
#include "harness/runner/adapters/gbench_listing.hpp"

namespace assay {
namespace {

constexpr const char* kResultsFile = "benchmark.json";

// Settings in the source beat flags, and show in the name: "BM_copy/64/iterations:100/threads:2".
struct SourceSettings {
  std::optional<std::int64_t> iterations;
  std::optional<std::int64_t> repeats;
  bool has_min_time = false;
  bool is_threaded = false;
  bool is_manual = false;

  explicit SourceSettings(std::string_view name) {
    for (const auto& part : split(name, '/')) {
      const auto number = parse_integer(std::string_view(part).substr(part.find(':') + 1));
      if (part.starts_with("iterations:") && number > 0) iterations = number;
      if (part.starts_with("repeats:") && number > 0) repeats = number;
      has_min_time |= part.starts_with("min_time:") || part.starts_with("min_warmup_time:");
      is_threaded |= part.starts_with("threads:") && number > 1;
      is_manual |= part == "manual_time";
    }
  }

  bool allows_turns() const { return !has_min_time && !is_threaded && !is_manual; }
};

// The library's own repetitions, or their mean where it reports nothing else.
std::vector<GbenchRun> runs_of(const GbenchCase& result) {
  if (!result.runs.empty() || !result.mean) return result.runs;
  GbenchRun mean = *result.mean;
  mean.iterations = 1;
  return {mean};
}

class GbenchAdapter final : public Adapter {
 public:
  explicit GbenchAdapter(const WorkloadFacts& workload)
      : name_(workload.case_name.value_or("")), source_(name_) {}

  std::vector<ListedCase> list_cases(ArmRunner& runner, const std::optional<std::string>& filter) override {
    return list_benchmarks(runner, filter);
  }

  Calibration calibrate(ArmRunners& runners, std::span<const Arm> arms) override {
    Calibration calibration{.marks_timed_part = true, .toggles_valgrind = true};
    bool all_hooked = true;
    bool all_take_flag = true;
    for (const Arm arm : arms) {
      const Trial trial = run_calibration(runners[arm]);
      calibration.pace = slower_pace(calibration.pace, trial.pace);
      calibration.marks_timed_part &= trial.abilities.has_value();
      calibration.toggles_valgrind &= (trial.abilities.value_or(0) & protocol::kTogglesValgrind) != 0;
      const bool hooked = (trial.abilities.value_or(0) & protocol::kSetsIterations) != 0;
      all_hooked &= hooked;
      all_take_flag = all_take_flag && !hooked && takes_iteration_flag(runners[arm]);
    }
    steering_ = all_hooked ? Steering::hook : all_take_flag ? Steering::flag : Steering::none;
    if (source_.has_min_time || source_.iterations) steering_ = Steering::none;
    const bool has_equal_counts = steering_ != Steering::none || source_.iterations;
    by_turns_ = calibration.marks_timed_part && source_.allows_turns() && has_equal_counts;
    calibration.timing = by_turns_ ? Timing::turns : Timing::library;
    calibration.pace.calls_per_turn = source_.iterations;
    calibration.pace.turns = by_turns_ ? source_.repeats : source_.repeats.value_or(1);
    cost_ns_ = calibration.pace.cost_ns;
    return calibration;
  }

  void configure(Launch& launch, const Shape& shape, const fs::path& results) const override {
    std::string min_time = by_turns_ ? "0" : fmt::format("{:.6f}", shape.calls_per_turn * cost_ns_ / 1e9);
    if (steering_ == Steering::hook) min_time = "0";
    if (steering_ == Steering::flag) min_time = fmt::format("{}x", shape.calls_per_turn);
    const std::int64_t iterations = steering_ == Steering::hook ? shape.calls_per_turn : 0;
    add_flags(launch, results, min_time, shape.warmup_turns + shape.turns(), iterations);
  }

  void collect(ArmRunner& runner, Process& process) const override {
    const GbenchCase result = read_result(runner, process);
    if (result.skipped)
      runner.fail(FailureKind::nothing_measured, "The benchmark ran at first, then skipped itself.");
    process.label = result.label;
    const auto runs = runs_of(result);
    for (const GbenchRun& run : runs) {
      const double share = 1.0 / runs.size();
      for (const auto& [name, value] : run.counters)
        process.values[std::string(kCounterPrefix) + name] += value * share;
      if (source_.is_manual) process.values[std::string(kManualTime)] += run.real_ns * share;
      const auto total = [&](double each_ns) { return std::llround(each_ns * run.iterations); };
      if (!by_turns_) process.turns.push_back({run.iterations, total(run.real_ns), total(run.cpu_ns)});
    }
  }

 private:
  // How both arms are given the same iteration count.
  enum class Steering { none, hook, flag };

  struct Trial {
    Pace pace;
    std::optional<std::uint32_t> abilities;  // absent if the hooks are not in place
  };

  void add_flags(Launch& launch, const fs::path& results, const std::string& min_time,
                 std::int64_t repetitions, std::int64_t iterations) const {
    static const fs::path hooks = companion_file("libassay_gbench_preload.so");
    launch.arguments.insert(
        launch.arguments.end(),
        {"--benchmark_filter=" + filter_for_exactly(name_), "--benchmark_min_time=" + min_time,
         fmt::format("--benchmark_repetitions={}", repetitions), "--benchmark_out_format=json",
         "--benchmark_out=" + (results / kResultsFile).string()});
    launch.uses_channel = true;
    launch.environment[protocol::kChannelVariable] = std::to_string(protocol::kChannelDescriptor);
    launch.environment[protocol::kIterationsVariable] = fmt::format(" {}", iterations);
    add_preload(hooks, launch.environment);
  }

  // Lets the library grow its iteration count by itself, and watches.
  Trial run_calibration(ArmRunner& runner) const {
    Launch launch = runner.launch();
    add_flags(launch, runner.results(), "0.001", 1, 0);
    Trial trial;
    const Process process = run_trial(runner, launch, [&] { trial = watch_turns(runner); });
    const GbenchCase result = read_result(runner, process);
    if (result.skipped) throw CaseSkipped{};
    if (trial.pace.cost_ns == 0) {
      const GbenchRun run = runs_of(result).back();
      trial.pace.call_ns = trial.pace.cost_ns = std::max(run.real_ns, run.cpu_ns) * result.threads;
    }
    return trial;
  }

  Trial watch_turns(ArmRunner& runner) const {
    std::vector<std::int64_t> no_batches;
    const auto ready = runner.await_report(no_batches);
    if (!ready) return {};
    Trial trial{{.process_setup_ns = nanoseconds_since(runner.launcher().started_at())}, ready->abilities};
    const protocol::Order order{source_.allows_turns() ? protocol::Action::turn : protocol::Action::finish};
    for (int turn = 0;; ++turn) {
      runner.send(order);
      const auto report = runner.await_report(no_batches);
      if (!report) return trial;
      learn_call_cost(*report, trial.pace);
      // The first turn's set-up came before `ready`. The shortest is the one that nothing else interrupted.
      if (turn == 1 || report->setup_ns < trial.pace.turn_setup_ns)
        trial.pace.turn_setup_ns = report->setup_ns;
    }
  }

  // Exit 0 proves nothing: the library also exits with it after an error, or when nothing matched.
  GbenchCase read_result(ArmRunner& runner, const Process& process) const {
    const fs::path file = runner.results() / kResultsFile;
    const std::string text = try_read_file(file).value_or("");
    fs::remove(file);
    std::vector<GbenchCase> cases;
    try {
      if (!trim(text).empty()) cases = read_gbench_results(text).cases;
    } catch (const Error& error) {
      runner.fail(FailureKind::nothing_measured,
                  fmt::format("The benchmark's results are unreadable: {}.", error.what()), process);
    }
    const auto found =
        std::find_if(cases.begin(), cases.end(), [&](const auto& each) { return each.name == name_; });
    const GbenchCase* result = found != cases.end() ? &*found : cases.size() == 1 ? cases.data() : nullptr;
    if (result != nullptr && result->error) {
      runner.fail(FailureKind::benchmark_error,
                  fmt::format("The benchmark reported an error: {}.", *result->error), process);
    }
    if (result == nullptr || (!result->skipped && runs_of(*result).empty())) {
      runner.fail(FailureKind::nothing_measured,
                  fmt::format("The program wrote no result for {}. Does its main() pass its arguments to "
                              "benchmark::Initialize?",
                              name_),
                  process);
    }
    return *result;
  }

  std::string name_;
  SourceSettings source_;
  Steering steering_ = Steering::none;
  bool by_turns_ = false;
  double cost_ns_ = 0;
};

}  // namespace

std::unique_ptr<Adapter> make_gbench_adapter(const WorkloadFacts& workload) {
  return std::make_unique<GbenchAdapter>(workload);
}

}  // namespace assay
