#include "evidence/sections/timeline/series_table.hpp"

namespace assay {

int SeriesTable::index_of(SeriesKind kind, std::string_view name, bool is_needed) {
  auto& indices = indices_[kind];
  if (const auto found = indices.find(name); found != indices.end()) return found->second;
  if (indices.size() >= kMaxNames && !is_needed) return kUnlisted;
  entries_.push_back({kind, std::string(name), is_needed});
  return indices.emplace(name, entries_.size() - 1).first->second;
}

void SeriesTable::add(int index, std::int64_t duration_ns) {
  if (index == kUnlisted) {
    ++unlisted_;
  } else {
    entries_[index].tally.add(duration_ns);
  }
}

std::vector<int> SeriesTable::merge(const SeriesTable& other) {
  unlisted_ += other.unlisted_;
  std::vector<int> indices;
  for (const Entry& entry : other.entries_) {
    const int index = entry.tally.empty() ? kUnlisted : index_of(entry.kind, entry.name, entry.is_needed);
    if (index == kUnlisted) {
      unlisted_ += series_count(entry.tally.to_series(entry.kind, {}));
    } else {
      entries_[index].tally.merge(entry.tally);
    }
    indices.push_back(index);
  }
  return indices;
}

std::optional<DurationSeries> SeriesTable::find(SeriesKind kind, const std::string& name) const {
  for (const Entry& entry : entries_) {
    if (entry.kind == kind && entry.name == name && !entry.tally.empty())
      return entry.tally.to_series(kind, name);
  }
  return std::nullopt;
}

std::vector<DurationSeries> SeriesTable::all() const {
  std::vector<DurationSeries> series;
  series.reserve(entries_.size());
  for (const Entry& entry : entries_) series.push_back(entry.tally.to_series(entry.kind, entry.name));
  return series;
}

}  // namespace assay
