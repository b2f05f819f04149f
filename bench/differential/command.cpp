// A generated case as a command: one loop, and in some processes a slow mode.
#include <random>

#include "habits.hpp"

int main(int argc, char** argv) {
  const differential::Spec spec = differential::parse_spec(argc, argv);
  if (spec.slow_share > 0) {
    std::random_device device;
    const double chance = std::uniform_real_distribution<>()(device);
    if ((spec.draw < 0 ? chance : spec.draw) < spec.slow_share) differential::work(spec.slow_mode_ns);
  }
  differential::Loop loop(spec);
  for (std::int64_t i = 0; i < spec.calls; ++i) loop.call();
}
