#pragma once

#include "harness/guest/timeline/mark_store.hpp"
#include "harness/guest/timeline/zone_store.hpp"

namespace assay::timeline::detail {

// All that the process had recorded when this was made. Reading it holds up no other thread.
class Snapshot {
 public:
  Snapshot();

  // Merges the marks and each thread's zones by time, reading the zones a few at a time.
  void for_each(const std::function<void(const Record&)>& visit) const;

  // Since the last clear.
  std::int64_t dropped() const { return marks_.dropped + zones_.dropped - forgotten_drops_; }

  // Removes exactly these records from the process's list.
  void forget() const;

 private:
  std::int64_t forgotten_drops_;
  MarkSnapshot marks_;
  ZoneSnapshot zones_;
};

}  // namespace assay::timeline::detail
