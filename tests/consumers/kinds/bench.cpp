#include <benchmark/benchmark.h>

#include <cstdio>

namespace {

void count(benchmark::State& state) {
  int total = 0;
  while (state.KeepRunning()) benchmark::DoNotOptimize(++total);
  state.counters["widgets"] = 42;
  state.SetLabel("a label");
}

}  // namespace

int main(int argc, char** argv) {
  std::puts("A banner, which is not a case");
  benchmark::RegisterBenchmark("count", count);
  benchmark::RegisterBenchmark(R"(odd ;[ "\ ${x} $<1:y> # é ]] @z@)", count);
  benchmark::RegisterBenchmark("left_out", count);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  std::puts("Goodbye");
}
