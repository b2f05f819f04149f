#include "harness/guest/client/libraries/own_schedule.hpp"

#include <algorithm>

namespace assay::client {

Loop OwnSchedule::next(std::int64_t last_calls, std::int64_t last_ns) {
  const auto elapsed_ns = static_cast<double>(std::max<std::int64_t>(last_ns, 1));
  const Loop loop = own_.library == library::Library::catch2 ? next_of_catch2(last_calls, elapsed_ns)
                                                             : next_of_nanobench(last_calls, elapsed_ns);
  ++loops_begun_;
  has_timed_ |= loop.timing != Loop::Timing::none;
  return loop;
}

Loop OwnSchedule::counted_loop(std::int64_t calls) {
  if (loops_left_ == 0) return {};
  --loops_left_;
  return {calls, has_timed_ ? Loop::Timing::further : Loop::Timing::anew};
}

// Loops double until one lasts the warm-up time. All samples then have one length.
Loop OwnSchedule::next_of_catch2(std::int64_t last_calls, double last_ns) {
  constexpr std::int64_t kMostCalls = 1 << 29;
  constexpr double kSampledPartOfWarmUp = 0.2;
  if (loops_left_ >= 0) return counted_loop(last_calls);
  if (last_calls == 0) return {1};
  if (last_ns < std::max(own_.warm_up_ns, own_.loop_ns) && last_calls < kMostCalls) return {2 * last_calls};
  const double call_ns = last_ns / last_calls;
  const std::int64_t calls = std::min(static_cast<std::int64_t>(own_.loop_ns / call_ns) + 1, kMostCalls);
  // The usual hundred samples last 3 ms, too little for a precise ratio. More of them add few calls to those
  // of the warm-up.
  loops_left_ =
      std::max<std::int64_t>(own_.loops, kSampledPartOfWarmUp * own_.warm_up_ns / (calls * call_ns));
  return counted_loop(calls);
}

// Loops grow until one nearly lasts an epoch, and that one is the first epoch. The library reports the median
// epoch, which hides a first call that fills a table. So the first of three or more epochs is not timed.
Loop OwnSchedule::next_of_nanobench(std::int64_t last_calls, double last_ns) {
  constexpr double kMostCalls = 1e15;
  constexpr double kMeanJitter = 1.1;  // the library adds up to 20% at random
  const bool times_first_epoch = own_.loops < 3;
  const auto fitting_calls = [&] {
    const double calls = std::max<double>(own_.loop_ns / last_ns * last_calls, own_.least_calls);
    return static_cast<std::int64_t>(std::min(calls * kMeanJitter + 0.5, kMostCalls));
  };
  const auto epoch = [&] { return counted_loop(own_.fixed_calls > 0 ? own_.fixed_calls : fitting_calls()); };
  const auto perhaps_first_epoch = [&](std::int64_t calls) {
    return Loop{calls, times_first_epoch ? Loop::Timing::anew : Loop::Timing::none};
  };

  if (loops_left_ >= 0) return epoch();
  if (loops_begun_ == 0 && own_.warm_up_calls > 0) return {own_.warm_up_calls};
  if (loops_begun_ == 0)
    return perhaps_first_epoch(own_.fixed_calls > 0 ? own_.fixed_calls : own_.least_calls);
  if (own_.fixed_calls > 0 || 3 * last_ns >= 2.0 * own_.loop_ns || last_calls >= kMostCalls) {
    const bool was_warm_up = loops_begun_ == 1 && own_.warm_up_calls > 0;
    loops_left_ = own_.loops - (was_warm_up ? 0 : 1);
    return epoch();
  }
  return perhaps_first_epoch(10 * last_ns < own_.loop_ns ? 10 * last_calls : fitting_calls());
}

}  // namespace assay::client
