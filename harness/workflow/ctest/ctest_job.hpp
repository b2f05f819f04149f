#pragma once

#include <optional>

#include "harness/os/job.hpp"
#include "harness/os/machine_lock.hpp"

namespace assay {

// Makes a case's test one of the jobs of its build folder, which hold the machine lock together. It comes
// before all else that the test does, since that would disturb the others. The job pauses while CTest runs a
// test that is not Assay's. With `at_once` of 1 it does nothing.
class CtestJob {
 public:
  // Waits for a core, or an interrupt. Throws Error.
  CtestJob(const fs::path& manifest, int at_once);

 private:
  void wait_for_other_tests();

  fs::path board_;
  std::optional<MachineLock> lock_;
  std::optional<Job> job_;
};

}  // namespace assay
