// Waits for a length of time, which the kernel counts on while the process is stopped.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "harness/guest/probe/stopped_clock/lag.hpp"

namespace assay::probe {
namespace {

bool found_nothing(int result) { return result == 0; }

timespec from_milliseconds(int milliseconds) {
  return {milliseconds / 1000, milliseconds % 1000 * 1'000'000L};
}

/// A call that times out has emptied its sets.
int select_among(std::array<fd_set*, 3> sets, int count, const timespec* length, auto select) {
  if (count > FD_SETSIZE) return select(length);
  // A caller may have allocated only the words that it needs.
  const std::size_t bytes = count > 0 ? (count + NFDBITS - 1) / NFDBITS * sizeof(fd_mask) : 0;
  std::array<fd_set, 3> asked{};
  for (std::size_t i = 0; i < sets.size(); ++i) {
    if (sets[i] != nullptr) std::memcpy(&asked[i], sets[i], bytes);
  }
  return wait_for(length, found_nothing, [&](const timespec* left) {
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (sets[i] != nullptr) std::memcpy(sets[i], &asked[i], bytes);
    }
    return select(left);
  });
}

}  // namespace

ASSAY_CLOCK_HOOK(int, nanosleep, const timespec* length, timespec* remaining) {
  return wait_for(length, found_nothing,
                  [&](const timespec* left) { return real_nanosleep.get()(left, remaining); });
}

ASSAY_CLOCK_HOOK(int, thrd_sleep, const timespec* length, timespec* remaining) {
  return wait_for(length, found_nothing,
                  [&](const timespec* left) { return real_thrd_sleep.get()(left, remaining); });
}

ASSAY_CLOCK_HOOK(int, usleep, useconds_t microseconds) {
  const timespec length{microseconds / 1'000'000, microseconds % 1'000'000 * 1000L};
  return nanosleep_hook(&length, nullptr);
}

ASSAY_CLOCK_HOOK(unsigned, sleep, unsigned seconds) {
  timespec left{seconds, 0};
  return nanosleep_hook(&left, &left) == 0 ? 0 : static_cast<unsigned>(left.tv_sec);
}

ASSAY_CLOCK_HOOK(int, ppoll, pollfd* watched, nfds_t count, const timespec* length, const sigset_t* mask) {
  return wait_for(length, found_nothing,
                  [&](const timespec* left) { return real_ppoll.get()(watched, count, left, mask); });
}

ASSAY_CLOCK_HOOK(int, poll, pollfd* watched, nfds_t count, int milliseconds) {
  if (milliseconds <= 0) return real_poll.get()(watched, count, milliseconds);
  const timespec length = from_milliseconds(milliseconds);
  return ppoll_hook(watched, count, &length, nullptr);
}

ASSAY_CLOCK_HOOK(int, pselect, int count, fd_set* reading, fd_set* writing, fd_set* urgent,
                 const timespec* length, const sigset_t* mask) {
  return select_among({reading, writing, urgent}, count, length, [&](const timespec* left) {
    return real_pselect.get()(count, reading, writing, urgent, left, mask);
  });
}

ASSAY_CLOCK_HOOK(int, select, int count, fd_set* reading, fd_set* writing, fd_set* urgent, timeval* timeout) {
  if (timeout == nullptr || timeout->tv_usec < 0 || timeout->tv_sec < 0)
    return real_select.get()(count, reading, writing, urgent, timeout);
  const timespec length = moved({timeout->tv_sec, 0}, timeout->tv_usec * 1000);
  const Countdown countdown(length);
  const int result = pselect_hook(count, reading, writing, urgent, &length, nullptr);
  const timespec left = countdown.left();
  *timeout = {left.tv_sec, left.tv_nsec / 1000};
  return result;
}

// A stop makes epoll fail with EINTR, though no signal handler ran. It does not do that to poll.
ASSAY_CLOCK_HOOK(int, epoll_pwait, int epoll, epoll_event* events, int most, int milliseconds,
                 const sigset_t* mask) {
  const Countdown countdown(from_milliseconds(milliseconds));
  for (;;) {
    const int found = real_epoll_pwait.get()(epoll, events, most, 0, mask);
    if (found != 0 || milliseconds == 0) return found;
    pollfd watched{epoll, POLLIN, 0};
    const timespec left = countdown.left();
    const int ready = ppoll_hook(&watched, 1, milliseconds > 0 ? &left : nullptr, mask);
    if (ready <= 0) return ready;
  }
}

ASSAY_CLOCK_HOOK(int, epoll_wait, int epoll, epoll_event* events, int most, int milliseconds) {
  return epoll_pwait_hook(epoll, events, most, milliseconds, nullptr);
}

}  // namespace assay::probe
