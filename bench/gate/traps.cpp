// Slowdowns that fine pairing could hide.
//
//   gate_traps base|slow [Google Benchmark flags]    each trap as a benchmark
//   gate_traps base|slow TRAP CALLS                  one trap as a command

#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <thread>

namespace {

using Call = std::function<void()>;

// About 100 µs for each `amount`.
void compute(double amount) {
  std::uint64_t state = 1;
  for (auto steps = static_cast<long>(amount * 60'000); steps > 0; --steps) {
    state = state * 6364136223846793005 + 1;
    benchmark::DoNotOptimize(state);
  }
}

Call added_sleep(bool slow) {
  return [slow] {
    compute(10);
    if (slow) std::this_thread::sleep_for(std::chrono::microseconds(200));
  };
}

// The same CPU time either way.
Call lost_parallelism(bool slow) {
  return [slow] {
    std::thread helper(compute, 20);
    if (slow) helper.join();
    compute(20);
    if (!slow) helper.join();
  };
}

// The same number of steps through a cycle that fits the second-level cache, or does not. Beside the large
// one, the small one loses its cache too.
Call cache_hungry(bool slow) {
  constexpr std::size_t kLine = 16;
  std::vector<std::uint32_t> order((slow ? 2048 : 384) * 1024 / 64);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  std::vector<std::uint32_t> next(order.size() * kLine);
  for (std::size_t i = 0; i < order.size(); ++i)
    next[order[i] * kLine] = order[(i + 1) % order.size()] * kLine;
  return [next = std::move(next), at = std::uint32_t{0}]() mutable {
    for (int step = 0; step < 10'000; ++step) at = next[at];
    benchmark::DoNotOptimize(at);
  };
}

// Every `period`-th call stalls, for `share` of the time in all.
Call stalls(bool slow, int period, double share) {
  return [=, calls = 0]() mutable { compute(slow && ++calls % period == 0 ? 1 + share * period : 1); };
}

const std::map<std::string, std::function<Call(bool)>>& traps() {
  static const std::map<std::string, std::function<Call(bool)>> all{
      {"added_sleep", added_sleep},
      {"lost_parallelism", lost_parallelism},
      {"cache_hungry", cache_hungry},
      {"rare_stalls", [](bool slow) { return stalls(slow, 1000, 0.10); }},
      {"periodic_stalls", [](bool slow) { return stalls(slow, 40, 0.04); }},
      {"one_sided_setup", [](bool slow) -> Call { return [slow] { compute(slow ? 1.05 : 1); }; }},
  };
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const bool slow = argc > 1 && std::string_view(argv[1]) == "slow";
  if (argc == 4) {
    const Call call = traps().at(argv[2])(slow);
    for (int calls = std::atoi(argv[3]); calls > 0; --calls) call();
    return 0;
  }
  for (const auto& trap : traps()) {
    benchmark::RegisterBenchmark(trap.first.c_str(),
                                 [&trap, slow, call = Call()](benchmark::State& state) mutable {
                                   if (!call) call = trap.second(slow);
                                   // The baseline's set-up would hide the slowdown from anything that times
                                   // or overlaps whole processes.
                                   if (trap.first == "one_sided_setup" && !slow) compute(200);
                                   for ([[maybe_unused]] auto iteration : state) call();
                                 });
  }
  benchmark::RunSpecifiedBenchmarks();
}
