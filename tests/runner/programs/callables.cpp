// Callables behind a main() of their own: callables [SCALE [NAME...]]. SCALE multiplies the work, so that one
// program can be both arms.

#include <unistd.h>

#include <assay/workload.hpp>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <thread>
#include <utility>

#include "tests/runner/programs/work.hpp"

namespace {

std::int64_t scale = 1;

[[gnu::noinline]] std::uint64_t timed_work() { return churn(10'000 * scale); }
[[gnu::noinline]] std::uint64_t untimed_work(std::int64_t steps) { return churn(steps) + 1; }

}  // namespace

ASSAY_WORKLOAD("work", workload) { workload.measure(timed_work); }

ASSAY_WORKLOAD("tiny", workload) {
  workload.measure([] { return churn(1); });
}

ASSAY_WORKLOAD("logged", workload) {
  log_line("begin " + std::to_string(scale));
  std::int64_t calls = 0;
  workload.measure([&] { return ++calls + timed_work(); });
  log_line("end " + std::to_string(scale) + " " + std::to_string(calls));
}

ASSAY_WORKLOAD("surrounded", workload) {
  untimed_work(10'000'000);
  workload.measure([] { return timed_work() + timed_work(); },
                   [](std::uint64_t /*result*/) { return untimed_work(40'000) != 0; });
}

ASSAY_WORKLOAD("thirty thousand", workload) {
  workload.calls(30'000).measure([] { return churn(100); },
                                 [](std::uint64_t result) { return result == churn(100); });
}

ASSAY_WORKLOAD("lazy table", workload) {
  workload.measure([] {
    static const std::uint64_t table = untimed_work(150'000'000);
    return table + timed_work();
  });
}

ASSAY_WORKLOAD("cold start", workload) {
  workload.measure([is_first = true]() mutable {
    if (std::exchange(is_first, false) && scale > 1)
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return churn(20'000);
  });
}

// No brief process gets as far as the calls that differ.
ASSAY_WORKLOAD("late", workload) {
  std::int64_t calls = 0;
  workload.measure([&] { return churn(++calls > 5'000 ? 20'000 * scale : 20'000); });
}

ASSAY_WORKLOAD("sleep", workload) {
  workload.measure([] {
    churn(100'000);
    if (scale > 1) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  });
}

ASSAY_WORKLOAD("two threads", workload) {
  workload.measure([] { std::thread(untimed_work, 500'000).join(); });
}

ASSAY_WORKLOAD("bad/every tenth", workload) {
  std::int64_t calls = 0;
  workload.calls(30'000).measure([&] { return ++calls; }, [](std::int64_t call) { return call % 10 != 0; });
}

ASSAY_WORKLOAD("bad/check without result", workload) {
  workload.measure([] { timed_work(); }, [] { return false; });
}

ASSAY_WORKLOAD("bad/throws", workload) {
  workload.measure([] { throw std::runtime_error("the matrix is singular"); });
}

ASSAY_WORKLOAD("bad/aborts", workload) {
  workload.measure([] {
    std::fputs("about to abort\n", stderr);
    std::abort();
  });
}

ASSAY_WORKLOAD("bad/exits", workload) {
  workload.measure([] { ::_exit(0); });
}

ASSAY_WORKLOAD("bad/measures nothing", workload) { static_cast<void>(workload); }

ASSAY_WORKLOAD("bad/measures twice", workload) {
  workload.measure(timed_work);
  workload.measure(timed_work);
}

ASSAY_WORKLOAD("bad/twin", workload) { workload.measure(timed_work); }
ASSAY_WORKLOAD("bad/twin", workload) { workload.measure(timed_work); }

// Calibration makes fewer calls than it takes to get stuck.
ASSAY_WORKLOAD("hangs late", workload) {
  std::int64_t calls = 0;
  workload.measure([&] {
    if (++calls == 2000 && scale > 1) ::pause();
    return churn(10'000);
  });
}

int main(int argc, char** argv) {
  if (argc > 1) scale = std::atoll(argv[1]);
  assay::add_workload(
      "only/" + std::to_string(scale), [](assay::Workload& workload) { workload.measure(timed_work); },
      "Named after the scale");
  return argc > 1 ? assay::run_workloads(argc - 1, argv + 1) : assay::run_workloads(argc, argv);
}
