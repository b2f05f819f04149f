#include "harness/guest/probe/stopped_clock/lag.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "harness/guest/wire/clock_page.hpp"

namespace assay::probe {
namespace {

constexpr std::int64_t kSecondNs = 1'000'000'000;

constinit NextSymbol<int(clockid_t, timespec*)> real_clock("clock_gettime");
constinit const protocol::ClockPage kNeverStopped;
constinit std::atomic<const protocol::ClockPage*> mapped_page;

const protocol::ClockPage* map_page() {
  const int saved_errno = errno;
  const char* path = std::getenv(protocol::kClockPageVariable);
  const int file = path != nullptr ? ::open(path, O_RDONLY | O_CLOEXEC) : -1;
  void* memory = ::mmap(nullptr, sizeof(protocol::ClockPage), PROT_READ, MAP_SHARED, file, 0);
  if (file >= 0) ::close(file);
  errno = saved_errno;
  return memory != MAP_FAILED ? static_cast<const protocol::ClockPage*>(memory) : &kNeverStopped;
}

// Another library's constructor may read the clock before ours has run.
const protocol::ClockPage& page() {
  if (mapped_page.load(std::memory_order_acquire) == nullptr) mapped_page = map_page();
  return *mapped_page.load(std::memory_order_acquire);
}

// Before the program can enter a sandbox or a signal handler.
[[gnu::constructor]] void prepare_clock() {
  page();
  real_clock.get();
}

// A clock that moves in ticks would run backwards whenever the lag grows between two of them.
clockid_t fine_twin_of(clockid_t clock) {
  if (clock == CLOCK_REALTIME_COARSE) return CLOCK_REALTIME;
  return clock == CLOCK_MONOTONIC_COARSE ? CLOCK_MONOTONIC : clock;
}

std::int64_t nanoseconds_of(timespec time) { return time.tv_sec * kSecondNs + time.tv_nsec; }

// 0 while the clock runs. `known_now` may be null, or a reading of the real CLOCK_MONOTONIC.
std::int64_t time_since_stop(const protocol::ClockPage& shared, const timespec* known_now) {
  const std::int64_t stopped_at_ns = shared.stopped_at_ns;
  if (stopped_at_ns == protocol::ClockPage::kRunning) return 0;
  timespec now = known_now != nullptr ? *known_now : timespec{};
  if (known_now == nullptr) real_clock.get()(CLOCK_MONOTONIC, &now);
  return nanoseconds_of(now) > stopped_at_ns ? nanoseconds_of(now) - stopped_at_ns : 0;
}

// A stop is published a moment after its time was read, and only CLOCK_MONOTONIC is read together with that
// time. So a thread that runs on after its signal could see a steady clock step back a little.
timespec never_earlier(clockid_t clock, timespec time) {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local timespec latest[CLOCK_BOOTTIME + 1]{};
  if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_RAW && clock != CLOCK_BOOTTIME) return time;
  if (nanoseconds_of(time) > nanoseconds_of(latest[clock])) latest[clock] = time;
  return latest[clock];
}

}  // namespace

std::int64_t lag_ns() {
  const protocol::ClockPage& shared = page();
  for (;;) {
    const std::int64_t lag = shared.lag_ns;
    const std::int64_t since_stop_ns = time_since_stop(shared, nullptr);
    if (shared.lag_ns == lag) return lag + since_stop_ns;
  }
}

bool lags(clockid_t clock) {
  return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

timespec moved(timespec time, std::int64_t by_ns) {
  constexpr std::time_t kFarFuture = std::time_t{1} << 40;
  if (time.tv_nsec < 0 || time.tv_nsec >= kSecondNs || time.tv_sec < 0 || time.tv_sec > kFarFuture)
    return time;
  const std::int64_t rest_ns = time.tv_nsec + by_ns % kSecondNs + kSecondNs;
  return {time.tv_sec + by_ns / kSecondNs + rest_ns / kSecondNs - 1, rest_ns % kSecondNs};
}

int read_stopped_clock(clockid_t clock, timespec* time) {
  if (!lags(clock)) return real_clock.get()(clock, time);
  const protocol::ClockPage& shared = page();
  for (;;) {
    const std::int64_t lag = shared.lag_ns;
    if (real_clock.get()(fine_twin_of(clock), time) != 0) return -1;
    const std::int64_t since_stop_ns = time_since_stop(shared, clock == CLOCK_MONOTONIC ? time : nullptr);
    if (shared.lag_ns != lag) continue;  // it was stopped in between
    *time = never_earlier(fine_twin_of(clock), moved(*time, -lag - since_stop_ns));
    return 0;
  }
}

Countdown::Countdown(timespec length) : length_(length) { read_stopped_clock(CLOCK_MONOTONIC, &start_); }

timespec Countdown::left() const {
  timespec now{};
  read_stopped_clock(CLOCK_MONOTONIC, &now);
  const timespec rest = moved(length_, nanoseconds_of(start_) - nanoseconds_of(now));
  return rest.tv_sec < 0 ? timespec{} : rest;
}

bool Countdown::was_held_up() {
  const std::int64_t before_ns = std::exchange(lag_ns_, lag_ns());
  const timespec rest = left();
  return before_ns != lag_ns_ && (rest.tv_sec > 0 || rest.tv_nsec > 0);
}

}  // namespace assay::probe
