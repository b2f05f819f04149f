#pragma once

// What every generated case does in a call. A case is a list of NAME=NUMBER arguments, so that both of its
// arms run the same machine code.

#include <cstdint>
#include <memory>

namespace differential {

// `Spec` in cases.py describes the fields. Times are nominal: a nanosecond is a fixed amount of arithmetic.
struct Spec {
  double call_ns = 0, late_ns = 0, growth_ns = 0, cold_ns = 0, periodic_ns = 0, once_ns = 0, lazy_ns = 0;
  double sleep_ns = 0, slow_mode_ns = 0, setup_ns = 0, paused_ns = 0;
  std::int64_t calls = 1, inputs = 0, first_late = 0, cold_calls = 0, period = 0, stock = 0;
  std::int64_t batch = 0, repetitions = 0, threads = 0, version = 0;
  double min_time = 0, slow_share = 0, draw = -1;
  bool persistent = false, fixed_calls = false, fixture = false, real_time = false, counters = false;
  bool memory_manager = false;
  double helper_ns = 0, kernel_sleep_ns = 0, device_ns = 0, disk_bytes = 0, table_bytes = 0, table_reads = 0,
         mapped_bytes = 0, handoffs = 0;
  bool helper_spins = false, helper_idles = false, device_spins = false, cycle_counter = false;
};

// Exits with a message if an argument is not a field's name and a number.
Spec parse_spec(int argc, char** argv);

// A chain of dependent arithmetic, which continues from the thread's last one.
void work(double nominal_ns);

class Team;

// The state of one loop on one thread.
class Loop {
 public:
  explicit Loop(const Spec& spec);
  ~Loop();
  void call();

 private:
  const Spec& spec_;
  std::int64_t calls_ = 0;
  std::unique_ptr<Team> team_;  // null without a helper thread
};

}  // namespace differential
