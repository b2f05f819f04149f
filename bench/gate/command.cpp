// gate_command KERNEL UNITS: does that many units of the kernel's work.

#include <cstdlib>

#include "bench/gate/kernels.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  const auto unit = gate::make_unit(argv[1]);
  for (long units = std::atol(argv[2]); units > 0; --units) unit();
}
