// growth_command linear|n_log_n|quadratic N: does that work once, and prints its number of operations.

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
  std::printf("%" PRId64 "\n", work(std::atol(argv[2])));
}
