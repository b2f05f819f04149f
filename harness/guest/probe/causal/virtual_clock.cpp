#include "harness/guest/probe/causal/virtual_clock.hpp"

#include <algorithm>
#include <bit>

#include "harness/guest/probe/causal/plan.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/timed_part.hpp"

namespace assay::probe {
namespace {

/// A smaller debt or surplus is carried forward.
constexpr int64_t kSmallestDebtNs = 300;
/// A sleep on an idle virtual core overshoots by this much, so the last part of a pause is spun.
constexpr int64_t kSpunNs = 1'000'000;
constexpr int64_t kSmallestSleepNs = 50'000;
/// The thread that earns may be waiting for the one that is paused. The debt stays.
constexpr int64_t kLongestPauseNs = 100'000'000;
/// A running thread that has not been sampled for so many periods is blocked or preempted.
constexpr int64_t kPeriodsOfTrust = 3;
constexpr uint32_t kSharedRole = kRoles - 1;

/// A delay holds its window's number in these bits, so one maximum works across windows.
constexpr unsigned kWindowShift = 40;
constexpr int64_t zero_delay_of(uint64_t window) {
  return static_cast<int64_t>(window << kWindowShift) + (int64_t{1} << (kWindowShift - 2));
}

struct Speedup {
  std::atomic<uint32_t> target{0};
  std::atomic<uint32_t> percent{0};
  std::atomic<int64_t> began_ns{0};
};

/// A thread's delay as a line through time, so that others know it between that thread's hooks.
struct alignas(64) PublishedDelay {
  std::atomic<uint32_t> version{0};  ///< Odd while it is written.
  std::atomic<int64_t> delay_ns{0};
  std::atomic<int64_t> since_ns{0};
  std::atomic<int64_t> until_ns{0};
  std::atomic<int64_t> rate{0};
};

struct VirtualTime {
  std::atomic<uint64_t> window{0};
  std::array<Speedup, 4> speedups{};
  std::atomic<int64_t> accounts_began_ns{0};
  std::atomic<uint64_t> publishers{0};
  /// No thread's delay may stay below this.
  alignas(64) std::atomic<int64_t> least_delay_ns{0};
  alignas(64) std::atomic<int64_t> paused_ns{0};
  std::array<PublishedDelay, kRoles> published{};
};
constinit VirtualTime virtual_time;

const Speedup& speedup_of(uint64_t window) {
  return virtual_time.speedups[window % virtual_time.speedups.size()];
}

void raise_least_delay(int64_t delay_ns) {
  int64_t least = virtual_time.least_delay_ns.load(std::memory_order_relaxed);
  while (least < delay_ns && !virtual_time.least_delay_ns.compare_exchange_weak(least, delay_ns)) continue;
}

/// Nothing, if its thread was preempted while writing.
LeadingDelay read_published(const PublishedDelay& line, int64_t now_ns) {
  constexpr int kAttempts = 16;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const uint32_t version = line.version.load(std::memory_order_acquire);
    const int64_t delay_ns = line.delay_ns.load(std::memory_order_acquire);
    const int64_t since_ns = line.since_ns.load(std::memory_order_acquire);
    const int64_t until_ns = line.until_ns.load(std::memory_order_acquire);
    const int64_t rate = line.rate.load(std::memory_order_acquire);
    if (version % 2 != 0 || version != line.version.load(std::memory_order_relaxed)) continue;
    const int64_t elapsed_ns = std::max<int64_t>(std::min(now_ns, until_ns) - since_ns, 0);
    return {delay_ns + elapsed_ns * rate / kWhole, now_ns < until_ns ? rate : 0};
  }
  return {};
}

LeadingDelay lead_among(uint64_t roles, int64_t now_ns) {
  LeadingDelay lead{virtual_time.least_delay_ns.load(std::memory_order_relaxed), 0};
  for (roles &= virtual_time.publishers.load(std::memory_order_relaxed); roles != 0; roles &= roles - 1) {
    const LeadingDelay other = read_published(virtual_time.published[std::countr_zero(roles)], now_ns);
    if (other.delay_ns >= lead.delay_ns) lead = other;
  }
  return lead;
}

bool is_crowded() { return causal_plan()->is_crowded != 0; }

}  // namespace

int64_t monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

void begin_speedup(uint32_t target, uint32_t speedup_percent, int64_t now_ns) {
  const uint64_t window = virtual_time.window + 1;
  Speedup& speedup = virtual_time.speedups[window % virtual_time.speedups.size()];
  speedup.target = target;
  speedup.percent = speedup_percent;
  speedup.began_ns = now_ns;
  virtual_time.publishers = 0;
  virtual_time.window = window;
  raise_least_delay(zero_delay_of(window));
}

void begin_accounts(int64_t now_ns) { virtual_time.accounts_began_ns = now_ns; }

int64_t accounts_began_ns() { return virtual_time.accounts_began_ns.load(std::memory_order_relaxed); }

LeadingDelay leading_delay(int64_t now_ns) { return lead_among(~uint64_t{0}, now_ns); }

int64_t total_paused_ns() { return virtual_time.paused_ns; }

void reset_virtual_time() {
  for (PublishedDelay& line : virtual_time.published) line.version = 0;
  virtual_time.accounts_began_ns = 0;
  begin_speedup(0, 0, monotonic_ns());
}

void ThreadClock::start(uint32_t role, Site site, int64_t delay_ns) {
  *this = {};
  role_ = role;
  window_ = virtual_time.window;
  now_ns_ = monotonic_ns();
  delay_ns_ = std::max(delay_ns, zero_delay_of(window_));
  run_from(site);
}

