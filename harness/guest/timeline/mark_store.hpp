#pragma once

#include <assay/timeline/marks.hpp>
#include <deque>
#include <mutex>

namespace assay::timeline::detail {

struct MarkSnapshot {
  std::vector<Record> records;  // in time order
  std::uint64_t added = 0;      // how many the store had taken by then
  std::int64_t dropped = 0;     // since the process began
};

// The marks and MemoryZones, in time order. Thread-safe.
class MarkStore {
 public:
  void add(Record record, std::size_t limit);
  std::int64_t dropped();

  MarkSnapshot snapshot();
  void forget(const MarkSnapshot& snapshot);

  enum class Since { previous, first };
  std::optional<std::int64_t> rss_change_kb(Since since);

 private:
  struct Entry {
    Record record;
    std::uint64_t arrival = 0;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
  std::uint64_t added_ = 0;
  std::int64_t dropped_ = 0;
};

}  // namespace assay::timeline::detail
