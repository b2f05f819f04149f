#include "harness/runner/shape.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/pairing.hpp"

namespace assay {
namespace {

// A shared machine's speed changes within a millisecond, so shorter turns are more precise. Below this,
// handing the core over takes as long as the turn.
constexpr double kLockstepTurnNs = 150e3;
constexpr double kLongLockstepTurnNs = 1.5e6;
constexpr double kSliceNs = 2e6;
constexpr double kShortestBatchNs = 2e3;  // reading the clock then costs about 1%
constexpr std::int64_t kLargestBatch = 4096;
constexpr std::int64_t kSoloTurns = 4;

// After each word with the runner, the scheduler takes some milliseconds to spread threads over the cores.
bool takes_one_long_turn(const Pace& pace, Pairing pairing, Length length) {
  return traits_of(pairing).overlap == Overlap::at_once ||
         (pace.has_other_threads && is_solo(pairing) && length != Length::sliced);
}

std::int64_t how_many_fit(double room, double each) {
  return std::llround(std::clamp(room / std::max(each, 0.01), 1.0, 1e9));
}

std::int64_t largest_divisor(std::int64_t number, std::int64_t at_most) {
  std::int64_t divisor = std::min(number, at_most);
  while (number % divisor != 0) --divisor;
  return divisor;
}

double lockstep_turn_ns(const Pace& pace) {
  return pace.needs_long_turns ? kLongLockstepTurnNs : kLockstepTurnNs;
}

// A lockstep pair's noise falls with its rounds, so slow calls get a longer process.
double brief_ns(const Pace& pace, Pairing pairing) {
  constexpr double kFewestRounds = 32;
  const double round_ns = std::max(pace.cost_ns, lockstep_turn_ns(pace));
  return std::clamp(traits_of(pairing).compares_rounds ? kFewestRounds * round_ns : 0, 12e6, 30e6);
}

// A process runs at least as long as it takes to set up, or most of the time would measure nothing.
double process_ns(const Pace& pace, Pairing pairing, Length length) {
  constexpr double kLongestNs = 300e6;
  if (length == Length::unbroken) return kUnbrokenNs;
  const double usual_ns = length == Length::brief ? brief_ns(pace, pairing) : 50e6;
  return std::clamp(pace.process_setup_ns + pace.turn_setup_ns, usual_ns, kLongestNs);
}

double turn_ns(const Pace& pace, Pairing pairing, Length length, double whole_ns) {
  if (pace.turns) return whole_ns / *pace.turns;
  if (takes_one_long_turn(pace, pairing, length)) return whole_ns;
  if (length == Length::sliced) return std::min(std::max(kSliceNs, 2 * pace.turn_setup_ns), whole_ns);
  constexpr double kMostRounds = 200;
  const double usual_ns = traits_of(pairing).compares_rounds
                              ? std::max(lockstep_turn_ns(pace), whole_ns / kMostRounds)
                              : whole_ns / kSoloTurns;
  return std::min(std::max(2 * pace.turn_setup_ns, usual_ns), whole_ns);
}

std::int64_t batch_size_for(const Pace& pace) {
  if (!pace.times_batches) return pace.loop_calls;
  const auto ideal = static_cast<std::int64_t>(
      std::min<double>(std::ceil(kShortestBatchNs / std::max(pace.call_ns, 0.01)), kLargestBatch));
  return pace.calls_per_process ? largest_divisor(*pace.calls_per_process, ideal) : ideal;
}

Shape shape_in_turns(const Pace& pace, Pairing pairing, Length length) {
  constexpr double kLongestWarmUpNs = 100e6;
  constexpr std::int64_t kMostTurns = 4000;
  double whole_ns = process_ns(pace, pairing, length);
  // The other half is for the warm-up, and for rounding up.
  if (pace.most_calls) whole_ns = std::min(whole_ns, *pace.most_calls * pace.cost_ns / 2);
  if (pace.calls_per_process) whole_ns = *pace.calls_per_process * pace.cost_ns;

  Shape shape;
  shape.batch_size = batch_size_for(pace);
  const std::int64_t batches =
      how_many_fit(turn_ns(pace, pairing, length, whole_ns), pace.cost_ns * shape.batch_size);
  shape.calls_per_turn = batches * shape.batch_size;

  if (pace.calls_per_process && !pace.turns) {
    shape.calls = *pace.calls_per_process;
    if (takes_one_long_turn(pace, pairing, length)) shape.calls_per_turn = shape.calls;
    if (!pace.times_batches) shape.calls_per_turn = largest_divisor(shape.calls, shape.calls_per_turn);
    return shape;
  }
  const double one_turn_ns = shape.calls_per_turn * pace.cost_ns + pace.turn_setup_ns;
  std::int64_t turns = std::min(how_many_fit(whole_ns, one_turn_ns), kMostTurns);
  if (traits_of(pairing).compares_rounds) turns += turns % 2;  // so that each arm goes first equally often
  shape.calls = shape.calls_per_turn * pace.turns.value_or(turns);
  const bool may_warm_up =
      !pace.turns && pace.turn_setup_ns < whole_ns / kSoloTurns && one_turn_ns <= kLongestWarmUpNs;
  shape.warmup_turns =
      may_warm_up && !takes_one_long_turn(pace, pairing, length) && length != Length::unbroken ? 1 : 0;
  return shape;
}

// Each of a benchmark's turns starts its loop anew, so an unbroken one has a turn for each repetition.
Shape shape_of_unbroken_benchmark(const Pace& pace) {
  if (!pace.calls_per_process) return {.as_written = true, .steady_call_ns = pace.steady_call_ns};
  return {.calls = *pace.calls_per_process * pace.turns.value_or(1),
          .calls_per_turn = *pace.calls_per_process,
          .batch_size = pace.loop_calls};
}

Shape shape_for(Pace pace, Timing timing, Pairing pairing, Length length) {
  constexpr std::int64_t kSlices = 100;
  // A benchmark that its library times reports its calls once a repetition.
  const bool is_sliced_by_library = length == Length::sliced && timing == Timing::library;
  if (is_sliced_by_library) pace.turns = kSlices;
  Shape shape;
  if (!pace.takes_counts && !is_sliced_by_library && (timing == Timing::turns || !pace.calls_per_process)) {
    shape.as_written = true;
  } else if (length == Length::unbroken && !pace.times_batches) {
    shape = shape_of_unbroken_benchmark(pace);
  } else {
    shape = shape_in_turns(pace, pairing, length);
  }
  shape.is_unbroken = length == Length::unbroken;
  shape.shares_core = traits_of(pairing).runs_at_once_on_one_core();
  shape.cost_ns = pace.cost_ns;
  return shape;
}

Pace with_agreed(Pace own, const Pace& agreed) {
  own.process_setup_ns = agreed.process_setup_ns;
  own.turn_setup_ns = agreed.turn_setup_ns;
  own.has_other_threads = agreed.has_other_threads;
  own.takes_counts = agreed.takes_counts;
  own.needs_long_turns = agreed.needs_long_turns;
  return own;
}

// Gives the quicker arm the slower one's turns, each filled with its own calls. The arms then meet the same
// moments, and what a turn costs to begin and to time is the same share of both.
void keep_step_with(const Shape& slower, const Pace& pace, Shape& shape) {
  if (shape.as_written || slower.as_written || pace.calls_per_process || pace.turns) return;
  const double turn_ns = std::min(slower.calls_per_turn * slower.cost_ns, kUnbrokenNs / slower.turns());
  const std::int64_t per_turn = how_many_fit(turn_ns, pace.cost_ns * shape.batch_size) * shape.batch_size;
  if (pace.most_calls && per_turn * (slower.warmup_turns + slower.turns()) > *pace.most_calls) return;
  shape.warmup_turns = slower.warmup_turns;
  shape.calls_per_turn = per_turn;
  shape.calls = per_turn * slower.turns();
}

}  // namespace

void Calibration::fix_calls(std::int64_t calls) {
  const auto fix = [&](Pace& each) {
    each.calls_per_process = calls;
    each.makes_first_call_apart = false;
  };
  fix(pace);
  if (!own_paces) return;
  for (const Arm arm : kArms) fix((*own_paces)[arm]);
}

PerArm<Shape> shapes_for(const Calibration& calibration, Pairing pairing, Length length) {
  PerArm<Pace> paces;
  PerArm<Shape> shapes;
  for (const Arm arm : kArms) {
    paces[arm] = with_agreed(calibration.pace_of(arm), calibration.pace);
    shapes[arm] = shape_for(paces[arm], calibration.timing, pairing, length);
  }
  const Arm slower = paces.reference.cost_ns > paces.subject.cost_ns ? Arm::reference : Arm::subject;
  // A loop of a fixed length says nothing of how long the other's is as written.
  if (calibration.own_paces && !paces[slower].calls_per_process)
    keep_step_with(shapes[slower], paces[other(slower)], shapes[other(slower)]);
  return shapes;
}

bool can_share_shape(const PerArm<Pace>& paces) {
  // Two trials of one workload differ by less, as a rule.
  constexpr double kMostFactor = 2;
  const auto& [one, another] = paces;
  const auto are_near = [](double a, double b) { return std::max(a, b) <= kMostFactor * std::min(a, b); };
  return are_near(one.cost_ns, another.cost_ns) && are_near(one.call_ns, another.call_ns) &&
         are_near(one.loop_calls, another.loop_calls) && one.calls_per_process == another.calls_per_process &&
         one.turns == another.turns && one.most_calls == another.most_calls;
}

bool can_lengthen_turns(Pace pace) {
  const auto calls_per_turn = [&](bool is_long) {
    pace.needs_long_turns = is_long;
    return shape_in_turns(pace, Pairing::lockstep, Length::brief).calls_per_turn;
  };
  return calls_per_turn(true) >= 2 * calls_per_turn(false);
}

}  // namespace assay
