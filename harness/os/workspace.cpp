#include "harness/os/workspace.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/remove_tree.hpp"

namespace assay {

ArmPlace::ArmPlace(Launcher::Group& group, const fs::path& folder)
    : launcher(group), scratch(fs::absolute(folder)), results(scratch.string() + "-results") {}

Workspace::Workspace()
    : places_{{launchers_, folder_.path() / "a"}, {launchers_, folder_.path() / "b"}}, helper_(launchers_) {
  for (const Arm arm : kArms) {
    clear_folder(places_[arm].scratch);
    clear_folder(places_[arm].results);
  }
}

void Workspace::stop_arms() {
  for (const Arm arm : kArms) places_[arm].launcher.stop();
}

void clear_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::is_empty(folder, error) && !error) return;
  remove_tree(folder);
  fs::create_directory(folder, error);
  if (error) throw os_error("make the folder " + folder.string(), error.value());
}

}  // namespace assay
