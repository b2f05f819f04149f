#include "harness/guest/probe/core/stack_table.hpp"

#include <bit>

#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/trace.hpp"

namespace assay::probe {
namespace {

constexpr size_t kBucketCount = 4096;
/// One page of buckets. A short process would spend longer on touching the others than on its walks.
constexpr size_t kFirstBucketCount = 256;
constexpr uint64_t kShortTraceBytes = 64 << 10;

/// Offsets of records; 0 is empty.
using StackBucket = std::array<std::atomic<uint32_t>, 4>;
constinit std::array<StackBucket, kBucketCount> stack_index{};

Frame* frames_of(StackRecord& record) { return reinterpret_cast<Frame*>(&record + 1); }

uint32_t hash_stack(std::span<const Frame> frames) {
  uint64_t hash = frames.size();
  for (const Frame frame : frames) hash = std::rotl(hash, 23) + scatter(frame);
  return scatter(hash ^ (hash >> 32)) >> 32;
}

bool has_frames(StackRecord& record, std::span<const Frame> frames) {
  if (record.depth != frames.size()) return false;
  const Frame* stored = frames_of(record);
  uint64_t difference = 0;
  for (size_t i = 0; i < frames.size(); ++i) difference |= stored[i] ^ frames[i];
  return difference == 0;
}

}  // namespace

StackRecord* append_stack(std::span<const Frame> frames, StackEnd end, uint8_t tag, uint32_t hash) {
  auto* record = static_cast<StackRecord*>(reserve_record(sizeof(StackRecord) + frames.size_bytes()));
  if (record == nullptr) return nullptr;
  record->hash = hash;
  record->depth = frames.size();
  record->end = end;
  record->tag = tag;
  Frame* stored = frames_of(*record);
  for (size_t i = 0; i < frames.size(); ++i) stored[i] = frames[i];
  publish_record(record->header, RecordType::stack);
  return record;
}

StackRecord* intern_stack(std::span<const Frame> frames, StackEnd end, uint8_t tag) {
  const uint32_t hash = hash_stack(frames);
  TraceHeader* const header = trace_header();
  const bool is_short = header != nullptr && load_relaxed(header->used) < kShortTraceBytes;
  StackBucket& bucket = stack_index[is_short ? hash % kFirstBucketCount : hash % kBucketCount];
  std::atomic<uint32_t>* oldest = bucket.data();
  for (std::atomic<uint32_t>& slot : bucket) {
    const uint32_t offset = slot.load(std::memory_order_acquire);
    if (offset < oldest->load(std::memory_order_relaxed)) oldest = &slot;
    if (offset == 0 || !is_record_resident(offset)) continue;
    auto* record = static_cast<StackRecord*>(record_at(offset));
    if (record->hash == hash && record->end == end && record->tag == tag && has_frames(*record, frames))
      return record;
  }
  StackRecord* record = append_stack(frames, end, tag, hash);
  if (record != nullptr) oldest->store(offset_of_record(record), std::memory_order_release);
  return record;
}

void forget_stacks() {
  for (StackBucket& bucket : stack_index) {
    for (std::atomic<uint32_t>& slot : bucket) {
      // Writing only where needed leaves the other pages shared with the parent.
      if (slot.load(std::memory_order_relaxed) != 0) slot.store(0, std::memory_order_relaxed);
    }
  }
}

}  // namespace assay::probe
