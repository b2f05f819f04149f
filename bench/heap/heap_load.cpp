// Loads that do nothing but allocate, for measuring heap profilers.
//
//   heap_load churn ALLOCATIONS [THREADS]
//     Each block comes and goes at the end of its own descent, 30 frames deep, by one of 64 paths. 1024
//     blocks are live.
//   heap_load peaks ALLOCATIONS STACKS
//     Keeps one block from each of STACKS stacks, then times allocations that are each a new peak.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "bench/heap/load_report.hpp"

namespace {

constexpr int kDepth = 30;

struct Job {
  char** slot;
  std::size_t size;
  bool frees;
};

thread_local volatile unsigned returns = 0;

// The low bits of `path` choose the call site at each level, innermost last.
template <int Level>
[[gnu::noinline]] void descend(std::uint32_t path, const Job& job) {
  if constexpr (Level == 1) {
    if (job.frees) delete[] * job.slot;
    *job.slot = new char[job.size];
    **job.slot = 1;
  } else if ((path & 1) != 0) {
    descend<Level - 1>(path >> 1, job);
    returns = 1;
  } else {
    descend<Level - 1>(path >> 1, job);
    returns = 2;
  }
}

void churn(long allocations) {
  std::array<char*, 1024> live{};
  std::uint64_t random = 1;
  for (long i = 0; i < allocations; ++i) {
    random = random * 6364136223846793005 + 1442695040888963407;
    descend<kDepth>(random >> 58, {&live[i % live.size()], 16 + (random >> 40 & 255), true});
  }
  for (const char* block : live) delete[] block;
}

void churn_on_threads(long allocations, long count) {
  std::vector<std::thread> threads;
  for (long i = 1; i < count; ++i) threads.emplace_back(churn, allocations / count);
  churn(allocations / count);
  for (std::thread& thread : threads) thread.join();
}

void keep_blocks(long count, long stacks) {
  static char* last = nullptr;
  for (long i = 0; i < count; ++i) descend<kDepth>(i % stacks, {&last, 16, false});
}

}  // namespace

int main(int argc, char** argv) {
  const std::string load = argc > 2 ? argv[1] : "";
  const long spread = argc > 3 ? std::atol(argv[3]) : 1;
  if ((load != "churn" && load != "peaks") || spread < 1) {
    std::fputs("usage: heap_load churn ALLOCATIONS [THREADS] | peaks ALLOCATIONS STACKS\n", stderr);
    return 2;
  }
  if (load == "peaks") keep_blocks(spread, spread);

  time_and_report([&] {
    if (load == "peaks") {
      keep_blocks(std::atol(argv[2]), 1);
    } else {
      churn_on_threads(std::atol(argv[2]), spread);
    }
  });
}
