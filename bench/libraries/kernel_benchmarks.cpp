// The kernels of bench/gate as benchmarks of Catch2 or, with -DWITH_NANOBENCH, of nanobench. A call does as
// many units as the variable UNITS says. All four run in one function, so the later ones have siblings.

#ifdef WITH_NANOBENCH
#define ANKERL_NANOBENCH_IMPLEMENT
#include <nanobench.h>
#elif __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <iostream>
#include <string>

#include "bench/gate/kernels.hpp"

namespace {

std::function<void()> make_call(std::string_view kernel) {
  const char* setting = std::getenv("UNITS");
  return [unit = gate::make_unit(kernel), units = setting != nullptr ? std::atoi(setting) : 100] {
    for (int i = 0; i < units; ++i) unit();
  };
}

}  // namespace

#ifdef WITH_NANOBENCH
int main() {
  ankerl::nanobench::Bench bench;
  bench.output(nullptr);
  for (const auto kernel : gate::kKernels) bench.run(std::string(kernel), make_call(kernel));
  bench.render("{{#result}}{{name}} {{median(elapsed)}}\n{{/result}}", std::cout);
}
#else
TEST_CASE("kernels", "[!benchmark]") {
  for (const auto kernel : gate::kKernels) {
    const auto call = make_call(kernel);
    BENCHMARK(std::string(kernel)) { call(); };
  }
}
#endif
