#pragma once

#include <semaphore.h>

#include <map>
#include <vector>

#include "harness/guest/timeline/journal.hpp"
#include "harness/guest/timeline/zone_ring.hpp"

namespace assay::timeline::detail {

// Consecutive zones of one thread, in a file or in memory. Its content never changes.
struct ZoneBlock {
  std::uint64_t first = 0;  // the ring's numbers for them
  std::uint64_t last = 0;   // one past
  std::shared_ptr<const File> file;
  std::int64_t offset = 0;
  std::shared_ptr<const std::vector<ZoneEntry>> held;
};

// The zones at one moment. It stays valid, whatever the store does later.
struct ZoneSnapshot {
  struct Lane {
    std::uint64_t id = 0;
    std::uint64_t first = 0;  // earlier entries of the blocks have been forgotten
    std::uint64_t last = 0;
    std::vector<ZoneBlock> blocks;
  };

  std::vector<Lane> lanes;
  std::int64_t dropped = 0;  // since the process began
};

// Owns the threads' rings, and empties them into a file from a thread of its own, which starts when a ring
// first needs it. Under `assay` that file is the one that the runner reads. Thread-safe; never destroyed.
class ZoneStore {
 public:
  explicit ZoneStore(Journal& journal);

  // A ring for the calling thread, valid until it is retired.
  ZoneRing* add_ring();
  void retire(const ZoneRing* ring);

  // Takes no lock, once the thread runs.
  void wake_writer() noexcept;

  void count_drop() noexcept { lost_.fetch_add(1, std::memory_order_relaxed); }
  std::int64_t dropped();

  ZoneSnapshot snapshot();
  void forget(const ZoneSnapshot& snapshot);

  // Empties every ring, and returns the number of entries in the file.
  std::int64_t spill_all();

 private:
  struct Lane {
    std::unique_ptr<ZoneRing> ring;  // null once its thread has ended
    std::vector<ZoneBlock> blocks;
    std::uint64_t forgotten = 0;
  };

  void run_writer();
  void spill(Lane& lane);
  ZoneBlock write_block(std::uint64_t first, std::span<const ZoneEntry> entries);
  File open_file();
  std::int64_t dropped_locked() const;

  Journal& journal_;
  sem_t work_{};
  std::atomic<bool> has_writer_ = false;
  std::atomic<std::int64_t> lost_ = 0;  // besides what the live rings count

  std::mutex mutex_;  // whoever holds it is the consumer of every ring
  std::map<std::uint64_t, Lane> lanes_;
  std::map<const ZoneRing*, Lane*> live_;
  std::uint64_t lanes_made_ = 0;
  std::shared_ptr<const File> file_;
  std::int64_t file_bytes_ = 0;
  std::uint64_t held_entries_ = 0;
};

}  // namespace assay::timeline::detail
