// No package has this header; ASSAY_NANOBENCH names it for the tests.
#if __has_include(<nanobench.h>)

#include <nanobench.h>

#include <chrono>
#include <stdexcept>
#include <vector>

#include "work.hpp"

using ankerl::nanobench::Bench;

int main() {
  const int steps = setting("STEPS", 2000);
  const int batch = setting("BATCH", 10);
  Bench().run("spin", [&] { timed_work(steps); });
  if (has_fault("exit code")) return 3;

  Bench quiet;
  quiet.output(nullptr).title("quiet").warmup(3).minEpochIterations(20);
  quiet.run("allocate", [] { allocate(1); });
  quiet.run("allocate", [] { allocate(2); });
  if (quiet.warmup() != 3 || quiet.epochIterations() != 0 || quiet.epochs() != 11) return 4;

  Bench().batch(batch).unit("item").run("batch", [&] {
    allocate(3 * batch);
    timed_work(200 * batch);
  });
  for (const int n : {4, 5}) Bench().complexityN(n).run("sized", [&] { allocate(n); });

  std::vector<int> inputs(5 * 100, 6);
  std::size_t used = 0;
  Bench().epochs(5).epochIterations(100).run("fixed", [&] { allocate(inputs.at(used++)); });

#ifndef ANKERL_NANOBENCH_DISABLE_PERF_COUNTERS
  Bench().run("reads the clock", [] {
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
    while (std::chrono::steady_clock::now() < until) continue;
  });
#endif
#if ANKERL_NANOBENCH_VERSION_MINOR >= 4
  Bench().setup([] { allocate(100); }).run("set up", [] { allocate(7); });
#endif
#if ANKERL_NANOBENCH_VERSION_MINOR >= 6
  for (const int n : {8, 9})
    Bench().compare(
        "left", [&] { allocate(n); }, "right", [&] { allocate(10 * n); });
#endif
}

#endif
