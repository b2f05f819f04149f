#include "evidence/base/remove_tree.hpp"

#include "evidence/base/files.hpp"

namespace assay {
namespace {

void unlock_folders(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(fs::symlink_status(path, error))) return;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, error);
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    unlock_folders(entry->path());
  }
}

}  // namespace

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  unlock_folders(path);
  fs::remove_all(path, error);
}

}  // namespace assay
