// gate_benchmarks UNITS [Google Benchmark flags]: each kernel as a benchmark whose iteration does UNITS
// units. The case "threaded" sorts on two threads.

#include <benchmark/benchmark.h>

#include <cstdlib>

#include "bench/gate/kernels.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const int units = argc > 1 ? std::atoi(argv[1]) : 100;
  for (const auto kernel : gate::kKernels) {
    benchmark::RegisterBenchmark(
        kernel.data(), [kernel, units, unit = std::function<void()>()](benchmark::State& state) mutable {
          if (!unit) unit = gate::make_unit(kernel);
          for ([[maybe_unused]] auto iteration : state) {
            for (int i = 0; i < units; ++i) unit();
          }
        });
  }
  benchmark::RegisterBenchmark("threaded", [units](benchmark::State& state) {
    const auto unit = gate::make_unit("sort");
    for ([[maybe_unused]] auto iteration : state) {
      for (int i = 0; i < units; ++i) unit();
    }
  })->Threads(2);
  benchmark::RunSpecifiedBenchmarks();
}
