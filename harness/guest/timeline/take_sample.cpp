#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <assay/timeline/sample.hpp>
#include <charconv>

#include "harness/guest/timeline/system_clock.hpp"

namespace assay::timeline {
namespace {

std::optional<std::int64_t> read_clock_ns(clockid_t clock) {
  timespec time{};
  if (::clock_gettime(clock, &time) != 0) return std::nullopt;
  return detail::nanoseconds_of(time);
}

std::optional<std::int64_t> read_wall_time_us() {
  const auto time = read_clock_ns(CLOCK_REALTIME);
  return time ? std::optional(*time / 1000) : std::nullopt;
}

// The file starts with the virtual and the resident size, in pages. It is opened each time because a program
// may close descriptors that it does not know, or fork.
std::optional<Memory> read_memory() {
  const int file = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::array<char, 128> text{};
  const ssize_t size = ::read(file, text.data(), text.size());
  ::close(file);
  if (size <= 0) return std::nullopt;

  const char* const end = text.data() + size;
  std::int64_t vm_pages = 0;
  std::int64_t rss_pages = 0;
  const auto first = std::from_chars(text.data(), end, vm_pages);
  if (first.ec != std::errc{} || first.ptr == end) return std::nullopt;
  if (std::from_chars(first.ptr + 1, end, rss_pages).ec != std::errc{}) return std::nullopt;
  const std::int64_t page_kb = ::sysconf(_SC_PAGESIZE) / 1024;
  return Memory{vm_pages * page_kb, rss_pages * page_kb};
}

bool asks_for(Capture capture, Capture part) { return (capture | part) == capture; }

}  // namespace

Sample take_sample(Capture capture) { return take_sample(capture, Sources{}); }

Sample take_sample(Capture capture, const Sources& sources) {
  Sample sample;
  sample.steady_time_ns = sources.steady_time_ns ? sources.steady_time_ns() : detail::monotonic_ns();
  if (asks_for(capture, Capture::wall_time)) {
    sample.wall_time_us = sources.wall_time_us ? sources.wall_time_us() : read_wall_time_us();
  }
  if (asks_for(capture, Capture::process_cpu)) {
    sample.process_cpu_ns =
        sources.process_cpu_ns ? sources.process_cpu_ns() : read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  }
  if (asks_for(capture, Capture::thread_cpu)) {
    sample.thread_cpu_ns =
        sources.thread_cpu_ns ? sources.thread_cpu_ns() : read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  }
  if (asks_for(capture, Capture::memory)) sample.memory = sources.memory ? sources.memory() : read_memory();
  return sample;
}

}  // namespace assay::timeline
