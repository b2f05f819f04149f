#pragma once

#include "evidence/observation/experiment.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/runner/slot.hpp"

namespace assay {

// The slots in which one run's processes live. Waiting for one keeps all of them served, and destroying the
// stage ends them all.
class Stage {
 public:
  Stage();

  Slot& slot(Arm arm) { return slots_[static_cast<std::size_t>(arm)]; }
  // For set-up and clean-up commands.
  Slot& helper() { return slots_.back(); }

  // Each arm's folders have paths of equal length. The scratch folder is the workload's; the other holds what
  // Assay asks a process to write.
  const fs::path& scratch(Arm arm) const { return scratch_[static_cast<std::size_t>(arm)]; }
  fs::path results(Arm arm) const { return scratch(arm).string() + "-results"; }

  // Only the awaited process can time out.
  void await_exit(Slot& slot, bool interruptible = true);
  // Absent if the process ended first.
  std::optional<protocol::Report> await_report(Slot& slot, std::vector<std::int64_t>& batches_ns);

 private:
  void serve_once(Slot& awaited, bool interruptible);

  TemporaryFolder folder_;
  Descriptor folder_lock_;  // tells later runs that the folder is in use
  std::array<fs::path, 2> scratch_;
  std::array<Slot, 3> slots_;
  std::vector<pollfd> watched_;
};

// Leaves `folder` there, and empty.
void clear_folder(const fs::path& folder);

}  // namespace assay
