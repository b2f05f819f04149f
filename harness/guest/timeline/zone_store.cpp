#include "harness/guest/timeline/zone_store.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "harness/guest/timeline/state.hpp"

namespace assay::timeline::detail {
namespace {

// What ended threads may leave in memory, so that a program with few zones needs no file.
constexpr std::uint64_t kMaxHeldEntries = 65536;

ZoneBlock copy_of_pending(const ZoneRing& ring) {
  ZoneBlock block{ring.tail(), ring.head()};
  std::vector<ZoneEntry> entries;
  entries.reserve(block.last - block.first);
  while (block.first + entries.size() < block.last) {
    const auto stretch = ring.stretch(block.first + entries.size(), block.last);
    entries.insert(entries.end(), stretch.begin(), stretch.end());
  }
  block.held = std::make_shared<const std::vector<ZoneEntry>>(std::move(entries));
  return block;
}

std::string spill_folder() {
  if (!current_options().spill_folder.empty()) return current_options().spill_folder;
  const char* const folder = ::secure_getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

// The new thread inherits a mask that leaves all signals to the program's own threads.
bool start_quiet_thread(void* (*run)(void*), void* argument) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool has_started = ::pthread_create(&thread, nullptr, run, argument) == 0;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (has_started) ::pthread_detach(thread);
  return has_started;
}

}  // namespace

ZoneStore::ZoneStore(Journal& journal) : journal_(journal) { ::sem_init(&work_, 0, 0); }

ZoneRing* ZoneStore::add_ring() {
  journal_.open();
  auto ring = std::make_unique<ZoneRing>(current_options().zones_per_thread, this_thread().number);
  const std::lock_guard lock(mutex_);
  Lane& lane = lanes_[lanes_made_++];
  live_[ring.get()] = &lane;
  lane.ring = std::move(ring);
  return lane.ring.get();
}

void ZoneStore::retire(const ZoneRing* ring) {
  const std::lock_guard lock(mutex_);
  Lane& lane = *live_.at(ring);
  const std::uint64_t pending = ring->head() - ring->tail();
  if (journal_.is_collected() || held_entries_ + pending > kMaxHeldEntries) {
    spill(lane);
  } else {
    lane.blocks.push_back(copy_of_pending(*ring));
    held_entries_ += pending;
  }
  lost_ += ring->dropped();
  live_.erase(ring);
  lane.ring.reset();
}

void ZoneStore::wake_writer() noexcept {
  const auto run = [](void* store) -> void* {
    static_cast<ZoneStore*>(store)->run_writer();
    return nullptr;
  };
  if (!has_writer_.load() && !has_writer_.exchange(true)) has_writer_ = start_quiet_thread(run, this);
  ::sem_post(&work_);
}

void ZoneStore::run_writer() {
  ::pthread_setname_np(::pthread_self(), "assay-timeline");
  for (;;) {
    if (::sem_wait(&work_) != 0) continue;
    const std::lock_guard lock(mutex_);
    for (const auto& [ring, lane] : live_) {
      if (ring->head() - ring->tail() >= ring->batch()) spill(*lane);
    }
  }
}

void ZoneStore::spill(Lane& lane) {
  ZoneRing& ring = *lane.ring;
  const std::uint64_t last = ring.head();
  for (std::uint64_t first = ring.tail(); first < last; first = ring.tail()) {
    const auto entries = ring.stretch(first, last);
    try {
      lane.blocks.push_back(write_block(first, entries));
    } catch (const std::exception&) {
      lost_ += std::ssize(entries);
    }
    ring.release_up_to(first + entries.size());
  }
}

ZoneBlock ZoneStore::write_block(std::uint64_t first, std::span<const ZoneEntry> entries) {
  const auto bytes = static_cast<std::int64_t>(entries.size_bytes());
  if (file_bytes_ + bytes > current_options().max_spill_bytes) throw Error("the zones' file is full");
  if (!file_) file_ = std::make_shared<const File>(open_file());
  file_->write_at(file_bytes_, entries.data(), bytes);
  return {first, first + entries.size(), file_, std::exchange(file_bytes_, file_bytes_ + bytes)};
}

File ZoneStore::open_file() {
  if (std::string path = journal_.open(); !path.empty()) {
    path += kZonesSuffix;
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) throw file_error("make", path);
    return {descriptor, path};
  }
  std::string path = spill_folder() + "/assay-zones-XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw file_error("make", path);
  ::unlink(path.c_str());
  return {descriptor, path};
}

std::int64_t ZoneStore::spill_all() {
  const std::lock_guard lock(mutex_);
  for (const auto& [ring, lane] : live_) spill(*lane);
  return file_bytes_ / static_cast<std::int64_t>(sizeof(ZoneEntry));
}

std::int64_t ZoneStore::dropped_locked() const {
  std::int64_t count = lost_;
  for (const auto& [ring, lane] : live_) count += ring->dropped();
  return count;
}

std::int64_t ZoneStore::dropped() {
  const std::lock_guard lock(mutex_);
  return dropped_locked();
}

ZoneSnapshot ZoneStore::snapshot() {
  const std::lock_guard lock(mutex_);
  ZoneSnapshot snapshot{{}, dropped_locked()};
  for (const auto& [id, lane] : lanes_) {
    std::vector<ZoneBlock> blocks = lane.blocks;
    if (lane.ring) blocks.push_back(copy_of_pending(*lane.ring));
    const std::uint64_t last = blocks.empty() ? lane.forgotten : blocks.back().last;
    snapshot.lanes.push_back({id, lane.forgotten, last, std::move(blocks)});
  }
  return snapshot;
}

void ZoneStore::forget(const ZoneSnapshot& snapshot) {
  const std::lock_guard lock(mutex_);
  for (const auto& seen : snapshot.lanes) {
    const auto found = lanes_.find(seen.id);
    if (found == lanes_.end()) continue;
    Lane& lane = found->second;
    lane.forgotten = std::max(lane.forgotten, seen.last);
    std::erase_if(lane.blocks, [&](const ZoneBlock& block) {
      const bool is_forgotten = block.last <= lane.forgotten;
      if (is_forgotten && block.held) held_entries_ -= block.held->size();
      return is_forgotten;
    });
    if (lane.ring && !journal_.is_collected()) lane.ring->release_up_to(lane.forgotten);
    if (!lane.ring && lane.blocks.empty()) lanes_.erase(found);
  }
  if (journal_.is_collected()) return;
  // Later zones go to a new file, and this one is closed with the last block that is in it.
  file_.reset();
  file_bytes_ = 0;
}

}  // namespace assay::timeline::detail
