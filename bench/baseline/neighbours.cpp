// Cases with known changes, in turn with cases that use as much cache or memory as they can. With the
// argument `candidate`, the changes are made. Both arms run the same machine code at the same addresses.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t kKibibyte = 1024;
constexpr std::size_t kMebibyte = 1024 * kKibibyte;

struct alignas(64) Line {
  std::uint64_t next = 0;
};

void compute(benchmark::State& state, std::size_t steps) {
  for (auto _ : state) {
    std::uint64_t hash = 1;
    for (std::size_t step = 0; step < steps; ++step) hash = (hash ^ step) * 0x100000001b3;
    benchmark::DoNotOptimize(hash);
  }
}

// Each load waits for the one before, in a random cycle through the table. A turn goes on where the last
// ended.
void chase(benchmark::State& state, std::size_t bytes, std::size_t loads) {
  static const std::vector<Line> kTable = [&] {
    std::vector<Line> lines(bytes / sizeof(Line));
    std::mt19937 random;
    for (std::size_t i = 1; i < lines.size(); ++i) lines[i].next = std::exchange(lines[random() % i].next, i);
    return lines;
  }();
  static std::uint64_t at = 0;
  for (auto _ : state) {
    for (std::size_t load = 0; load < loads; ++load) at = kTable[at].next;
    benchmark::DoNotOptimize(at);
  }
}

// Writes to every cache line in turn.
void sweep(benchmark::State& state, std::size_t bytes) {
  static std::vector<Line> table(bytes / sizeof(Line));
  static std::size_t at = 0;
  for (auto _ : state) {
    for (int line = 0; line < 4096; ++line) ++table[at = at + 1 == table.size() ? 0 : at + 1].next;
    benchmark::ClobberMemory();
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const bool is_candidate = argc > 2 && std::string_view(argv[2]) == "candidate";
  const auto either = [&](std::size_t before, std::size_t after) { return is_candidate ? after : before; };
  for (int copy = 0; copy < (argc > 1 ? std::atoi(argv[1]) : 1); ++copy) {
    const auto add = [&](const std::string& kind, auto function, auto... arguments) {
      benchmark::RegisterBenchmark((kind + "/" + std::to_string(copy)).c_str(), function, arguments...);
    };
    add("same_compute", compute, 4000);
    add("slower_compute", compute, either(4000, 4200));
    add("same_chase", chase, 2 * kMebibyte, 1000);
    add("same_sweep", sweep, 4 * kMebibyte);
    add("slower_chase", chase, 2 * kMebibyte, either(1000, 1100));
    add("slower_by_table", chase, either(256 * kKibibyte, 4 * kMebibyte), 1000);
    add("same_stream", sweep, 64 * kMebibyte);
  }
  benchmark::RunSpecifiedBenchmarks();
}
