// Loads for measuring heap profilers. Prints its loop's wall and CPU seconds, and its peak memory in KiB.
//
//   heap_load churn ALLOCATIONS [THREADS]   each block comes and goes at the end of its own descent, 30
//   frames
//                                           deep, by one of 64 paths; 1024 blocks are live
//   heap_load peaks ALLOCATIONS STACKS      keeps one block from each of STACKS stacks, then times
//   allocations
//                                           that are each a new peak
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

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

// getrusage would report at least the parent's.
long peak_memory_kib() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  long kib = 0;
  status >> kib;
  return kib;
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

  const std::clock_t cpu_start = std::clock();
  const auto start = std::chrono::steady_clock::now();
  if (load == "peaks") {
    keep_blocks(std::atol(argv[2]), 1);
  } else {
    churn_on_threads(std::atol(argv[2]), spread);
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  std::printf("heap_load %.6f %.6f %ld\n", took.count(), cpu_seconds, peak_memory_kib());
}
