#pragma once

#include <string>

#include "evidence/base/descriptor.hpp"

namespace assay {

// Makes Assay runs on one machine take turns, whoever owns them. A run inside another one's workload goes
// ahead, since its ancestor is waiting for it. The lock is /tmp/assay.lock, or ASSAY_LOCK_FILE, and dies with
// its holder.
class MachineLock {
 public:
  // Waits, saying so on standard error. Processes that name the same `team` hold it together. Throws
  // Interrupted.
  explicit MachineLock(const std::string& team = {});
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;
  ~MachineLock();

 private:
  Descriptor file_;  // none if an ancestor or an outer object holds the lock
};

}  // namespace assay
