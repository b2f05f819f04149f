#include "harness/project/arms/baseline_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "harness/os/environment.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/user_cache.hpp"
#include "harness/project/arms/cmake_build.hpp"

namespace assay {
namespace {

constexpr const char* kDefaultCacheSize = "5GiB";
constexpr std::size_t kEntriesAlwaysKept = 3;

// Marks a folder as ours to remove. Its time is the entry's last use.
constexpr const char* kEntryLockFile = "assay-entry.lock";
constexpr const char* kEntrySizeFile = "bytes";

bool make_writable_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return ::access(folder.c_str(), W_OK | X_OK) == 0;
}

std::int64_t bytes_on_disk(const fs::path& folder) {
  std::int64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    struct stat status {};
    if (::lstat(entry->path().c_str(), &status) == 0) bytes += status.st_blocks * 512;
  }
  return bytes;
}

// An entry whose first build failed or was killed has not noted its size.
std::int64_t entry_bytes(const fs::path& entry) {
  const auto noted = parse_integer(read_value(entry / kEntrySizeFile).value_or(""));
  return noted ? *noted : bytes_on_disk(entry);
}

std::vector<fs::path> entries_newest_first(const fs::path& cache) {
  std::vector<std::pair<fs::file_time_type, fs::path>> dated;
  for (const auto& entry : entries_of(cache)) {
    std::error_code not_an_entry;
    const auto used = fs::last_write_time(entry / kEntryLockFile, not_an_entry);
    if (!not_an_entry) dated.emplace_back(used, entry);
  }
  std::sort(dated.rbegin(), dated.rend());
  std::vector<fs::path> entries;
  entries.reserve(dated.size());
  for (auto& [used, entry] : dated) entries.push_back(std::move(entry));
  return entries;
}

// The lock file goes last, so that a removal that is cut short is taken up again.
void evict_unless_locked(const fs::path& entry) {
  const Descriptor lock(::open((entry / kEntryLockFile).c_str(), O_RDONLY | O_CLOEXEC));
  if (!lock || ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return;
  std::error_code ignored;
  auto parts = entries_of(entry);
  std::stable_partition(parts.begin(), parts.end(), [](const auto& part) { return !fs::is_directory(part); });
  for (const auto& part : parts) {
    if (part.filename() != kEntryLockFile) fs::remove_all(part, ignored);
  }
  fs::remove_all(entry, ignored);
}

void wait_for_entry(const Descriptor& lock, const fs::path& folder) {
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return;
  announce("waiting for another run that is building the same baseline");
  while (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw os_error("lock " + folder.string());
    if (interrupt_signal() != 0) throw Error("interrupted while waiting for {}", folder.string());
    ::usleep(100'000);
  }
}

}  // namespace

double cache_limit_bytes() {
  try {
    return parse_bytes(environment_variable("ASSAY_BASELINE_CACHE_SIZE").value_or(kDefaultCacheSize));
  } catch (const Error& error) {
    throw Error("ASSAY_BASELINE_CACHE_SIZE: {}", error.what());
  }
}

fs::path baseline_cache_folder(const fs::path& build_folder) {
  cache_limit_bytes();  // a mistyped limit is reported before a long build, not after it
  if (const auto chosen = environment_variable("ASSAY_BASELINE_CACHE")) {
    if (!make_writable_folder(*chosen)) throw os_error("write to ASSAY_BASELINE_CACHE, " + *chosen);
    return resolved(*chosen);
  }
  const auto user_cache = user_cache_folder();
  if (user_cache && make_writable_folder(*user_cache / "baselines"))
    return resolved(*user_cache / "baselines");
  return resolved(build_folder) / "assay-baselines";
}

CacheEntryLock::CacheEntryLock(const fs::path& cache, const std::string& key)
    : folder_(cache / sha256(key).substr(0, 16)) {
  const fs::path file = folder_ / kEntryLockFile;
  struct stat status {};
  do {  // the entry may be evicted while we wait for it
    make_writable_folder(folder_);
    lock_ = Descriptor(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_) throw os_error("write " + file.string());
    wait_for_entry(lock_, folder_);
  } while (::fstat(lock_.get(), &status) == 0 && status.st_nlink == 0);
  mark_entry_used(folder_);
}

void CacheEntryLock::account() const {
  mark_entry_used(folder_);
  write_file_atomically(folder_ / kEntrySizeFile, std::to_string(bytes_on_disk(folder_)));
}

void CacheEntryLock::evict_others() const {
  const double limit = cache_limit_bytes();
  const auto entries = entries_newest_first(folder_.parent_path());
  double total = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    total += static_cast<double>(entry_bytes(entries[i]));
    if (i >= kEntriesAlwaysKept && total > limit) evict_unless_locked(entries[i]);
  }
}

// Should another run have taken it meanwhile, the entry's stamp will tell.
CacheEntryHold::CacheEntryHold(const fs::path& entry)
    : lock_(::open((entry / kEntryLockFile).c_str(), O_RDONLY | O_CLOEXEC)) {
  if (lock_) ::flock(lock_.get(), LOCK_SH | LOCK_NB);
}

void mark_entry_used(const fs::path& entry) {
  ::utimensat(AT_FDCWD, (entry / kEntryLockFile).c_str(), nullptr, 0);
}

}  // namespace assay
