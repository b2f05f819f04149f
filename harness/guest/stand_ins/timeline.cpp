// A timeline that cannot be enabled: it records nothing and writes no file. Samples hold the standard clocks.

#include <assay/timeline.hpp>
#include <chrono>

namespace assay::timeline {
namespace {

template <class Clock, class Unit>
std::int64_t now_in() {
  return std::chrono::duration_cast<Unit>(Clock::now().time_since_epoch()).count();
}

}  // namespace

namespace detail {

std::atomic<Mode> mode = Mode::off;
std::uint32_t number_of_zone(std::string_view /*name*/) noexcept { return 0; }
std::int64_t injected_time_ns() noexcept { return 0; }
void store_zone(std::uint32_t /*name*/, std::int64_t /*start_ns*/, std::int64_t /*end_ns*/) noexcept {}

}  // namespace detail

Sample take_sample(Capture capture) { return take_sample(capture, Sources{}); }

Sample take_sample(Capture capture, const Sources& sources) {
  using namespace std::chrono;
  const auto read = [&](Capture part, const auto& source) {
    return (capture | part) == capture && source ? source() : std::nullopt;
  };
  Sources all = sources;
  if (!all.steady_time_ns) all.steady_time_ns = now_in<steady_clock, nanoseconds>;
  if (!all.wall_time_us) all.wall_time_us = now_in<system_clock, microseconds>;
  return {read(Capture::wall_time, all.wall_time_us), all.steady_time_ns(),
          read(Capture::process_cpu, all.process_cpu_ns), read(Capture::thread_cpu, all.thread_cpu_ns),
          read(Capture::memory, all.memory)};
}

// NOLINTBEGIN(performance-unnecessary-value-param): the headers declare them so.
void enable(Options /*options*/) {}
void disable() noexcept {}
bool is_enabled() noexcept { return false; }

Sample mark(std::string_view /*name*/, std::string_view /*annotation*/, Tag /*tag*/) { return take_sample(); }
void set_thread_tag(std::string_view /*pattern*/, std::int64_t /*index*/) {}
void clear_thread_tag() {}

std::vector<Record> records() { return {}; }
void for_each_record(const std::function<void(const Record&)>& /*visit*/) {}
std::optional<std::int64_t> last_rss_change_kb() { return std::nullopt; }
std::optional<std::int64_t> total_rss_change_kb() { return std::nullopt; }
std::int64_t dropped() { return 0; }
void clear() {}
std::string write_csv(std::string_view /*path*/, const CsvOptions& /*options*/) { return {}; }
void hand_over() noexcept {}

MemoryZone::MemoryZone(std::string_view /*name*/) {}
MemoryZone::~MemoryZone() = default;

class EventRecorder::Recording {};

EventRecorder::EventRecorder(std::string /*path*/, Sources /*sources*/) {}
EventRecorder::EventRecorder(EventRecorder&&) noexcept = default;
EventRecorder& EventRecorder::operator=(EventRecorder&&) noexcept = default;
EventRecorder::~EventRecorder() = default;
void EventRecorder::begin_run(Run /*run*/) {}
void EventRecorder::set_metadata(std::string_view /*key*/, std::string_view /*value*/) {}
void EventRecorder::begin(std::int64_t /*event*/) {}
void EventRecorder::submit(std::int64_t /*event*/) {}
void EventRecorder::device_start(std::int64_t /*event*/) {}
void EventRecorder::device_end(std::int64_t /*event*/) {}
void EventRecorder::end(std::int64_t /*event*/, std::initializer_list<Count> /*counts*/) {}
void EventRecorder::count(std::int64_t /*event*/, std::string_view /*name*/, std::int64_t /*value*/) {}
void EventRecorder::abandon(std::int64_t /*event*/) {}
void EventRecorder::end_run() {}
// NOLINTEND(performance-unnecessary-value-param)

std::string measured_events_path() { return {}; }

}  // namespace assay::timeline
