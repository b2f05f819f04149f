// Lifecycle marks: one list for the whole process. Every function here may be called from any thread, but not
// from a signal handler. A child made by fork starts with an empty list.
#pragma once

#include <assay/timeline/sample.hpp>
#include <cstddef>
#include <vector>

namespace assay::timeline {

struct Options {
  // What a mark reads.
  Capture capture = Capture::wall_time | Capture::memory;
  Sources sources;

  // Marks and MemoryZones that are kept; further ones are counted as dropped.
  std::size_t max_marks = 1'000'000;

  // Zones that a thread's buffer holds, at 24 bytes each; rounded up to a power of two. A thread gets its
  // buffer with its first zone, and keeps it.
  std::size_t zones_per_thread = std::size_t{1} << 18;

  // As buffers fill, a background thread moves zones to a nameless file in this folder. Empty means $TMPDIR,
  // or /tmp. Zones that would make the file larger than the limit are counted as dropped.
  std::string spill_folder;
  std::int64_t max_spill_bytes = std::int64_t{4} << 30;
};

// Recording is off until enabled, except under `assay`, which enables it before main. Neither call forgets
// what has been recorded.
void enable(Options options = {});
void disable() noexcept;
bool is_enabled() noexcept;

enum class Tag { use, skip };

// Records that something happened, and returns the sample taken. `annotation` is "key=value,...", and is kept
// as given. When recording is off it stores nothing, and the sample holds the monotonic time alone.
Sample mark(std::string_view name, std::string_view annotation = {}, Tag tag = Tag::use);
inline Sample mark(std::string_view name, Tag tag) { return mark(name, {}, tag); }

// From now on the names of this thread's marks start with IndexPattern(pattern).format(index). Throws Error
// for a bad pattern, and the thread keeps the tag that it had.
void set_thread_tag(std::string_view pattern, std::int64_t index);
void clear_thread_tag();

// A mark, or a zone that has ended.
struct Record {
  std::string name;
  std::string annotation;
  Sample sample;                                   // of a zone: at its end
  std::uint32_t thread = 0;                        // from 1, in the order in which threads first recorded
  std::optional<std::int64_t> zone_ns;             // a zone's duration
  std::optional<std::int64_t> zone_rss_change_kb;  // of a MemoryZone
};

// What has been recorded so far, in time order. for_each_record does not hold all zones in memory at once.
std::vector<Record> records();
void for_each_record(const std::function<void(const Record&)>& visit);

// The change in resident memory between the last two records that hold it, and between the first and the
// last. Absent unless there are two.
std::optional<std::int64_t> last_rss_change_kb();
std::optional<std::int64_t> total_rss_change_kb();

// Marks and zones that could not be kept, since the last clear.
std::int64_t dropped();

// Forgets all records. `assay` still collects them.
void clear();

enum class WriteMode { replace, append };

struct CsvOptions {
  WriteMode mode = WriteMode::replace;

  // Fills the path's IndexPattern, if it has one. Without an index the path is taken as it is.
  std::optional<std::int64_t> index;

  // Once the file is in place, forget exactly the records that it got. For appending again and again.
  bool clear = false;
};

inline constexpr std::string_view kMarksHeader = "name,wall_time_us,steady_time_ns,vm_kb,rss_kb,metadata";

// Writes the records as RFC 4180 CSV, making folders as needed, and returns the path written. Readers see the
// old file or the whole new one. Throws Error, and leaves both the file and the records as they were, if an
// existing file cannot be read, if the one to append to has another header, or if writing fails.
std::string write_csv(std::string_view path, const CsvOptions& options = {});

// Under `assay`, hands over what has been recorded; otherwise does nothing. A normal exit does this, so call
// it only before _exit, quick_exit or exec.
void hand_over() noexcept;

}  // namespace assay::timeline
