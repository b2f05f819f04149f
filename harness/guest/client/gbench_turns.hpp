#pragma once

// What happens around the members of benchmark::State that Assay hooks. Each run of a benchmark's loop is one
// turn. Outside the runner, each of these only calls the library's own function.

#include <cstdint>

namespace assay::client {

// The first members of benchmark::State, unchanged since 1.4: the loop in the library's header relies on
// them.
struct GbenchState {
  std::int64_t total_iterations;
  std::int64_t batch_leftover;
  std::int64_t max_iterations;
};

using GbenchMethod = void(GbenchState*);
// Before 1.5.4 there is no `counters`. What stands in its place is passed on, and never read.
using GbenchConstructor = void(GbenchState*, std::int64_t iterations, const void* ranges, int thread,
                               int threads, void* timer, void* manager, void* counters);

void start_loop(GbenchState* state, GbenchMethod* real);
void finish_loop(GbenchState* state, GbenchMethod* real);
void pause_loop(GbenchState* state, GbenchMethod* real);
void resume_loop(GbenchState* state, GbenchMethod* real);

// The count that the runner set for both arms, or else the library's.
std::int64_t loop_iterations(std::int64_t library_choice);

}  // namespace assay::client

// Defines the hooks under the symbols `prefix` + name. REAL(type, name, id) gives the library's own function.
#define ASSAY_DEFINE_GBENCH_METHOD(symbol, handler, prefix, REAL)                \
  [[gnu::visibility("default")]] GbenchMethod handler##_hook asm(prefix symbol); \
  void handler##_hook(GbenchState* state) { handler(state, REAL(GbenchMethod, symbol, handler)); }

#define ASSAY_DEFINE_GBENCH_CONSTRUCTOR(symbol, id, prefix, REAL)                                          \
  [[gnu::visibility("default")]] GbenchConstructor id##_hook asm(prefix symbol);                           \
  void id##_hook(GbenchState* state, std::int64_t iterations, const void* ranges, int thread, int threads, \
                 void* timer, void* manager, void* counters) {                                             \
    REAL(GbenchConstructor, symbol, id)                                                                    \
    (state, loop_iterations(iterations), ranges, thread, threads, timer, manager, counters);               \
  }

#define ASSAY_DEFINE_GBENCH_HOOKS(prefix, REAL) \
  ASSAY_GBENCH_MEMBERS(ASSAY_DEFINE_GBENCH_METHOD, ASSAY_DEFINE_GBENCH_CONSTRUCTOR, prefix, REAL)
