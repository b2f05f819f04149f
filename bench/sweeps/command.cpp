// growth_command linear|n_log_n|quadratic N: does that work once, and prints its number of operations and
// the nanoseconds that they took.

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "bench/sweeps/counted_work.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  const std::string_view kind = argv[1];
  const auto work = kind == "linear"    ? growth::linear
                    : kind == "n_log_n" ? growth::n_log_n
                                        : growth::quadratic;
  const auto began_at = std::chrono::steady_clock::now();
  const std::int64_t operations = work(std::atol(argv[2]));
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - began_at;
  std::printf("%" PRId64 " %.0f\n", operations, taken.count());
}
