// Apart from its callers, as in the library: the linker wraps only calls between object files.

#include "library.hpp"

benchmark::State::State(std::uint64_t iterations, const std::vector<std::int64_t>& /*ranges*/, int /*thread*/,
                        int /*threads*/, internal::ThreadTimer* /*timer*/,
                        internal::ThreadManager* /*manager*/)
    : max_iterations(iterations) {}

void benchmark::State::StartKeepRunning() { total_iterations = max_iterations; }
void benchmark::State::FinishKeepRunning() { total_iterations = 0; }
void benchmark::Initialize() {}
