#include "harness/guest/timeline/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/timeline/index_pattern.hpp>
#include <cerrno>
#include <filesystem>

namespace assay::timeline::detail {
namespace {

namespace fs = std::filesystem;

// Absolute, so that a later chdir changes nothing; and past any links, which a rename would replace.
fs::path final_target(const std::string& path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; links < kMaxLinks && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  if (!target.has_filename() || path.find('\0') != std::string::npos) {
    throw Error("'" + path + "' is not the name of a file");
  }
  return target;
}

}  // namespace

std::string indexed_path(std::string_view path, std::optional<std::int64_t> index) {
  if (!index || path.find('%') == std::string_view::npos) return std::string(path);
  return IndexPattern(path).format(*index);
}

OutputFile::OutputFile(const std::string& path) : owner_(::getpid()) {
  const fs::path target = final_target(path);
  target_ = target;
  folder_ = target.parent_path();
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw Error("cannot make the folder " + folder_ + ": " + error.message());

  const File existing = open_target();
  constexpr std::size_t kMaxStem = 100;  // leaves room in a file name for the unique part
  partial_ =
      File::create_unique(folder_ + "/." + target.filename().string().substr(0, kMaxStem) + ".", ".partial");
  if (struct stat status{}; existing && ::fstat(existing.descriptor(), &status) == 0) {
    ::fchmod(partial_.descriptor(), status.st_mode & 0777);
  }
}

OutputFile::~OutputFile() {
  if (::getpid() != owner_) return;
  if (!is_committed_) ::unlink(partial_.path().c_str());
  // Closing would not be enough if a child has inherited the descriptor.
  if (folder_lock_) ::flock(folder_lock_.descriptor(), LOCK_UN);
}

// The lock is on the folder because each commit replaces the file. Some network file systems have no such
// lock; a single writer is still safe there.
void OutputFile::lock_folder() {
  folder_lock_ = File(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), folder_);
  while (folder_lock_ && ::flock(folder_lock_.descriptor(), LOCK_EX) != 0 && errno == EINTR) {
  }
}

File OutputFile::open_target() const {
  struct stat status {};
  if (::stat(target_.c_str(), &status) != 0) {
    if (errno == ENOENT) return {};
    throw file_error("read", target_);
  }
  if (!S_ISREG(status.st_mode)) throw Error("cannot write " + target_ + ": it is not a regular file");
  const int descriptor = ::open(target_.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) throw file_error("read and write the existing file", target_);
  return {descriptor, target_};
}

void OutputFile::flush() {
  partial_.write_at(size_, pending_.data(), pending_.size());
  size_ += std::ssize(pending_);
  pending_.clear();
}

void OutputFile::rewrite(std::string content) {
  if (::ftruncate(partial_.descriptor(), 0) != 0) throw file_error("write", target_);
  size_ = 0;
  pending_ = std::move(content);
}

void OutputFile::commit() {
  if (is_committed_) return;
  flush();
  if (::fdatasync(partial_.descriptor()) != 0 && errno != EINVAL) throw file_error("write", target_);
  if (::rename(partial_.path().c_str(), target_.c_str()) != 0) throw file_error("write", target_);
  is_committed_ = true;
}

}  // namespace assay::timeline::detail
