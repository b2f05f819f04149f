// What the programs that the sampler is tested on have in common. Each runs the scenario named by its
// argument.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

// A function that keeps its own frame and its name.
#if defined(__clang__)
#define KEPT extern "C" __attribute__((noinline, disable_tail_calls))
#else
#define KEPT extern "C" __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

inline void check(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  _exit(1);
}

inline double thread_cpu_ms() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

[[gnu::always_inline]] inline void count_to(int steps) {
  for (int step = 0; step < steps; ++step) __asm__ volatile("");
}

// Repeats `work` for so much of this thread's CPU time, however busy the machine is.
template <class Work>
[[gnu::always_inline]] inline void repeat_for(double milliseconds, Work work) {
  const double end = thread_cpu_ms() + milliseconds;
  do {
    work();
  } while (thread_cpu_ms() < end);
}

[[gnu::always_inline]] inline void spin(double milliseconds) {
  const double end = thread_cpu_ms() + milliseconds;
  do {
    count_to(200'000);
  } while (thread_cpu_ms() < end);
}

// Defining one at namespace scope adds it to the program.
class Scenario {
 public:
  Scenario(const char* name, void (*run)()) : name_(name), run_(run), next_(first_) { first_ = this; }

  // Without an argument, lists the scenarios.
  static int main(int argc, char** argv) {
    program = argv[0];
    for (const Scenario* scenario = first_; scenario != nullptr; scenario = scenario->next_) {
      if (argc < 2) std::puts(scenario->name_);
      if (argc < 2 || std::strcmp(argv[1], scenario->name_) != 0) continue;
      scenario->run_();
      std::puts("done");
      return 0;
    }
    return argc < 2 ? 0 : 2;
  }

  static inline const char* program = nullptr;

 private:
  static inline const Scenario* first_ = nullptr;
  const char* name_;
  void (*run_)();
  const Scenario* next_;
};
