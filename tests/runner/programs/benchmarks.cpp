// Benchmarks behind a main() of their own, which prints and has an argument: benchmarks [SCALE]. SCALE
// multiplies the work, so that one program can be both arms.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <limits>

#include "tests/runner/programs/brief_benchmarks.hpp"
#include "tests/runner/programs/work.hpp"

namespace {

std::int64_t scale = 1;

[[gnu::noinline]] std::uint64_t timed_work() { return churn(10'000 * scale); }
[[gnu::noinline]] std::uint64_t untimed_work(std::int64_t steps) { return churn(steps) + 1; }

void work(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) timed_work();
}

void logged(benchmark::State& state) {
  work(state);
  log_line(std::to_string(scale) + " " + std::to_string(state.iterations()));
}

void counters(benchmark::State& state) {
  work(state);
  state.counters["misses"] = 100.0 * scale;
  state.counters["undefined"] = std::numeric_limits<double>::quiet_NaN();
  state.SetItemsProcessed(state.iterations());
  state.SetLabel("a \"label\"");
}

void paused(benchmark::State& state) {
  untimed_work(100'000);
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    untimed_work(200'000);
    state.ResumeTiming();
    timed_work();
  }
}

void batches(benchmark::State& state) {
  while (state.KeepRunningBatch(7)) {
    for (int i = 0; i < 7; ++i) timed_work();
  }
}

void costly_setup(benchmark::State& state) {
  untimed_work(20'000'000);
  work(state);
}

void manual(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(0.001 * scale);
}

void linear(benchmark::State& state) {
  work(state);
  state.SetComplexityN(state.range(0));
}

void errored(benchmark::State& state) { state.SkipWithError("no input file"); }

void errored_in_loop(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    state.SkipWithError("lost the device");
    break;
  }
}

void aborts(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) std::abort();
}

class Table : public benchmark::Fixture {
 public:
  using benchmark::Fixture::SetUp;
  void SetUp(benchmark::State& state) override { rows_ = state.range(0); }

 protected:
  std::int64_t rows_ = 0;
};

BENCHMARK_DEFINE_F(Table, scan)(benchmark::State& state) {
  work(state);
  state.counters["rows"] = rows_;
}

void register_benchmarks() {
  BENCHMARK(work);
  BENCHMARK(logged);
  BENCHMARK(counters);
  BENCHMARK(paused);
  BENCHMARK(batches);
  BENCHMARK(costly_setup);
  BENCHMARK(manual)->UseManualTime();
  BENCHMARK(errored)->Name("bad/errored");
  BENCHMARK(errored_in_loop)->Name("bad/errored_in_loop");
  BENCHMARK(aborts)->Name("bad/aborts");
  BENCHMARK(work)->Name("set/threads")->Threads(2);
  BENCHMARK(work)->Name("set/iterations")->Iterations(37);
  BENCHMARK(work)->Name("set/repetitions")->Repetitions(3);
  BENCHMARK(work)->Name("set/both")->Iterations(37)->Repetitions(3);
  BENCHMARK(work)->Name("set/min_time")->MinTime(0.005);
  BENCHMARK(work)->Name("set/aggregates")->Repetitions(3)->ReportAggregatesOnly();
  BENCHMARK(work)->Name("set/unit")->Unit(benchmark::kMillisecond)->UseRealTime();
  BENCHMARK(linear)->Name("set/complexity")->Arg(8)->Complexity();
  BENCHMARK(work)->Name("odd<std::map<int, char*>>/(a+b)[0];{1}|^$?");
  BENCHMARK(work)->Name("odd \"quoted\" back\\slash ü");
  BENCHMARK(work)->Name("odd.");
  BENCHMARK(errored)->Name("odds");  // what the last name would match as a regex
  BENCHMARK(work)->Name("only/" + std::to_string(scale));
}

}  // namespace

BENCHMARK_REGISTER_F(Table, scan)->Arg(64);

int main(int argc, char** argv) {
  std::printf("Benchmarks of the test suite\nprocess %d\n", ::getpid());
  std::fflush(stdout);
  initialise_briefly(argc, argv, scale);
  register_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
