#pragma once

#include "evidence/base/descriptor.hpp"
#include "evidence/base/files.hpp"

namespace assay {

// $ASSAY_BASELINE_CACHE, else baselines/ in the user's cache folder, else a folder in `build_folder`.
fs::path baseline_cache_folder(const fs::path& build_folder);

// $ASSAY_BASELINE_CACHE_SIZE, or its default.
double cache_limit_bytes();

// One folder of the baseline cache. No other run builds in it or evicts it while this object lives.
class CacheEntryLock {
 public:
  // Waits for a run that is building the same entry.
  CacheEntryLock(const fs::path& cache, const std::string& key);

  const fs::path& folder() const { return folder_; }

  // Notes the entry's size, and that it was used.
  void account() const;

  // Removes the entries that were used longest ago until the cache is within
  // $ASSAY_BASELINE_CACHE_SIZE. The three newest stay whatever their size, since one comparison needs both
  // arms and their objects.
  void evict_others() const;

 private:
  fs::path folder_;
  Descriptor lock_;
};

// Keeps an entry that is built from being evicted or built again, by this run too, for a run that needs more
// entries than the cache always keeps.
class CacheEntryHold {
 public:
  explicit CacheEntryHold(const fs::path& entry);

 private:
  Descriptor lock_;
};

// Puts an entry last in the line for eviction.
void mark_entry_used(const fs::path& entry);

}  // namespace assay
