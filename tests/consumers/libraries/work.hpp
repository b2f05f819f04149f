#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>

// The number in a variable, so that one program can be both arms.
inline int setting(const char* variable, int usual) {
  const char* text = std::getenv(variable);
  return text == nullptr ? usual : std::atoi(text);
}

inline bool has_fault(const char* name) {
  const char* fault = std::getenv("FAULT");
  return fault != nullptr && std::strcmp(fault, name) == 0;
}

// Takes time in proportion to `steps`.
[[gnu::always_inline]] inline void spin(std::int64_t steps) {
  std::uint64_t state = 1;
  for (std::int64_t step = 0; step < steps; ++step) {
    state = state * state + 1;
    __asm__ volatile("" : "+r"(state));
  }
}

[[gnu::noinline]] inline void timed_work(std::int64_t steps) { spin(steps); }
[[gnu::noinline]] inline void untimed_work(std::int64_t steps) { spin(steps + 1); }

[[gnu::noinline]] inline void allocate(int times) {
  for (int i = 0; i < times; ++i) {
    void* block = std::malloc(64);
    __asm__ volatile("" : : "r"(block) : "memory");
    std::free(block);
  }
}
