#pragma once

#include <ctime>

#include "harness/guest/wire/clock.hpp"
#include "harness/guest/wire/protocol.hpp"

namespace assay::client {

// Tells the probe, if one is present, where the timed part is. Safe on any thread.
class ProbeMarks {
 public:
  static ProbeMarks find();

  void begin() const {
    if (begin_ != nullptr) begin_();
  }
  void end(std::int64_t calls) const {
    if (end_ != nullptr) end_(calls);
  }

 private:
  void (*begin_)() = nullptr;
  void (*end_)(std::uint64_t) = nullptr;
};

// Adds up the timed stretches of one turn, on one thread. Between them lie untimed ones, such as checks.
//
// Reading a CPU clock is a system call, too slow for every stretch. So it is read only once 100 µs have
// passed: if the thread was off its CPU meanwhile, that made the stretch just ended the long one, and is
// taken off it.
class TurnClock {
 public:
  static constexpr std::int64_t kCpuReadPeriodNs = 100'000;

  using ClockReader = std::int64_t (*)(clockid_t);
  explicit constexpr TurnClock(ClockReader reader = read_clock) : read_(reader) {}

  // What this build of the client can do, as protocol::Ability bits.
  static std::uint32_t abilities();

  void begin_turn(const protocol::Order& order, ProbeMarks probe);
  void start();
  // Returns the stretch's wall time.
  std::int64_t stop(std::int64_t calls);
  protocol::Report end_turn();

 private:
  // Returns the time spent off the CPU since the last reading.
  std::int64_t read_time_off_cpu(std::int64_t now_ns);
  void toggle_counter(bool on) const;

  ClockReader read_;
  ProbeMarks probe_;
  protocol::Counter counter_ = protocol::Counter::none;
  int hardware_counter_ = -1;
  protocol::Report report_;
  std::int64_t started_ns_ = 0;
  std::int64_t last_read_ns_ = 0;
  std::int64_t last_read_cpu_ns_ = 0;
};

}  // namespace assay::client
