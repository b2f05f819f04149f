#pragma once

#include "evidence/sections/timeline/durations.hpp"

namespace assay {

// Durations by kind and name. A series keeps its index, which is its place in the order of first appearance.
class SeriesTable {
 public:
  // For each kind, so that marks with numbers in their names crowd out no zone.
  static constexpr int kMaxNames = 1000;
  static constexpr int kUnlisted = -1;

  // Makes the series if need be. kUnlisted if there are too many, unless it `is_needed`.
  int index_of(SeriesKind kind, std::string_view name, bool is_needed = false);

  // Takes kUnlisted too, and counts it.
  void add(int index, std::int64_t duration_ns);
  std::int64_t unlisted() const { return unlisted_; }

  // Returns, for each of the other's series, its index here.
  std::vector<int> merge(const SeriesTable& other);

  std::optional<DurationSeries> find(SeriesKind kind, const std::string& name) const;
  std::vector<DurationSeries> all() const;

 private:
  struct Entry {
    SeriesKind kind;
    std::string name;
    bool is_needed = false;
    DurationTally tally;
  };

  std::vector<Entry> entries_;
  std::map<SeriesKind, std::map<std::string, int, std::less<>>> indices_;
  std::int64_t unlisted_ = 0;
};

}  // namespace assay
