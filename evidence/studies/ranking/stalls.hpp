#pragma once

// An interval is for the typical pair, and a short experiment can miss a slow mode that another one saw. So
// the runs that stray far from the typical are held to their alternative, whoever its partner was.

#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// By how much some runs exceed the typical one. Those that fall short of it count negatively.
struct Excess {
  double sum = 0;
  // Only of those that are off by a factor of two, since the machine causes lesser ones all the time.
  double squares_above = 0;
  double squares_below = 0;

  void add(const Excess& other) {
    sum += other.sum;
    squares_above += other.squares_above;
    squares_below += other.squares_below;
  }
};

struct Stalls {
  std::int64_t runs = 0;  // in which one would have been seen
  Excess as_fraction;     // nothing unless all values are positive
  Excess in_unit;

  void add(const Stalls& other) {
    runs += other.runs;
    as_fraction.add(other.as_fraction);
    in_unit.add(other.in_unit);
  }
};

// In the pairs of this pairing, of a comparison. What slows both arms of a pair is the machine, and no stall.
PerArm<Stalls> stalls_in(const Observations& observations, Pairing pairing);

// Counts of instructions and of allocations are taken to be the same in every run.
bool can_have_slow_mode(const Metric& metric);

}  // namespace assay
