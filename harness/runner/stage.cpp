#include "harness/runner/stage.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "evidence/base/error.hpp"
#include "evidence/base/remove_tree.hpp"

namespace assay {
namespace {

// Names this boot, because a lock on a folder says nothing to another machine that mounts it.
std::string stage_prefix() {
  return fmt::format("assay-{:.8}-", try_read_file("/proc/sys/kernel/random/boot_id").value_or("stage"));
}

// Empty if the folder is another user's, or a live stage holds it.
Descriptor lock_own_folder(const fs::path& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  const bool is_ours = folder && ::fstat(folder.get(), &status) == 0 && status.st_uid == ::geteuid();
  return is_ours && ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

// Those of runs that were killed outright. An empty one may be a new stage's, which has yet to lock it.
void remove_abandoned_stages(const fs::path& parent) {
  const std::string prefix = stage_prefix();
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; entry != end; entry.increment(error)) {
    if (!entry->path().filename().native().starts_with(prefix) || fs::is_empty(entry->path(), error))
      continue;
    if (const Descriptor lock = lock_own_folder(entry->path())) remove_tree(entry->path());
  }
}

}  // namespace

Stage::Stage()
    : folder_(fs::temp_directory_path(), stage_prefix()),
      folder_lock_(lock_own_folder(folder_.path())),
      scratch_{fs::absolute(folder_.path() / "a"), fs::absolute(folder_.path() / "b")} {
  remove_abandoned_stages(folder_.path().parent_path());
  for (const Arm arm : kArms) {
    clear_folder(scratch(arm));
    clear_folder(results(arm));
  }
}

void Stage::serve_once(Slot& awaited, bool interruptible) {
  if (interruptible && interrupt_signal() != 0) throw Interrupted{};
  watched_.clear();
  for (const Slot& each : slots_) each.watch(watched_);
  const auto patience = std::min<Clock::duration>(std::chrono::minutes(1), awaited.deadline() - Clock::now());
  watched_.push_back({interruptible ? interrupt_descriptor() : -1, POLLIN, 0});
  const auto milliseconds =
      std::max<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(patience).count(), 0);
  if (::poll(watched_.data(), watched_.size(), static_cast<int>(milliseconds)) < 0 && errno != EINTR) {
    throw os_error("wait for the workload");
  }
  for (std::size_t i = 0; i < slots_.size(); ++i) slots_[i].serve(&watched_[i * Slot::kWatched]);
  if (!awaited.running() || Clock::now() < awaited.deadline()) return;
  // A partner that spent its time waiting for this process is not to blame.
  awaited.time_out();
  for (Slot& each : slots_) each.restart_timeout();
}

void Stage::await_exit(Slot& slot, bool interruptible) {
  while (slot.running()) serve_once(slot, interruptible);
}

std::optional<protocol::Report> Stage::await_report(Slot& slot, std::vector<std::int64_t>& batches_ns) {
  for (;;) {
    if (auto report = slot.take_report(batches_ns)) return report;
    if (!slot.running()) return std::nullopt;
    serve_once(slot, true);
  }
}

void clear_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::is_empty(folder, error) && !error) return;
  remove_tree(folder);
  fs::create_directory(folder, error);
  if (error) throw os_error("make the folder " + folder.string(), error.value());
}

}  // namespace assay
