#pragma once

// Frees the room that old traces take. Records and timing observations always stay.

#include <chrono>
#include <functional>

#include "evidence/archive/collection.hpp"

namespace assay {

struct PruneRequest {
  std::string before;  // UTC, as in "2026-01-31T00:00:00"
  std::function<bool(const std::string& workload)> selects;
};

struct PrunePlan {
  std::vector<std::string> files;  // in the collection
  std::int64_t bytes = 0;
  std::int64_t records = 0;
  std::vector<std::string> faulty;  // records that do not verify; their traces may be needed to see why
};

// `text` is a date, as in 2026-01-31, or an age in days, as in 90d. Throws Error if it is neither.
std::string prune_cutoff(std::string_view text, std::chrono::sys_seconds now);

// The traces of the records that started before the cut-off. Each such record is verified first, since that
// can never be done in full again. Throws Error for a bundle.
PrunePlan plan_pruning(const Collection& collection, const PruneRequest& request);

// Throws Error at the first file that cannot be removed.
void prune(const Collection& collection, const PrunePlan& plan);

}  // namespace assay
