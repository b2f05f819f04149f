#pragma once

// What the interposed functions ask of each library's hooks.

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>

namespace assay::client {

// What std::chrono::steady_clock is to tell the code at `caller`, if not the time.
std::optional<std::int64_t> catch2_clock_reading(const void* caller);

void begin_nanobench_run();
// The descriptor, or -1, if it is nanobench that asks for a counter.
std::optional<int> open_nanobench_counter(const perf_event_attr& attributes, int group);
// False if `descriptor` is not that counter.
bool control_nanobench_counter(int descriptor, unsigned long request);
void note_nanobench_clock_reading();

}  // namespace assay::client
