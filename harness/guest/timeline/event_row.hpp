#pragma once

#include <array>
#include <assay/timeline/events.hpp>

#include "harness/guest/timeline/csv_row.hpp"

namespace assay::timeline::detail {

enum Boundary : std::size_t { kBegin, kSubmit, kDeviceStart, kDeviceEnd, kEnd, kBoundaries };
inline constexpr std::array<const char*, kBoundaries> kBoundaryNames{"begin", "submit", "device_start",
                                                                     "device_end", "end"};

struct Crossing {
  Sample sample;
  std::uint32_t thread = 0;
};

struct Event {
  std::int64_t id = 0;
  std::size_t crossed = 0;  // boundaries so far
  std::array<Crossing, kBoundaries> at;
  std::vector<std::optional<std::int64_t>> counts;  // as in Run::counts
};

// Throws Error if a count's name is malformed or is already a column.
std::string events_header(const Run& run);

// Each takes an event that has ended.
void append_event_row(const Event& event, std::int64_t run_start_ns, std::string& out);
void fill_journal_row(const Event& event, const Run& run, CsvRow& row);

}  // namespace assay::timeline::detail
