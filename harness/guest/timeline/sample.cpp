#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <assay/timeline/sample.hpp>
#include <charconv>

#include "harness/guest/timeline/system_clock.hpp"

namespace assay::timeline {
namespace {

using Reading = std::optional<std::int64_t>;

Reading read_clock_ns(clockid_t clock) {
  timespec time{};
  if (::clock_gettime(clock, &time) != 0) return std::nullopt;
  return detail::nanoseconds_of(time);
}

Reading read_wall_time_us() {
  const Reading time = read_clock_ns(CLOCK_REALTIME);
  return time ? Reading(*time / 1000) : std::nullopt;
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

Reading vm_of(const Sample& sample) { return sample.memory ? Reading(sample.memory->vm_kb) : std::nullopt; }
Reading rss_of(const Sample& sample) { return sample.memory ? Reading(sample.memory->rss_kb) : std::nullopt; }

std::int64_t subtract(const char* field, const Reading& from, const Reading& to) {
  if (!from || !to) {
    const char* which = from ? "the later sample" : to ? "the earlier sample" : "either sample";
    throw Error(std::string("there is no difference in ") + field + ": it was not captured in " + which);
  }
  std::int64_t difference = 0;
  if (__builtin_sub_overflow(*to, *from, &difference)) {
    throw Error(std::string("the difference in ") + field + " does not fit in 64 bits");
  }
  return difference;
}

// Removes the first field from `fields`.
std::string_view take_field(std::string_view& fields) {
  const std::string_view field = fields.substr(0, fields.find(','));
  fields.remove_prefix(std::min(field.size() + 1, fields.size()));
  return field;
}

Reading parse_reading(std::string_view name, std::string_view text) {
  if (text.empty()) return std::nullopt;
  std::int64_t value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) {
    throw Error("a sample's " + std::string(name) + " is '" + std::string(text.substr(0, 40)) +
                "', which is not a 64-bit integer");
  }
  return value;
}

}  // namespace

bool operator==(const Memory& a, const Memory& b) { return a.vm_kb == b.vm_kb && a.rss_kb == b.rss_kb; }

bool operator==(const Sample& a, const Sample& b) {
  return a.wall_time_us == b.wall_time_us && a.steady_time_ns == b.steady_time_ns &&
         a.process_cpu_ns == b.process_cpu_ns && a.thread_cpu_ns == b.thread_cpu_ns && a.memory == b.memory;
}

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

std::int64_t Difference::wall_time_us() const {
  return subtract("wall_time_us", from_.wall_time_us, to_.wall_time_us);
}

std::int64_t Difference::steady_time_ns() const {
  return subtract("steady_time_ns", from_.steady_time_ns, to_.steady_time_ns);
}

std::int64_t Difference::process_cpu_ns() const {
  return subtract("process_cpu_ns", from_.process_cpu_ns, to_.process_cpu_ns);
}

std::int64_t Difference::thread_cpu_ns() const {
  return subtract("thread_cpu_ns", from_.thread_cpu_ns, to_.thread_cpu_ns);
}

std::int64_t Difference::vm_kb() const { return subtract("vm_kb", vm_of(from_), vm_of(to_)); }
std::int64_t Difference::rss_kb() const { return subtract("rss_kb", rss_of(from_), rss_of(to_)); }

std::string to_string(const Sample& sample) {
  std::string text;
  for (const Reading& reading : {sample.wall_time_us, Reading(sample.steady_time_ns), sample.process_cpu_ns,
                                 sample.thread_cpu_ns, vm_of(sample), rss_of(sample)}) {
    if (reading) text += std::to_string(*reading);
    text += ',';
  }
  text.pop_back();
  return text;
}

Sample parse_sample(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(text.ends_with("\r\n") ? 2 : 1);
  std::array<Reading, 6> readings;
  const auto fields = std::count(text.begin(), text.end(), ',') + 1;
  if (fields != std::ssize(readings)) {
    throw Error("a sample has the 6 fields " + std::string(kSampleFields) + ", and this text has " +
                std::to_string(fields));
  }
  std::string_view names = kSampleFields;
  for (Reading& reading : readings) reading = parse_reading(take_field(names), take_field(text));

  const auto& [wall, steady, process_cpu, thread_cpu, vm, rss] = readings;
  if (!steady) throw Error("a sample's steady_time_ns cannot be empty");
  if (vm.has_value() != rss.has_value()) throw Error("a sample has both vm_kb and rss_kb, or neither");
  return {wall, *steady, process_cpu, thread_cpu, vm ? std::optional(Memory{*vm, *rss}) : std::nullopt};
}

}  // namespace assay::timeline
