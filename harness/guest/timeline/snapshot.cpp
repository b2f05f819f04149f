#include "harness/guest/timeline/snapshot.hpp"

#include <queue>

#include "harness/guest/timeline/state.hpp"

namespace assay::timeline::detail {
namespace {

// Walks one thread's zones, which are in the order of their ends.
class LaneCursor {
 public:
  explicit LaneCursor(const ZoneSnapshot::Lane& lane) : lane_(lane), next_(lane.first) { refill(); }

  bool is_done() const { return position_ == entries_.size(); }
  const ZoneEntry& entry() const { return entries_[position_]; }

  void advance() {
    if (++position_ == entries_.size()) refill();
  }

 private:
  static constexpr std::uint64_t kEntriesPerRead = 1024;

  void refill() {
    entries_.clear();
    position_ = 0;
    for (; block_ < lane_.blocks.size(); ++block_) {
      const ZoneBlock& block = lane_.blocks[block_];
      next_ = std::max(next_, block.first);
      if (next_ < block.last) return read(block);
    }
  }

  void read(const ZoneBlock& block) {
    entries_.resize(std::min(block.last - next_, kEntriesPerRead));
    const auto skipped = static_cast<std::int64_t>(next_ - block.first);
    next_ += entries_.size();
    if (block.held) {
      std::copy_n(block.held->begin() + skipped, entries_.size(), entries_.begin());
      return;
    }
    const std::size_t bytes = entries_.size() * sizeof(ZoneEntry);
    if (block.file->read_at(block.offset + skipped * sizeof(ZoneEntry), entries_.data(), bytes) != bytes) {
      throw Error("the zones in " + block.file->path() + " have been cut short");
    }
  }

  const ZoneSnapshot::Lane& lane_;
  std::uint64_t next_;
  std::size_t block_ = 0;
  std::vector<ZoneEntry> entries_;
  std::size_t position_ = 0;
};

struct EndsLater {
  bool operator()(const LaneCursor* a, const LaneCursor* b) const {
    return std::pair(a->entry().end_ns, a->entry().thread) > std::pair(b->entry().end_ns, b->entry().thread);
  }
};

}  // namespace

Snapshot::Snapshot()
    : forgotten_drops_(state().forgotten_drops),
      marks_(state().marks.snapshot()),
      zones_(state().zones.snapshot()) {}

void Snapshot::for_each(const std::function<void(const Record&)>& visit) const {
  const std::vector<std::string_view> names = zone_names().all();
  std::deque<LaneCursor> cursors(zones_.lanes.begin(), zones_.lanes.end());
  std::priority_queue<LaneCursor*, std::vector<LaneCursor*>, EndsLater> queue;
  for (LaneCursor& cursor : cursors) {
    if (!cursor.is_done()) queue.push(&cursor);
  }

  auto mark = marks_.records.begin();
  Record zone;
  while (!queue.empty()) {
    LaneCursor* const cursor = queue.top();
    queue.pop();
    const ZoneEntry& entry = cursor->entry();
    for (; mark != marks_.records.end() && mark->sample.steady_time_ns <= entry.end_ns; ++mark) visit(*mark);
    zone.name = names.at(entry.name - 1);
    zone.sample.steady_time_ns = entry.end_ns;
    zone.thread = entry.thread;
    zone.zone_ns = entry.end_ns - entry.start_ns;
    visit(zone);
    cursor->advance();
    if (!cursor->is_done()) queue.push(cursor);
  }
  for (; mark != marks_.records.end(); ++mark) visit(*mark);
}

void Snapshot::forget() const {
  state().marks.forget(marks_);
  state().zones.forget(zones_);
  state().forgotten_drops = marks_.dropped + zones_.dropped;
}

}  // namespace assay::timeline::detail
