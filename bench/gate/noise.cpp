// gate_noise SECONDS: bursts of load, like a neighbour's build. For each core a thread is busy for 10 to 300
// ms, then idle for as long on average, alternating between arithmetic and sweeping 16 MiB of memory.

#include <chrono>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

void make_noise(unsigned seed, Clock::time_point end) {
  std::mt19937 random(seed);
  const auto a_while = [&] { return std::chrono::milliseconds(10 + random() % 291); };
  std::vector<unsigned> memory(4 << 20);
  for (bool sweeps = false; Clock::now() < end; sweeps = !sweeps) {
    std::size_t at = 0;
    for (const auto burst_end = Clock::now() + a_while(); Clock::now() < burst_end;) {
      for (int i = 0; i < 1000; ++i) memory[at = (at + (sweeps ? 16 : 0)) % memory.size()] += random();
    }
    asm volatile("" : : "r"(memory.data()) : "memory");
    std::this_thread::sleep_for(a_while());
  }
}

}  // namespace

int main(int argc, char** argv) {
  const auto end = Clock::now() + std::chrono::seconds(argc > 1 ? std::atoi(argv[1]) : 10);
  std::vector<std::jthread> threads;
  for (unsigned core = 0; core < std::thread::hardware_concurrency(); ++core)
    threads.emplace_back(make_noise, core, end);
}
