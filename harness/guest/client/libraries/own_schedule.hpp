#pragma once

#include "harness/guest/wire/library_format.hpp"

namespace assay::client {

struct Loop {
  enum class Timing { none, anew, further };  // `anew` drops what was timed before

  std::int64_t calls = 0;  // 0 once there are no more loops
  Timing timing = Timing::none;
};

// The loops that the library makes when it runs a benchmark by itself: its warm-up, its search for a length,
// and the loops that count.
class OwnSchedule {
 public:
  constexpr OwnSchedule() = default;
  explicit OwnSchedule(const library::OwnRun& own) : own_(own) {}

  // The arguments are of the loop before, and 0 at first.
  Loop next(std::int64_t last_calls, std::int64_t last_ns);

 private:
  Loop next_of_catch2(std::int64_t last_calls, double last_ns);
  Loop next_of_nanobench(std::int64_t last_calls, double last_ns);
  Loop counted_loop(std::int64_t calls);

  library::OwnRun own_;
  std::int64_t loops_begun_ = 0;
  std::int64_t loops_left_ = -1;  // negative during the search
  bool has_timed_ = false;
};

}  // namespace assay::client
