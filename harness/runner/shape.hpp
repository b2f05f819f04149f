#pragma once

// How many calls a benchmark or callable process makes, and in what turns. Two versions of one workload
// always get the same shape. Alternatives that are far apart get turns of the same length instead.

#include "evidence/observation/experiment.hpp"

namespace assay {

// What calibration found for one arm, or for the slower one.
struct Pace {
  double call_ns = 0;                   // the timed part of one call
  double cost_ns = 0;                   // one call with its untimed check or pause
  double process_setup_ns = 0;          // from launch to the first turn
  double turn_setup_ns = 0;             // repeated before each turn
  bool has_other_threads = false;       // that work during its calls
  bool times_batches = false;           // a callable, which also lets turns differ in length
  bool makes_first_call_apart = false;  // a callable whose calls are not fixed
  bool takes_counts = true;             // if not, only the library can say how long a benchmark's loops are
  std::optional<std::int64_t> calls_per_process;  // each of these two if it is fixed
  std::optional<std::int64_t> turns;
  bool needs_long_turns = false;           // in lockstep
  std::int64_t loop_calls = 1;             // a turn of Catch2 or nanobench consists of loops of this length
  std::optional<std::int64_t> most_calls;  // that a process may have input for
  // Present while every arm is taken to keep at least this pace through a loop of any length.
  std::optional<double> steady_call_ns;
};

// What trial processes showed about a case.
struct Calibration {
  Timing timing = Timing::process;
  Pace pace;
  bool marks_timed_part = false;  // its processes connect to the runner, and tell the probe what is timed
  bool toggles_valgrind = false;
  bool has_cpu_time = true;  // if not, its turns repeat their wall time
  // These three go into the ExperimentLog.
  std::optional<int> threads;
  std::optional<bool> manually_timed;
  std::optional<bool> address_randomisation;
  // Each arm's own. While it is present, `pace` gives only what the arms have to agree on.
  std::optional<PerArm<Pace>> own_paces;

  const Pace& pace_of(Arm arm) const { return own_paces ? (*own_paces)[arm] : pace; }
  // For a number that the user has set.
  void fix_calls(std::int64_t calls);
};

// A callable's unbroken loop is as long as Google Benchmark's are at least.
inline constexpr double kUnbrokenNs = 500e6;

// The first two restart the workload, and many of them decide soonest. A sliced process is long, and reports
// its calls often enough for causal experiments.
enum class Length { brief, normal, unbroken, sliced };

struct Shape {
  bool as_written = false;  // the library picks the loops, and each is a turn; the counts below mean nothing
  bool shares_core = false;
  bool is_unbroken = false;
  std::int64_t warmup_turns = 0;
  std::int64_t calls = 1;  // timed, in all
  std::int64_t calls_per_turn = 1;
  std::int64_t batch_size = 1;
  std::optional<double> steady_call_ns;  // may shorten the calibration of a run as written
  double cost_ns = 0;                    // of one call, as the counts assume

  std::int64_t turns() const { return (calls + calls_per_turn - 1) / calls_per_turn; }
  std::int64_t calls_in_turn(std::int64_t turn) const {
    return std::min(calls_per_turn, calls - turn * calls_per_turn);
  }
};

PerArm<Shape> shapes_for(const Calibration& calibration, Pairing pairing, Length length);

// Whether the slower one's shape suits both. Equal calls are then the fairer.
bool can_share_shape(const PerArm<Pace>& paces);

// Whether `needs_long_turns` would make a lockstep turn at least twice as long.
bool can_lengthen_turns(Pace pace);

}  // namespace assay
