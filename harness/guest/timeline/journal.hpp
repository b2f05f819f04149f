#pragma once

#include <mutex>

#include "harness/guest/timeline/csv_row.hpp"
#include "harness/guest/timeline/file.hpp"

namespace assay::timeline::detail {

// This process's side of journal_format.hpp. Thread-safe. Trouble with the file never reaches the program:
// the journal stops, and the runner finds it unfinished.
class Journal {
 public:
  // With an empty folder nobody collects, and nothing is written.
  explicit Journal(std::string folder) : folder_(std::move(folder)) {}

  bool is_collected() const { return !folder_.empty(); }
  const std::string& folder() const { return folder_; }

  // Makes the file, if it is not there yet, and returns its path; empty if there is none.
  std::string open();
  bool is_open();

  // `fill` adds the fields after the kind.
  template <class Fill>
  void add(std::string_view kind, Fill fill) {
    if (!is_collected()) return;
    const std::lock_guard lock(mutex_);
    if (!open_locked()) return;
    CsvRow row(pending_);
    fill(row.text(kind));
    row.end();
    if (pending_.size() >= kFlushBytes) flush_locked();
  }

  void flush();

 private:
  static constexpr std::size_t kFlushBytes = std::size_t{1} << 16;

  bool open_locked();
  void flush_locked();

  const std::string folder_;
  std::mutex mutex_;
  File file_;
  bool has_failed_ = false;
  std::string pending_;
  std::int64_t size_ = 0;
};

}  // namespace assay::timeline::detail
