#pragma once

// A call's part for two threads, with all that a relay could hide or distort.

#include <atomic>
#include <thread>
#include <vector>

#include "habits.hpp"

namespace differential {

// By the processor's own counter, which no library can stop.
double seconds_by_cycle_counter();

class Team {
 public:
  explicit Team(const Spec& spec);
  ~Team();

  // The caller works for `own_ns` meanwhile.
  void call(double own_ns);

 private:
  void help();
  void await(const std::atomic<std::int64_t>& counter, std::int64_t value) const;
  void work_together(double own_ns);
  void read_table();
  void use_kernel();

  const Spec& spec_;
  std::int64_t pieces_;  // of a call
  int device_;
  int alarm_;
  int file_ = -1;
  std::vector<std::uint32_t> table_;
  std::uint32_t position_ = 0;
  std::atomic<std::int64_t> asked_ = 0;
  std::atomic<std::int64_t> done_ = 0;
  std::atomic<bool> is_over_ = false;
  std::jthread helper_;
};

}  // namespace differential
