#pragma once

#include <string_view>

#include "harness/guest/client/channel.hpp"
#include "harness/guest/client/libraries/own_schedule.hpp"
#include "harness/guest/client/turn_clock.hpp"

namespace assay::client {

// Decides on the loops of each benchmark that the program comes to, and times those of the selected one. The
// hooks of a library make the loops:
//
//   loops.begin(...);
//   while (calls = loops.next()) { set-up; loops.start(); the calls; loops.stop(); }
//
// Benchmarks run one at a time, under a runner's request. An exception may leave one at any point.
class BenchmarkLoops {
 public:
  // `identity` is the same in every process. It is listed as the name of a nanobench benchmark.
  void begin(std::string_view identity, const library::OwnRun& own, std::int64_t unreached_bodies = 0);

  // The calls of the next loop, or 0 if there is none. Waits for the runner between turns.
  std::int64_t next();

  // If one loop has several such stretches, the last one counts.
  void start();
  void stop();

 private:
  enum class Role { sibling, as_written, ordered };

  Loop next_of_sibling();
  Loop next_as_written();
  Loop next_ordered();
  void report_and_wait(const protocol::Report& report);
  void end_selected();
  std::int64_t counted_in_loop();

  Role role_ = Role::sibling;
  library::OwnRun own_;
  OwnSchedule schedule_;
  std::int64_t occurrences_ = 0;  // of the requested key
  std::int64_t began_ns_ = 0;
  std::int64_t sibling_ns_ = 0;

  Loop loop_;
  int stretches_ = 0;  // in this loop
  std::int64_t started_ns_ = 0;
  std::int64_t loop_ns_ = 0;
  std::int64_t counted_ = 0;  // calls or operations, in this loop
  double uncounted_operations_ = 0;

  Channel channel_;
  ProbeMarks probe_;
  TurnClock clock_;
  TurnClock clock_before_loop_;
  protocol::Order order_;
  bool is_in_turn_ = false;
  std::int64_t calls_left_ = 0;
};

extern BenchmarkLoops benchmark_loops;

}  // namespace assay::client
