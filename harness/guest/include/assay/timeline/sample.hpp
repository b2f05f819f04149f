// Readings of the clocks and of memory. What was not captured is absent, never zero.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace assay::timeline {

// What this library throws. The message names the cause, and is fit to show to a user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Memory {
  std::int64_t vm_kb = 0;   // virtual size, in units of 1024 bytes
  std::int64_t rss_kb = 0;  // resident size, likewise
};

struct Sample {
  std::optional<std::int64_t> wall_time_us;  // since 1970, UTC
  std::int64_t steady_time_ns = 0;           // CLOCK_MONOTONIC, which std::chrono::steady_clock also reads
  std::optional<std::int64_t> process_cpu_ns;
  std::optional<std::int64_t> thread_cpu_ns;
  std::optional<Memory> memory;
};

bool operator==(const Memory& a, const Memory& b);
bool operator==(const Sample& a, const Sample& b);
inline bool operator!=(const Memory& a, const Memory& b) { return !(a == b); }
inline bool operator!=(const Sample& a, const Sample& b) { return !(a == b); }

// What to read besides the monotonic clock. Combine with |.
enum class Capture : unsigned {
  steady_only = 0,
  wall_time = 1,
  process_cpu = 2,
  thread_cpu = 4,
  memory = 8,
  all = 15
};

constexpr Capture operator|(Capture a, Capture b) {
  return static_cast<Capture>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

// Replacements for the system's clocks and memory query; an empty member means the system's. They are called
// from every thread that records, and must neither throw nor record. One that returns nothing leaves its
// field absent.
struct Sources {
  std::function<std::int64_t()> steady_time_ns;
  std::function<std::optional<std::int64_t>()> wall_time_us;
  std::function<std::optional<std::int64_t>()> process_cpu_ns;
  std::function<std::optional<std::int64_t>()> thread_cpu_ns;
  std::function<std::optional<Memory>()> memory;
};

Sample take_sample(Capture capture = Capture::steady_only);
Sample take_sample(Capture capture, const Sources& sources);

// `to` less `from`, with its sign. Each accessor throws Error if either sample lacks the field.
class Difference {
 public:
  Difference(const Sample& from, const Sample& to) : from_(from), to_(to) {}

  std::int64_t wall_time_us() const;
  std::int64_t steady_time_ns() const;
  std::int64_t process_cpu_ns() const;
  std::int64_t thread_cpu_ns() const;
  std::int64_t vm_kb() const;
  std::int64_t rss_kb() const;

 private:
  Sample from_;
  Sample to_;
};

inline Difference operator-(const Sample& to, const Sample& from) { return {from, to}; }

// The fields of a sample's text form. Absent ones are empty.
inline constexpr std::string_view kSampleFields =
    "wall_time_us,steady_time_ns,process_cpu_ns,thread_cpu_ns,vm_kb,rss_kb";

std::string to_string(const Sample& sample);

// The inverse of to_string; a final line break is allowed. Throws Error naming the field that is wrong.
Sample parse_sample(std::string_view text);

}  // namespace assay::timeline
