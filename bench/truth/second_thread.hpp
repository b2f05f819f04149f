#pragma once

#include <functional>
#include <thread>

namespace truth {

// Starts a thread, and divides the CPUs that the process may use between it and the caller. Left to itself,
// the scheduler now and then keeps two threads that wake each other on one CPU, and the workload is then
// another.
std::thread start_apart(std::function<void()> body);

}  // namespace truth
