// A generated case as a Google Benchmark case.
#include <benchmark/benchmark.h>

#include "habits.hpp"
#include "team.hpp"

namespace {

differential::Spec spec;
bool is_tracking = false;

// Calls take four times as long while it tracks, as they do under a real one.
struct Tracker : benchmark::MemoryManager {
  void Start() override { is_tracking = true; }
  // NOLINTBEGIN(modernize-use-override): which of the two is virtual depends on the library's version.
  void Stop(Result* /*result*/) { is_tracking = false; }
  void Stop(Result& /*result*/) { is_tracking = false; }
  // NOLINTEND(modernize-use-override)
};

void run_loop(benchmark::State& state) {
  differential::Loop loop(spec);
  const auto iterate = [&] {
    if (spec.paused_ns > 0) {
      state.PauseTiming();
      differential::work(spec.paused_ns);
      state.ResumeTiming();
    }
    if (is_tracking) differential::work(3 * spec.call_ns);
    const double began_s = spec.cycle_counter ? differential::seconds_by_cycle_counter() : 0;
    loop.call();
    if (spec.cycle_counter) state.SetIterationTime(differential::seconds_by_cycle_counter() - began_s);
  };
  if (spec.batch > 0) {
    while (state.KeepRunningBatch(spec.batch)) {
      for (std::int64_t i = 0; i < spec.batch; ++i) iterate();
    }
  } else {
    for ([[maybe_unused]] auto iteration : state) iterate();
  }
  if (spec.counters) {
    state.SetBytesProcessed(state.iterations() * 64);
    state.counters["rows"] = {static_cast<double>(state.iterations()), benchmark::Counter::kAvgIterations};
  }
}

void generated(benchmark::State& state) {
  differential::work(spec.setup_ns);
  run_loop(state);
}

struct Prepared : benchmark::Fixture {
  using Fixture::SetUp;
  void SetUp(benchmark::State& /*state*/) override { differential::work(spec.setup_ns); }
};

BENCHMARK_DEFINE_F(Prepared, generated)(benchmark::State& state) { run_loop(state); }

void configure(benchmark::internal::Benchmark* settings) {
  if (spec.fixed_calls) settings->Iterations(spec.calls);
  if (spec.repetitions > 0) settings->Repetitions(static_cast<int>(spec.repetitions));
  if (spec.min_time > 0) settings->MinTime(spec.min_time);
  if (spec.real_time) settings->UseRealTime();
  if (spec.cycle_counter) settings->UseManualTime();
  if (spec.threads > 0) settings->Threads(static_cast<int>(spec.threads));
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  spec = differential::parse_spec(argc, argv);
  if (spec.fixture) {
    BENCHMARK_REGISTER_F(Prepared, generated)->Apply(configure);
  } else {
    BENCHMARK(generated)->Apply(configure);
  }
  static Tracker tracker;
  if (spec.memory_manager) benchmark::RegisterMemoryManager(&tracker);
  benchmark::RunSpecifiedBenchmarks();
}
