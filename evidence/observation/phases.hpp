#pragma once

#include <array>
#include <string_view>

namespace assay {

inline constexpr std::size_t kEventBoundaries = 5;  // begin, submit, device start, device end, end

// The time between two boundaries of an event.
struct EventPhase {
  std::string_view name;
  std::size_t from = 0;
  std::size_t to = 0;

  // Such phases follow one another, and make up the event.
  constexpr bool is_step() const { return to == from + 1; }
};

inline constexpr std::array kEventPhases{
    EventPhase{"total", 0, 4},  EventPhase{"cpu_before", 0, 1}, EventPhase{"queue_delay", 1, 2},
    EventPhase{"device", 2, 3}, EventPhase{"wait", 1, 3},       EventPhase{"cpu_after", 3, 4},
};

// What the CPU clocks counted before submit and after device end.
inline constexpr std::array<std::string_view, 4> kCpuClockPhases{"process_cpu_before", "thread_cpu_before",
                                                                 "process_cpu_after", "thread_cpu_after"};

}  // namespace assay
