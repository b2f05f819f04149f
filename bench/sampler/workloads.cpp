// The programs on which measure.py compares samplers. Usage: sampler_workloads NAME AMOUNT.
#include <openssl/sha.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "bench/sampler/kernels.hpp"

// glibc's own name for sigaction, which the probe does not wrap.
extern "C" int plain_sigaction(int, const struct sigaction*, struct sigaction*) __asm__("__sigaction");
extern "C" [[gnu::weak]] void assay_probe_timed_begin();
extern "C" [[gnu::weak]] void assay_probe_timed_end(std::uint64_t calls);

namespace {

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

void on_two_threads(void (*work)(int thread, double seconds), double cpu_seconds) {
  std::thread other(work, 1, cpu_seconds / 2);
  work(0, cpu_seconds / 2);
  other.join();
}

}  // namespace

extern "C" {

[[gnu::noinline]] void truth_multiply(std::uint64_t steps) {
  for (std::uint64_t state = 1; steps-- > 0; keep(state)) state = state * state + 3;
}

[[gnu::noinline]] void truth_divide(std::uint64_t steps) {
  for (std::uint64_t state = 1; steps-- > 0; keep(state)) state = ~state / (steps | 1);
}

[[gnu::noinline]] void truth_chase(std::uint64_t steps) {
  static thread_local std::array<std::uint32_t, 1 << 18> table;
  for (std::uint32_t at = 0; steps-- > 0; keep(at)) at = (table[at]++ + at * 40503 + 1) % table.size();
}
}

namespace {

// Three functions take turns of random length and time themselves with the thread's CPU clock. Prints their
// seconds.
void truth(double cpu_seconds) {
  static std::array<std::array<double, 3>, 2> spent{};
  const auto work = [](int thread, double seconds) {
    std::mt19937_64 random(thread);
    constexpr std::array kFunctions{truth_multiply, truth_divide, truth_chase};
    constexpr std::array kLongestTurns{900'000, 40'000, 30'000};
    for (double before = seconds_on(CLOCK_THREAD_CPUTIME_ID); before < seconds;) {
      const std::size_t which = random() % kFunctions.size();
      kFunctions[which](random() % kLongestTurns[which]);
      const double after = seconds_on(CLOCK_THREAD_CPUTIME_ID);
      spent[thread][which] += after - std::exchange(before, after);
    }
  };
  on_two_threads(work, cpu_seconds);
  std::printf("%f %f %f\n", spent[0][0] + spent[1][0], spent[0][1] + spent[1][1], spent[0][2] + spent[1][2]);
}

// Formatting, allocation, sorting, a tree, zlib, and OpenSSL's hand-written assembly.
void mixed_round(std::mt19937_64& random) {
  std::vector<std::string> words(2000);
  for (std::string& word : words)
    word = "item number " + std::to_string(static_cast<double>(random() % 5000) / 7);
  std::sort(words.begin(), words.end());
  std::map<std::string, int> counts;
  std::string text;
  for (const std::string& word : words) text += word + std::to_string(++counts[word]);

  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  std::vector<unsigned char> packed(compressBound(text.size()));
  uLongf size = packed.size();
  keep(compress(packed.data(), &size, bytes, text.size()));
  for (int time = 0; time < 4; ++time) keep(SHA512(bytes, text.size(), packed.data()));
}

void mixed(double rounds) {
  std::mt19937_64 random(1);
  for (int round = 0; round < rounds; ++round) mixed_round(random);
}

void mixed_on_two_threads(double cpu_seconds) {
  const auto work = [](int thread, double seconds) {
    std::mt19937_64 random(thread);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds) mixed_round(random);
  };
  on_two_threads(work, cpu_seconds);
}

// The share of the time that a loop which only reads the clock lost to interruptions.
[[gnu::noinline]] double watch_for_gaps(double seconds) {
  constexpr double kShortestGap = 1e-6;
  constexpr double kLongestGap = 150e-6;  // Beyond this, another process had the CPU.
  double lost = 0;
  double watched = 0;
  for (double before = seconds_on(CLOCK_MONOTONIC); watched < seconds;) {
    const double now = seconds_on(CLOCK_MONOTONIC);
    const double gap = now - std::exchange(before, now);
    if (gap < kLongestGap) watched += gap;
    if (gap < kLongestGap && gap > kShortestGap) lost += gap;
  }
  return lost / watched;
}

// With the C library's start-up, main and the clock, the default makes 32 frames.
template <int Depth = 24>
[[gnu::noinline]] double lost_at_depth(double seconds) {
  double lost = 0;
  if constexpr (Depth == 0) {
    lost = watch_for_gaps(seconds);
  } else {
    lost = lost_at_depth<Depth - 1>(seconds);
  }
  keep(Depth);
  return lost;
}

void gaps(double seconds) { std::printf("%f\n", lost_at_depth(seconds)); }

// Under the probe: its handler and an empty one take turns on the same event. Prints a line for each two
// turns.
void gaps_by_handler(double seconds) {
  constexpr double kTurnSeconds = 0.01;
  struct sigaction probes {};
  plain_sigaction(SIGURG, nullptr, &probes);
  struct sigaction empty = probes;
  empty.sa_sigaction = [](int /*number*/, siginfo_t* /*info*/, void* /*context*/) {};
  for (auto turns = static_cast<int>(seconds / kTurnSeconds / 2); turns > 0; --turns) {
    const double with_probe = lost_at_depth(kTurnSeconds);
    plain_sigaction(SIGURG, &empty, nullptr);
    std::printf("%f %f\n", with_probe, lost_at_depth(kTurnSeconds));
    plain_sigaction(SIGURG, &probes, nullptr);
  }
}

[[gnu::noinline]] void wander(std::uint64_t path, int depth) {
  if (depth == 0) return truth_multiply(20'000);
  if (path % 2 == 0) {
    wander(path / 2, depth - 1);
    __asm__ volatile("# left");
  } else {
    wander(path / 2 + (path << 63), depth - 1);
    __asm__ volatile("# right");
  }
}

// No two samples have the same stack: the worst case for a profiler's memory.
void ever_new_stacks(double seconds) {
  std::mt19937_64 random(1);
  while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds) wander(random(), 500);
}

// Prints the nanoseconds that one pair of brackets takes.
void brackets(double pairs) {
  if (assay_probe_timed_begin == nullptr) return;
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  for (auto left = static_cast<long>(pairs); left > 0; --left) {
    assay_probe_timed_begin();
    assay_probe_timed_end(1);
  }
  std::printf("%f\n", (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) * 1e9 / pairs);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(double)> workloads{{"truth", truth},
                                                          {"mixed", mixed},
                                                          {"mixed_on_two_threads", mixed_on_two_threads},
                                                          {"gaps", gaps},
                                                          {"gaps_by_handler", gaps_by_handler},
                                                          {"ever_new_stacks", ever_new_stacks},
                                                          {"brackets", brackets}};
  if (argc != 3 || !workloads.contains(argv[1])) return 2;
  workloads.at(argv[1])(std::atof(argv[2]));
  return 0;
}
