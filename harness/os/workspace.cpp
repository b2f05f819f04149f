#include "harness/os/workspace.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "evidence/base/error.hpp"
#include "evidence/base/remove_tree.hpp"

namespace assay {
namespace {

// Names this boot, because a lock on a folder says nothing to another machine that mounts it.
std::string workspace_prefix() {
  return fmt::format("assay-{:.8}-", try_read_file("/proc/sys/kernel/random/boot_id").value_or("run"));
}

// Empty if the folder is another user's, or a live workspace holds it.
Descriptor lock_own_folder(const fs::path& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  const bool is_ours = folder && ::fstat(folder.get(), &status) == 0 && status.st_uid == ::geteuid();
  return is_ours && ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

// Those of runs that were killed outright. An empty one may be a new workspace's, which has yet to lock it.
void remove_abandoned_workspaces(const fs::path& parent) {
  const std::string prefix = workspace_prefix();
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; entry != end; entry.increment(error)) {
    if (!entry->path().filename().native().starts_with(prefix) || fs::is_empty(entry->path(), error))
      continue;
    if (const Descriptor lock = lock_own_folder(entry->path())) remove_tree(entry->path());
  }
}

}  // namespace

ArmPlace::ArmPlace(Launcher::Group& group, const fs::path& folder)
    : launcher(group), scratch(fs::absolute(folder)), results(scratch.string() + "-results") {}

Workspace::Workspace()
    : folder_(fs::temp_directory_path(), workspace_prefix()),
      folder_lock_(lock_own_folder(folder_.path())),
      places_{{launchers_, folder_.path() / "a"}, {launchers_, folder_.path() / "b"}},
      helper_(launchers_) {
  remove_abandoned_workspaces(folder_.path().parent_path());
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
