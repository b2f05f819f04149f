#pragma once

// Decides which of several jobs run next. It reads no clock and makes no system call; Job shares it between
// processes.

#include <array>
#include <span>
#include <vector>

#include "harness/os/clock.hpp"

namespace assay {

// What a job needs for its next step. Steps that keep a core for long are started together, since one of them
// is enough to hold up every job that needs the machine.
enum class Need { nothing, core, core_for_long, machine };

inline constexpr int kMostJobs = 512;

class JobQueue {
 public:
  struct Place {
    Need need = Need::nothing;
    bool is_granted = false;
    bool had_company = false;  // another job has run since the grant
    int core = -1;             // the one that it was granted, or would like
    Clock::time_point since;   // of the request, or of the grant
    std::int64_t ticket = 0;   // 0 while it waits for other long steps to start with
  };

  const Place& operator[](int job) const { return places_.at(job); }
  // No job from this number on has ever asked for anything.
  int size() const { return size_; }

  // Each gives up what the job held.
  void ask(int job, Need need, int liked_core, Clock::time_point now);
  void leave(int job, Clock::time_point now);

  // Grants what can be granted now, in the order of asking, except that a core is not left idle if using it
  // delays nobody much. At most `at_once` of the `cores` are in use. Call it after each change, and now and
  // then. Returns the jobs that may go on.
  std::vector<int> grant(std::span<const int> cores, int at_once, Clock::time_point now);

 private:
  std::span<Place> places() { return std::span(places_).first(size_); }
  void release_long_steps(int at_once, Clock::time_point now);
  int free_core(std::span<const int> cores, int liked);

  std::array<Place, kMostJobs> places_{};
  int size_ = 0;
  std::int64_t tickets_ = 0;
  Clock::time_point last_left_at_;
};

}  // namespace assay
