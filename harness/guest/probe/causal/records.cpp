#include "harness/guest/probe/causal/records.hpp"

#include "harness/guest/probe/core/stack_table.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/trace.hpp"

namespace assay::probe {
namespace {

constexpr size_t kIndexedRecords = 1 << 15;
constexpr size_t kLongestSearch = 32;
/// A search begins in one page, so that a program with few sites touches no other.
constexpr size_t kFirstSlots = kSmallPage / sizeof(uint32_t);
constexpr size_t kStepsInFirstSlots = 2;

/// Offsets of records; 0 is empty.
using RecordIndex = std::array<std::atomic<uint32_t>, kIndexedRecords>;
constinit RecordIndex site_index{};
constinit RecordIndex wait_index{};
constinit CausalSummaryRecord* causal_summary_record = nullptr;
constinit CausalSiteRecord unread_site{};

void note_lost_record() { add_relaxed(causal_summary_record->lost_records, 1); }

template <typename Record>
Record* append_record(const Record& content, RecordType type) {
  auto* record = static_cast<Record*>(reserve_record(sizeof(Record)));
  if (record == nullptr) {
    note_lost_record();
    return nullptr;
  }
  const RecordHeader header = record->header;
  Record complete = content;
  complete.header = header;
  *record = complete;
  publish_record(record->header, type);
  return record;
}

/// Two threads may add the same record at once. Readers add such records up.
template <typename Record>
Record* find_or_add(RecordIndex& index, uint64_t hash, auto is_wanted, auto add) {
  for (size_t step = 0; step < kLongestSearch; ++step) {
    const size_t slots = step < kStepsInFirstSlots ? kFirstSlots : index.size();
    std::atomic<uint32_t>& slot = index[((hash >> 32) + step) % slots];
    if (const uint32_t offset = slot.load(std::memory_order_acquire); offset != 0) {
      auto* record = static_cast<Record*>(record_at(offset));
      if (is_wanted(*record)) return record;
      continue;
    }
    Record* record = add();
    if (record != nullptr) slot.store(offset_of_record(record), std::memory_order_release);
    return record;
  }
  note_lost_record();
  return nullptr;
}

void clear_index(RecordIndex& index) {
  for (std::atomic<uint32_t>& slot : index) {
    if (slot.load(std::memory_order_relaxed) != 0) slot.store(0, std::memory_order_relaxed);
  }
}

uint64_t hash_of_edge(const WaitEdge& edge) {
  const uint64_t sites = mix_key(mix_key(edge.site, edge.waker_site), edge.waker_before);
  return mix_key(mix_key(sites, edge.waker_role), edge.mark << 8 | static_cast<uint32_t>(edge.kind));
}

}  // namespace

bool start_causal_records() {
  for (RecordIndex* index : {&site_index, &wait_index}) {
    if (causal_summary_record != nullptr) clear_index(*index);
    take_page_faults(index, kFirstSlots * sizeof(uint32_t));
  }
  causal_summary_record = static_cast<CausalSummaryRecord*>(reserve_record(sizeof(CausalSummaryRecord)));
  if (causal_summary_record != nullptr)
    publish_record(causal_summary_record->header, RecordType::causal_summary);
  return causal_summary_record != nullptr;
}

CausalSummaryRecord& causal_summary() { return *causal_summary_record; }

uint32_t record_stack(const Stack& stack) {
  StackRecord* record = intern_stack(stack.frames, stack.end, 0);
  if (record == nullptr) {
    note_lost_record();
    return 0;
  }
  store_relaxed(record->weight, offset_of_record(record));
  return offset_of_record(record);
}

CausalSiteRecord& record_site(uint64_t key, uint32_t role, const Stack* stack) {
  auto* record = find_or_add<CausalSiteRecord>(
      site_index, mix_key(key, role),
      [&](const auto& known) { return known.key == key && known.role == role; },
      [&] {
        const CausalSiteRecord site{
            .key = key, .role = role, .stack = stack != nullptr ? record_stack(*stack) : 0};
        return append_record(site, RecordType::causal_site);
      });
  return record != nullptr ? *record : unread_site;
}

void record_sample(const CausalSampleRecord& sample) { append_record(sample, RecordType::causal_sample); }

void record_wait(const WaitEdge& edge, int64_t waited_ns) {
  const uint64_t hash = hash_of_edge(edge);
  auto* record = find_or_add<CausalWaitRecord>(
      wait_index, hash, [&](const auto& known) { return hash_of_edge(known.edge) == hash; },
      [&] { return append_record(CausalWaitRecord{.edge = edge}, RecordType::causal_wait); });
  if (record == nullptr) return;
  add_relaxed(record->count, 1);
  add_relaxed(record->waited_ns, waited_ns);
}

void record_experiment(const CausalExperimentRecord& experiment) {
  append_record(experiment, RecordType::causal_experiment);
}

}  // namespace assay::probe
