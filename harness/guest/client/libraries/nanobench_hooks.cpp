// Steers the benchmarks of nanobench. Each run begins by asking for a variable, and each epoch lies between
// switching a performance counter on and off. The library gets a dummy counter, and reads the length of its
// epochs from a stand-in for its Bench.

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <limits>

#include "harness/guest/client/libraries/benchmark_loops.hpp"
#include "harness/guest/client/libraries/hooks.hpp"
#include "harness/guest/client/libraries/journal.hpp"
#include "harness/guest/client/libraries/nanobench_objects.hpp"

namespace assay::client {
namespace {

constexpr const char* kUnknownVersion =
    "this nanobench is not one that Assay knows; it needs 4.3 to 4.6, with libc++ or libstdc++'s C++11 ABI";

// The library switches a new counter on and off this often, to learn what that costs.
constexpr int kCalibrationRounds = 102;

int dummy_counter = -1;
int calibration_rounds_left = 0;

// The run that is open.
struct SteeredRun {
  NanobenchRun objects;
  NanobenchSettings own_settings;
  std::int64_t calls;  // of this epoch or the coming one
  std::int64_t epochs_done;
  bool is_in_epoch;
};

SteeredRun steered;
[[gnu::tls_model("initial-exec")]] thread_local bool is_steering = false;

// Without an output, the library reads only the settings of it.
std::array<std::uint64_t, 128> stand_in_bench;

NanobenchSettings& stand_in_settings() {
  const std::size_t word = steered.objects.config.settings_offset / sizeof(std::uint64_t);
  return *reinterpret_cast<NanobenchSettings*>(&stand_in_bench[word]);
}

void begin_epoch() {
  NanobenchLogic& logic = *steered.objects.logic;
  if (steered.epochs_done == 0) {
    *steered.objects.config.settings = steered.own_settings;
    stand_in_settings() = {.batch = 1, .epochs = std::numeric_limits<std::int64_t>::max()};
    logic.bench = stand_in_bench.data();
  }
  if (logic.iterations != steered.calls) {
    give_up(dummy_counter >= 0 ? kUnknownVersion
                               : "a benchmark reads the clock, so its epochs cannot be told apart; build it "
                                 "without ANKERL_NANOBENCH_DISABLE_PERF_COUNTERS");
  }
  steered.is_in_epoch = true;
  benchmark_loops.start();
}

void end_epoch() {
  benchmark_loops.stop();
  steered.is_in_epoch = false;
  ++steered.epochs_done;
  const std::int64_t next_calls = benchmark_loops.next();
  if (next_calls == 0) {
    stand_in_settings().epochs = steered.epochs_done;
    is_steering = false;
    return;
  }
  // Only the library's own step to the next epoch may set the count that `begin_epoch` checks.
  if (next_calls == steered.calls) ++steered.objects.logic->iterations;
  stand_in_settings().epoch_iterations = steered.calls = next_calls;
}

// Its first epoch is to have no iterations, which ends it.
void skip_run() {
  is_steering = false;
  stand_in_settings() = {.batch = 1, .epochs = 1};
  steered.objects.logic->bench = stand_in_bench.data();
  steered.objects.logic->epoch_ns = 0;
}

void do_nothing(void* /*context*/, std::uint64_t /*calls*/) {}

void run_original(void* context, std::uint64_t calls) {
  const auto& original = *static_cast<NanobenchOperation*>(context);
  original.run(original.context, calls);
}

// The first epoch of a comparison runs each alternative as a benchmark. Its operations are then replaced,
// which also tells its later epochs from those of the next comparison.
void take_over_comparison() {
  static std::array<NanobenchOperation, 1000> originals;
  const auto comparison = find_nanobench_comparison();
  if (!comparison) give_up(kUnknownVersion);
  const auto& [operations, names, config] = *comparison;
  if (operations[0].run == do_nothing || operations[0].run == run_original) return;

  constexpr std::int64_t kUsualResolutionNs = 30;
  const NanobenchSettings& settings = *config.settings;
  const std::int64_t epoch_ns =
      std::max(std::min(kUsualResolutionNs * settings.clock_resolution_multiple, settings.max_epoch_ns),
               settings.min_epoch_ns);
  for (std::size_t i = 0; i < operations.size(); ++i) {
    benchmark_loops.begin(config.full_name(comparison->name_of(i)), config.own_run(epoch_ns));
    while (const std::int64_t calls = benchmark_loops.next()) {
      benchmark_loops.start();
      run_original(&operations[i], calls);
      benchmark_loops.stop();
    }
    originals[i] = operations[i];
    const bool is_result_needed = runner_request()->later_sibling_ns == library::kNoLimit;
    operations[i] = {is_result_needed ? run_original : do_nothing, &originals[i]};
  }
}

}  // namespace

// The library is about to read its first epoch's length from the real Bench.
void begin_nanobench_run() {
  const auto run = find_nanobench_run();
  if (!run) give_up(kUnknownVersion);
  const NanobenchConfig& config = run->config;
  benchmark_loops.begin(config.full_name(config.name), config.own_run(run->logic->epoch_ns));
  steered = {*run, *config.settings, benchmark_loops.next()};
  if (steered.calls == 0) return skip_run();
  config.settings->warmup = 0;
  config.settings->epoch_iterations = steered.calls;
  is_steering = true;
}

std::optional<int> open_nanobench_counter(const perf_event_attr& attributes, int group) {
  constexpr std::uint64_t kFormat =
      PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  if (attributes.read_format != kFormat || attributes.sample_period != 0 || group != dummy_counter)
    return std::nullopt;
  if (dummy_counter >= 0) {
    errno = ENOENT;
    return -1;
  }
  calibration_rounds_left = kCalibrationRounds;
  return dummy_counter = ::open("/dev/zero", O_RDONLY | O_CLOEXEC);
}

bool control_nanobench_counter(int descriptor, unsigned long request) {
  if (descriptor < 0 || descriptor != dummy_counter) return false;
  const bool switches_on = request == PERF_EVENT_IOC_ENABLE;
  const bool switches_off = request == PERF_EVENT_IOC_DISABLE;
  if (calibration_rounds_left > 0) {
    if (switches_off) --calibration_rounds_left;
  } else if (switches_on) {
    is_steering ? begin_epoch() : take_over_comparison();
  } else if (switches_off && is_steering) {
    end_epoch();
  }
  return true;
}

// Built without counters, the library only reads the clock at both ends of an epoch.
void note_nanobench_clock_reading() {
  if (is_steering && dummy_counter < 0) steered.is_in_epoch ? end_epoch() : begin_epoch();
}

}  // namespace assay::client
