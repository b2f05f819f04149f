// Virtual time. Each thread has a delay: the real time that does not count for it. A thread in the target
// earns delay as it runs. Every other thread must match the largest delay before it does anything that others
// can see, and does so by pausing, or by having waited for a thread that had it already.
//
// Lock-free and safe in a signal handler. A ThreadClock is used by its own thread alone.
#pragma once

#include "harness/guest/probe/causal/sites.hpp"

namespace assay::probe {

/// CLOCK_MONOTONIC, without a system call.
int64_t monotonic_ns();

/// Begins a window. All debts are forgiven, and delays from earlier windows become smaller than any of this
/// one. One thread at a time may call it.
void begin_speedup(uint32_t target, uint32_t speedup_percent, int64_t now_ns);

/// Segments count towards their sites from now on. Until then 0.
void begin_accounts(int64_t now_ns);
int64_t accounts_began_ns();

struct LeadingDelay {
  int64_t delay_ns = 0;
  int64_t rate = 0;  ///< How fast it grows, in parts of kWhole.
};

/// The largest delay of any thread at this moment.
LeadingDelay leading_delay(int64_t now_ns);

/// The time that threads have been paused, added up.
int64_t total_paused_ns();

/// For the child of a fork.
void reset_virtual_time();

class ThreadClock {
 public:
  void start(uint32_t role, Site site, int64_t delay_ns);
  /// What it has earned stays owed by the others.
  void stop();

  /// Books the time up to `now_ns`.
  void advance(int64_t now_ns);
  /// Pauses until no thread has a larger delay. Afterwards the clock stands at the end of the pause.
  void catch_up();
  int64_t debt_ns() const;

  /// Each of these takes effect from the last `advance`.
  void run_from(Site site) { go_on(site, false); }
  void wait_at(Site site) { go_on(site, true); }

  /// After a wait of `waited_ns` that was ended by a thread with this delay.
  void absorb(int64_t waker_delay_ns, int64_t waited_ns);

  /// Takes a sample into account. Returns how much more delay it stands for than was earned evenly, as the
  /// share of one of the threads that earn.
  int64_t follow_sample(std::span<const Frame> stack);

  int64_t now_ns() const { return now_ns_; }
  int64_t delay_ns() const { return delay_ns_; }
  /// What the present window has taken off real time.
  int64_t window_delay_ns() const;
  int64_t virtual_ns() const { return now_ns_ - delay_ns_; }
  const Site& site() const { return site_; }

 private:
  void go_on(Site site, bool is_waiting);
  int64_t part_in_target() const;
  void publish(int64_t rate);
  void pause(int64_t debt_ns);

  uint32_t role_ = 0;
  Site site_;
  bool is_waiting_ = false;
  bool counts_as_running_ = false;
  bool has_published_ = false;
  uint64_t window_ = 0;
  int64_t now_ns_ = 0;
  int64_t delay_ns_ = 0;
  int64_t rate_ = 0;
};

}  // namespace assay::probe
