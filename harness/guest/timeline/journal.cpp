#include "harness/guest/timeline/journal.hpp"

#include <sys/stat.h>

#include "harness/guest/wire/journal_format.hpp"

namespace assay::timeline::detail {

std::string Journal::open() {
  const std::lock_guard lock(mutex_);
  return is_collected() && open_locked() ? file_.path() : std::string();
}

bool Journal::is_open() {
  const std::lock_guard lock(mutex_);
  return static_cast<bool>(file_);
}

void Journal::flush() {
  const std::lock_guard lock(mutex_);
  if (file_ && !has_failed_) flush_locked();
}

bool Journal::open_locked() {
  if (file_ || has_failed_) return !has_failed_;
  try {
    ::mkdir(folder_.c_str(), 0700);
    file_ = File::create_unique(folder_ + "/", kJournalSuffix);
    CsvRow(pending_).text(kJournalVersion).end();
    flush_locked();
  } catch (const Error&) {
    has_failed_ = true;
  }
  return !has_failed_;
}

void Journal::flush_locked() {
  try {
    file_.write_at(size_, pending_.data(), pending_.size());
    size_ += std::ssize(pending_);
  } catch (const Error&) {
    has_failed_ = true;
  }
  pending_.clear();
}

}  // namespace assay::timeline::detail
