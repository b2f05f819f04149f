// Takes over the benchmarks of Catch2. The first time that the library calls a body, all of its loops are
// made. The library's own calls are answered with made-up times, and run nothing.

#include <algorithm>
#include <array>

#include "harness/guest/client/libraries/benchmark_loops.hpp"
#include "harness/guest/client/libraries/catch2_bodies.hpp"
#include "harness/guest/client/libraries/catch2_unit_tests.hpp"
#include "harness/guest/client/libraries/hooks.hpp"
#include "harness/guest/client/libraries/journal.hpp"

namespace assay::client {
namespace {

// Catch::Benchmark::Detail::ChronometerModel.
struct Catch2Meter {
  using Function = void(Catch2Meter*);

  Function* const* vtable;
  std::int64_t started_ns;
  std::int64_t finished_ns;
};

constexpr std::array<Catch2Meter::Function*, 2> kMeterFunctions{[](Catch2Meter*) { benchmark_loops.start(); },
                                                                [](Catch2Meter*) { benchmark_loops.stop(); }};

// Before its first benchmark, Catch2 studies the clock for most of a second. It begins with exactly this many
// readings in one place. From there to the first body, a clock that races ends the study at once.
constexpr std::int64_t kReadingsThatBeginStudy = 10'001;
constexpr std::int64_t kRacingStepNs = 100'000;

struct ClockStudy {
  const void* caller;
  std::int64_t readings;
  std::int64_t racing_ns;  // 0 until it races
};

bool awaits_clock_study = false;
[[gnu::tls_model("initial-exec")]] thread_local ClockStudy clock_study{};

// A sample lasts a thousand readings of the clock.
std::int64_t catch2_sample_ns() {
  constexpr int kTries = 5;
  constexpr int kReadings = 50;
  static std::int64_t shortest_ns = 0;
  const bool is_known = shortest_ns > 0;
  for (int attempt = 0; !is_known && attempt < kTries; ++attempt) {
    const std::int64_t first_ns = read_clock(CLOCK_MONOTONIC);
    std::int64_t last_ns = first_ns;
    for (int reading = 0; reading < kReadings; ++reading) last_ns = read_clock(CLOCK_MONOTONIC);
    const std::int64_t sample_ns = std::max<std::int64_t>(last_ns - first_ns, kReadings) * 1000 / kReadings;
    shortest_ns = attempt == 0 ? sample_ns : std::min(shortest_ns, sample_ns);
  }
  return shortest_ns;
}

void run_catch2_benchmark(const void* instance) {
  __atomic_store_n(&awaits_clock_study, false, __ATOMIC_RELAXED);
  Catch2Call** slot = *static_cast<Catch2Call** const*>(instance);
  Catch2Body& body = *std::ranges::find(catch2_bodies(), slot, &Catch2Body::slot);
  body.was_reached = true;
  const library::Request& request = *runner_request();
  benchmark_loops.begin(body.type_name,
                        {.loops = request.catch2_samples,
                         .loop_ns = catch2_sample_ns(),
                         .warm_up_ns = request.catch2_warm_up_ns},
                        unreached_catch2_bodies());
  Catch2Meter meter{kMeterFunctions.data()};
  while (const std::int64_t calls = benchmark_loops.next())
    body.call(instance, {&meter, static_cast<int>(calls)});
}

// The library begins each benchmark with a loop of one call. Calls that seem this quick make all its other
// loops longer.
void answer_catch2_call(const void* instance, Catch2Chronometer chronometer) {
  constexpr std::int64_t kMadeUpCallNs = 16;
  if (chronometer.runs == 1) run_catch2_benchmark(instance);
  auto& meter = *static_cast<Catch2Meter*>(chronometer.meter);
  meter.started_ns = 0;
  meter.finished_ns = chronometer.runs * kMadeUpCallNs;
}

[[gnu::constructor(102)]] void hook_catch2() {
  if (runner_request() == nullptr) return;
  hook_catch2_bodies(answer_catch2_call);
  if (catch2_bodies().empty()) return;
  awaits_clock_study = true;
  write_to_journal({.event = library::Event::loaded, .unreached_bodies = unreached_catch2_bodies()});
  if (runner_request()->skips_unit_tests != 0) empty_catch2_unit_tests(catch2_bodies().size());
}

}  // namespace

std::optional<std::int64_t> catch2_clock_reading(const void* caller) {
  if (!__atomic_load_n(&awaits_clock_study, __ATOMIC_RELAXED)) return std::nullopt;
  ClockStudy& study = clock_study;
  if (study.racing_ns != 0) return study.racing_ns += kRacingStepNs;
  if (caller != study.caller) {
    if (study.readings == kReadingsThatBeginStudy)
      return study.racing_ns = read_clock(CLOCK_MONOTONIC) + kReadingsThatBeginStudy * kRacingStepNs;
    study = {caller};
  }
  ++study.readings;
  return std::nullopt;
}

}  // namespace assay::client
