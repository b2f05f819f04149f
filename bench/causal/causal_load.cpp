// causal_load MARK STEPS: two threads each pass a mark or a lock of their own after every STEPS
// multiplications, of about 1.5 ns each. MARK is none, progress, span or lock.

#include <assay/causal.hpp>
#include <cstdio>
#include <mutex>
#include <string_view>
#include <thread>

namespace {

constexpr long kStepsPerThread = 40'000'000;
constexpr long kBatches = 100;

[[gnu::noinline]] std::uint64_t multiply(std::uint64_t state, long steps) {
  for (long step = 0; step < steps; ++step) {
    state *= 6364136223846793005U;
    asm volatile("" : "+r"(state));
  }
  return state;
}

void repeat(long steps, auto item) {
  std::uint64_t state = 1;
  for (long batch = 0; batch < kBatches; ++batch) {
    for (long left = kStepsPerThread / kBatches; left > 0; left -= steps) state = item(state);
    ASSAY_PROGRESS("batches");
  }
}

bool work(std::string_view mark, long steps) {
  std::mutex mutex;
  if (mark == "none") {
    repeat(steps, [&](std::uint64_t state) { return multiply(state, steps); });
  } else if (mark == "progress") {
    repeat(steps, [&](std::uint64_t state) {
      ASSAY_PROGRESS("items");
      return multiply(state, steps);
    });
  } else if (mark == "span") {
    repeat(steps, [&](std::uint64_t state) {
      ASSAY_LATENCY("items");
      return multiply(state, steps);
    });
  } else if (mark == "lock") {
    repeat(steps, [&](std::uint64_t state) {
      const std::lock_guard lock(mutex);
      return multiply(state, steps);
    });
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const long steps = argc == 3 ? std::atol(argv[2]) : 0;
  if (steps > 0) {
    const std::jthread other(work, argv[1], steps);
    if (work(argv[1], steps)) return 0;
  }
  std::fputs("usage: causal_load none|progress|span|lock STEPS\n", stderr);
  return 2;
}
