// A callable that is just long enough for each call to be timed by itself.

#include <assay/workload.hpp>
#include <chrono>

ASSAY_WORKLOAD("spin", workload) {
  using Clock = std::chrono::steady_clock;
  workload.measure([] {
    for (const auto end = Clock::now() + std::chrono::microseconds(2); Clock::now() < end;) {
    }
  });
}
