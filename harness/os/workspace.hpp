#pragma once

#include "evidence/base/temporary_folder.hpp"
#include "evidence/observation/arm.hpp"
#include "harness/os/launcher_client.hpp"

namespace assay {

// Where one arm's processes run. Both arms' paths are equally long.
struct ArmPlace {
  ArmPlace(Launcher::Group& group, const fs::path& folder);

  Launcher launcher;
  fs::path scratch;  // the workload's
  fs::path results;  // holds what Assay asks a process to write
};

// The temporary folders and the launchers that one case at a time runs in. Destroying it ends every process.
class Workspace {
 public:
  Workspace();

  ArmPlace& operator[](Arm arm) { return places_[arm]; }
  // For set-up and clean-up commands.
  Launcher& helper() { return helper_; }

  // Ends both arms' processes, and all that they started.
  void stop_arms();

 private:
  TemporaryFolder folder_;
  Launcher::Group launchers_;
  PerArm<ArmPlace> places_;
  Launcher helper_;
};

// Leaves `folder` there, and empty.
void clear_folder(const fs::path& folder);

}  // namespace assay