void ThreadClock::stop() {
  run_from({});
  raise_least_delay(delay_ns_);
}

int64_t ThreadClock::part_in_target() const {
  if (site_.planned == nullptr) return 0;
  const uint32_t target = speedup_of(window_).target.load(std::memory_order_relaxed);
  const bool is_wait = (causal_plan()->wait_targets >> target & 1) != 0;
  return is_wait == is_waiting_ ? site_.planned->parts[target] : 0;
}

void ThreadClock::advance(int64_t now_ns) {
  int64_t earning_since_ns = now_ns_;
  if (const uint64_t window = virtual_time.window.load(std::memory_order_acquire); window != window_) {
    window_ = window;
    has_published_ = false;
    delay_ns_ = zero_delay_of(window);
    rate_ = part_in_target() * speedup_of(window).percent / 100;
    earning_since_ns = std::clamp(speedup_of(window).began_ns.load(), now_ns_, std::max(now_ns, now_ns_));
  }
  delay_ns_ += (now_ns - earning_since_ns) * rate_ / kWhole;
  const int64_t began_ns = accounts_began_ns();
  if (counts_as_running_ && began_ns != 0 && now_ns > began_ns)
    add_relaxed(site_.record->running_ns, now_ns - std::max(now_ns_, began_ns));
  now_ns_ = now_ns;
}

// A baseline publishes whenever the sped-up window would, so that both pay for the same cache misses.
void ThreadClock::publish(int64_t rate) {
  if (role_ == kSharedRole) return raise_least_delay(delay_ns_);
  PublishedDelay& line = virtual_time.published[role_];
  const uint32_t version = line.version.load(std::memory_order_relaxed);
  const int64_t trusted_ns = kPeriodsOfTrust * causal_plan()->sample_period_ns;
  line.version.store(version + 1, std::memory_order_relaxed);
  line.delay_ns.store(delay_ns_, std::memory_order_release);
  line.since_ns.store(now_ns_, std::memory_order_release);
  line.until_ns.store(is_waiting_ ? INT64_MAX : now_ns_ + trusted_ns, std::memory_order_release);
  line.rate.store(rate, std::memory_order_release);
  line.version.store(version + 2, std::memory_order_release);
  if (!has_published_) virtual_time.publishers.fetch_or(uint64_t{1} << role_);
  has_published_ = true;
}

void ThreadClock::go_on(Site site, bool is_waiting) {
  site_ = site;
  is_waiting_ = is_waiting;
  counts_as_running_ = !is_waiting && site.record != nullptr && is_in_scope();
  const int64_t part = part_in_target();
  rate_ = part * speedup_of(window_).percent.load(std::memory_order_relaxed) / 100;
  if (part != 0 || has_published_) publish(rate_);
}

int64_t ThreadClock::debt_ns() const {
  const int64_t lead_ns = lead_among(~(uint64_t{1} << role_), now_ns_).delay_ns;
  return static_cast<uint64_t>(lead_ns) >> kWindowShift == window_ ? lead_ns - delay_ns_ : 0;
}

int64_t ThreadClock::window_delay_ns() const { return delay_ns_ - zero_delay_of(window_); }

void ThreadClock::pause(int64_t debt_ns) {
  const int64_t sleep_ns = std::min(is_crowded() ? debt_ns : debt_ns - kSpunNs, kSpunNs * 4);
  if (sleep_ns >= kSmallestSleepNs) {
    const timespec duration{0, sleep_ns};
    system_call(SYS_nanosleep, &duration, nullptr);
  } else if (is_crowded()) {
    system_call(SYS_sched_yield);
  }
  // All of the pause counts, however long it turned out.
  const int64_t now_ns = monotonic_ns();
  delay_ns_ += now_ns - now_ns_;
  virtual_time.paused_ns.fetch_add(now_ns - now_ns_, std::memory_order_relaxed);
  now_ns_ = now_ns;
}

void ThreadClock::catch_up() {
  int64_t debt = debt_ns();
  if (debt <= kSmallestDebtNs || speedup_of(window_).percent == 0) return;
  if (has_published_) publish(0);
  for (const int64_t end_ns = now_ns_ + kLongestPauseNs; debt > 0 && now_ns_ < end_ns; debt = debt_ns())
    pause(debt);
  // Having overslept, it is the others who must pause.
  if (debt < -kSmallestDebtNs) raise_least_delay(delay_ns_);
  advance(now_ns_);
}

void ThreadClock::absorb(int64_t waker_delay_ns, int64_t waited_ns) {
  if (static_cast<uint64_t>(waker_delay_ns) >> kWindowShift != window_) return;
  delay_ns_ = std::clamp(waker_delay_ns, delay_ns_, delay_ns_ + std::max<int64_t>(waited_ns, 0));
}

int64_t ThreadClock::follow_sample(std::span<const Frame> stack) {
  const uint32_t target = speedup_of(window_).target;
  const int64_t percent = speedup_of(window_).percent;
  if (percent == 0 || (causal_plan()->wait_targets >> target & 1) != 0) return 0;
  const int64_t surprise = (is_in_target(stack, target) ? kWhole : 0) - part_in_target();
  const int64_t delay_ns = causal_plan()->sample_period_ns * surprise / kWhole * percent / 100;
  if (delay_ns != 0 && (site_.planned == nullptr || (site_.planned->in_stretches >> target & 1) != 0)) {
    delay_ns_ += delay_ns;
    publish(rate_);
  }
  return delay_ns / std::max(std::popcount(virtual_time.publishers.load()), 1);
}

}  // namespace assay::probe
