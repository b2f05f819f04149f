// How a process hands its timeline to the runner. A baseline may hold an older library, so a released row
// never changes its meaning; readers skip the kinds of row that they do not know.
//
// The runner names a folder in kFolderVariable. A process that records makes the folder, and in it a file
// <unique>.journal of CSV rows. The first is kJournalVersion; each later one starts with its kind:
//
//   mark      thread, time, tag, name, annotation
//   memory    time, vm_kb, rss_kb
//   zone      thread, start, end, name               a MemoryZone
//   name      number, text                           for ZoneEntry::name
//   tag       thread, tag
//   event     run's name, id, thread, five times, process and thread CPU before, the same after,
//             and a name and a value for each count
//   manifest  the JSON of a run that has ended
//   end       entries in the zones file, zones dropped
//
// Times are CLOCK_MONOTONIC, in nanoseconds. Without an `end` row the process did not finish. Zones are an
// array of ZoneEntry in <unique>.journal.zones.
#pragma once

#include <cstdint>
#include <string_view>

namespace assay::timeline::detail {

inline constexpr const char* kFolderVariable = "ASSAY_TIMELINE";
inline constexpr std::string_view kJournalVersion = "assay.timeline-journal/1";
inline constexpr std::string_view kJournalSuffix = ".journal";
inline constexpr std::string_view kZonesSuffix = ".zones";

struct ZoneEntry {
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::uint32_t name;
  std::uint32_t thread;
};

}  // namespace assay::timeline::detail
