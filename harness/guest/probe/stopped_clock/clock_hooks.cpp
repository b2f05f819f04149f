// The ways to read a clock through the C library.
#include <sys/time.h>

#include "harness/guest/probe/stopped_clock/lag.hpp"

namespace assay::probe {

ASSAY_CLOCK_HOOK(int, clock_gettime, clockid_t clock, timespec* time) {
  return read_stopped_clock(clock, time);
}

ASSAY_CLOCK_HOOK(int, gettimeofday, timeval* time, void* zone) {
  if (zone != nullptr && real_gettimeofday.get()(time, zone) != 0) return -1;
  timespec now{};
  read_stopped_clock(CLOCK_REALTIME, &now);
  if (time != nullptr) *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

ASSAY_CLOCK_HOOK(int, timespec_get, timespec* time, int base) {
  if (base != TIME_UTC) return real_timespec_get.get()(time, base);
  read_stopped_clock(CLOCK_REALTIME, time);
  return base;
}

ASSAY_CLOCK_HOOK(std::time_t, time, std::time_t* seconds) {
  timespec now{};
  read_stopped_clock(CLOCK_REALTIME, &now);
  if (seconds != nullptr) *seconds = now.tv_sec;
  return now.tv_sec;
}

}  // namespace assay::probe
