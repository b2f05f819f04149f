#include "harness/guest/timeline/mark_store.hpp"

#include <algorithm>

namespace assay::timeline::detail {

void MarkStore::add(Record record, std::size_t limit) {
  const std::lock_guard lock(mutex_);
  if (entries_.size() >= limit) {
    ++dropped_;
    return;
  }
  // Another thread may have read the clock later and got here first.
  const auto previous = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& entry) {
    return entry.record.sample.steady_time_ns <= record.sample.steady_time_ns;
  });
  entries_.insert(previous.base(), {std::move(record), added_++});
}

std::int64_t MarkStore::dropped() {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

MarkSnapshot MarkStore::snapshot() {
  const std::lock_guard lock(mutex_);
  MarkSnapshot snapshot{{}, added_, dropped_};
  snapshot.records.reserve(entries_.size());
  for (const Entry& entry : entries_) snapshot.records.push_back(entry.record);
  return snapshot;
}

void MarkStore::forget(const MarkSnapshot& snapshot) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.arrival < snapshot.added; });
}

std::optional<std::int64_t> MarkStore::rss_change_kb(Since since) {
  const auto has_memory = [](const Entry& entry) { return entry.record.sample.memory.has_value(); };
  const std::lock_guard lock(mutex_);
  const auto last = std::find_if(entries_.rbegin(), entries_.rend(), has_memory);
  if (last == entries_.rend()) return std::nullopt;
  const auto previous = std::find_if(last + 1, entries_.rend(), has_memory);
  if (previous == entries_.rend()) return std::nullopt;
  const Entry& from =
      since == Since::previous ? *previous : *std::find_if(entries_.begin(), entries_.end(), has_memory);
  return (last->record.sample - from.record.sample).rss_kb();
}

}  // namespace assay::timeline::detail
