#include "evidence/base/temporary_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdlib>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"

namespace assay {
namespace {

// A folder's name is <prefix>tmp.<boot>.<random>. It names the boot, because a lock on a folder says nothing
// to another machine that mounts it.
constexpr std::string_view kRandomPart = ".XXXXXX";

Descriptor open_folder(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// A record lock marks a folder as in use. With flock(), a program that locks the folder to write in it, as
// the timeline library does, would wait for ever.
Descriptor mark_in_use(const fs::path& path) {
  Descriptor folder = open_folder(path);
  struct flock lock {};
  lock.l_type = F_RDLCK;
  ::fcntl(folder.get(), F_OFD_SETLK, &lock);
  return folder;
}

bool is_ours_and_unused(const fs::path& path) {
  const Descriptor folder = open_folder(path);
  struct stat status {};
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return folder && ::fstat(folder.get(), &status) == 0 && status.st_uid == ::geteuid() &&
         ::fcntl(folder.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

// The time of the `fresh` folder is the present, by the clock that dated the others.
void remove_abandoned_beside(const fs::path& fresh, const std::string& family, const std::string& of_boot) {
  std::error_code error;
  const auto now = fs::last_write_time(fresh, error);
  if (error) return;
  for (const auto& folder : entries_of(fresh.parent_path())) {
    const std::string name = folder.filename();
    if (!name.starts_with(family) || name.size() != of_boot.size() + kRandomPart.size()) continue;
    // An empty one may be new, and about to be locked.
    const std::chrono::minutes least_age = !name.starts_with(of_boot)    ? std::chrono::hours(7 * 24)
                                           : fs::is_empty(folder, error) ? std::chrono::minutes(1)
                                                                         : std::chrono::minutes(0);
    const auto changed = fs::last_write_time(folder, error);
    if (error || folder == fresh || changed > now - least_age) continue;
    if (is_ours_and_unused(folder)) remove_tree(folder);
  }
}

}  // namespace

fs::path system_temporary_folder() {
  for (const char* name : {"TMPDIR", "TMP", "TEMP", "TEMPDIR"}) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') continue;
    std::error_code ignored;
    if (!fs::is_directory(value, ignored)) throw Error("{} is {}, which is not a folder", name, value);
    return fs::absolute(value);
  }
  return "/tmp";
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, std::string_view prefix) {
  const std::string family = fmt::format("{}tmp.", prefix);
  const std::string of_boot =
      fmt::format("{}{:0<8.8}", family, try_read_file("/proc/sys/kernel/random/boot_id").value_or(""));
  std::string pattern = (parent / of_boot).string().append(kRandomPart);
  if (::mkdtemp(pattern.data()) == nullptr) throw os_error("make a folder in " + parent.string());
  path_ = pattern;
  lock_ = mark_in_use(path_);
  remove_abandoned_beside(path_, family, of_boot);
}

TemporaryFolder::~TemporaryFolder() { remove_tree(path_); }

}  // namespace assay
