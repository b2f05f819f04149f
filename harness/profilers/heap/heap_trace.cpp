#include "harness/profilers/heap/heap_trace.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "evidence/base/text.hpp"
#include "evidence/sections/heap/heap_scope.hpp"
#include "harness/guest/wire/heap_format.hpp"
#include "harness/profilers/trace_file.hpp"

namespace assay {
namespace {

std::int64_t believable(std::uint64_t number) {
  if (number >> 52 != 0) throw Error("the probe's trace is damaged: it holds the amount {}", number);
  return static_cast<std::int64_t>(number);
}

HeapAmount amount_of(const probe::Tally& tally) {
  return {believable(tally.count), believable(tally.requested), believable(tally.actual)};
}

std::optional<std::string> file_name_in(const probe::FileName& name) {
  if (name[0] == '\0') return std::nullopt;
  return valid_utf8(std::string(name.begin(), std::find(name.begin(), name.end(), '\0')));
}

// Sorts the rows by `key`, and makes one of each run.
template <class Row>
void merge_rows(std::vector<Row>& rows, auto key, auto add) {
  std::sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) { return key(a) < key(b); });
  std::vector<Row> merged;
  for (const Row& row : rows) {
    if (!merged.empty() && key(merged.back()) == key(row)) {
      add(merged.back(), row);
    } else {
      merged.push_back(row);
    }
  }
  rows = std::move(merged);
}

void merge_alike_rows(HeapScope& scope) {
  merge_rows(
      scope.allocations, [](const HeapAllocations& row) { return row.stack; },
      [](HeapAllocations& sum, const HeapAllocations& row) {
        sum.allocated += row.allocated;
        sum.peak += row.peak;
        sum.added += row.added;
      });
  merge_rows(
      scope.frees, [](const HeapFrees& row) { return std::tuple(row.stack, row.allocating_stack); },
      [](HeapFrees& sum, const HeapFrees& row) {
        sum.freed += row.freed;
        sum.churn += row.churn;
      });
}

void for_each_scope(auto& profile, auto visit) {
  visit(profile.process);
  for (auto& region : profile.regions) visit(region);
}

// Keeps the regions in the order of their names.
HeapScope& scope_named(HeapProfile& profile, const std::optional<std::string>& region) {
  if (!region) return profile.process;
  auto place = std::partition_point(profile.regions.begin(), profile.regions.end(),
                                    [&](const HeapScope& scope) { return scope.region < region; });
  if (place == profile.regions.end() || place->region != region)
    place = profile.regions.insert(place, {region});
  return *place;
}

void append_scope(HeapScope& sum, const HeapScope& part) {
  sum.entries += part.entries;
  sum.allocations.insert(sum.allocations.end(), part.allocations.begin(), part.allocations.end());
  sum.frees.insert(sum.frees.end(), part.frees.begin(), part.frees.end());
}

void keep_higher_peak(HeapScope& first, HeapScope& second) {
  const auto peak = [](const HeapScope& scope) {
    const HeapAmount total = heap_total(scope, HeapViewKind::peak);
    return std::pair(total.actual_bytes, total.count);
  };
  for (HeapAllocations& row : (peak(second) > peak(first) ? first : second).allocations) row.peak = {};
}

void add_facts(HeapProfile& sum, const HeapProfile& part) {
  for (const auto name : {&HeapHooks::allocator, &HeapHooks::malloc_owner, &HeapHooks::operator_new_owner}) {
    if (part.hooks.*name) sum.hooks.*name = part.hooks.*name;
  }
  if (!sum.hooks.direct) sum.hooks.direct = part.hooks.direct;
  sum.hooks.knows_actual_bytes = sum.hooks.knows_actual_bytes && part.hooks.knows_actual_bytes;
  for (const auto gap : {&HeapGaps::unseen_repetitions, &HeapGaps::lost_events,
                         &HeapGaps::lost_region_entries, &HeapGaps::unseen_frees}) {
    sum.gaps.*gap += part.gaps.*gap;
  }
  if (part.timed_calls) sum.timed_calls = sum.timed_calls.value_or(0) + *part.timed_calls;
  if (!part.own_cost) return;
  if (!sum.own_cost) sum.own_cost.emplace();
  for (const auto cost : {&HeapOwnCost::events, &HeapOwnCost::waiting_ns, &HeapOwnCost::stacks_ns,
                          &HeapOwnCost::accounting_ns, &HeapOwnCost::reading_ns}) {
    *sum.own_cost.*cost += *part.own_cost.*cost;
  }
}

// The trace of one process image.
class HeapImage {
 public:
  HeapImage(TraceFile& trace, std::string_view summary, StackNamer& namer)
      : trace_(trace),
        summary_(TraceFile::decode<probe::HeapSummaryRecord>(summary)),
        landmark_(summary.data()) {
    for (const std::string_view bytes : trace.records(probe::RecordType::stack))
      stacks_[offset_of(bytes)] = namer.add_stack(trace.stack_of(bytes, namer));
    for (const std::string_view bytes : trace.records(probe::kScopeRecord)) read_scope(bytes);
    for (const std::string_view bytes : trace.records(probe::kAccountRecord)) read_account(bytes);
    for (const std::string_view bytes : trace.records(probe::kFlowRecord)) read_flow(bytes);
  }

  void add_to(HeapProfile& repetition, DirectAllocationFinder& finder) {
    HeapProfile own = facts();
    own.hooks.direct = finder.find(trace_.module_files(), own.hooks.allocator);
    add_facts(repetition, own);
    for (auto& [offset, scope] : scopes_) {
      HeapScope& sum = scope_named(repetition, scope.rows.region);
      keep_higher_peak(sum, scope.rows);
      append_scope(sum, scope.rows);
      merge_alike_rows(sum);
    }
  }

 private:
  struct Scope {
    probe::ScopeRecord record;
    HeapScope rows;
  };

  std::uint32_t offset_of(std::string_view record) const {
    return summary_.offset + (record.data() - landmark_);
  }

  static auto& record_in(auto& records, std::uint32_t offset) {
    const auto found = records.find(offset);
    if (found == records.end()) throw Error("the probe's trace is damaged: it has no record at {}", offset);
    return found->second;
  }

  std::optional<int> stack_at(std::uint32_t offset) const {
    return offset == 0 ? std::nullopt : std::optional(record_in(stacks_, offset));
  }

  void read_scope(std::string_view bytes) {
    Scope& scope = scopes_[offset_of(bytes)];
    scope.record = TraceFile::decode<probe::ScopeRecord>(bytes);
    scope.rows.entries = believable(scope.record.entries);
    const std::string_view name(scope.record.name.data(), scope.record.name.size());
    if (scope.record.is_region != 0) scope.rows.region = valid_utf8(name.substr(0, scope.record.name_bytes));
  }

  void read_account(std::string_view bytes) {
    const auto account = TraceFile::decode<probe::AccountRecord>(bytes);
    Scope& scope = record_in(scopes_, account.scope);
    scope.rows.allocations.push_back({record_in(stacks_, account.stack), amount_of(account.allocated),
                                      amount_of(account.at_peak(scope.record)), amount_of(account.added)});
  }

  void read_flow(std::string_view bytes) {
    const auto flow = TraceFile::decode<probe::FlowRecord>(bytes);
    HeapScope& scope = record_in(scopes_, flow.scope).rows;
    HeapFrees row{stack_at(flow.freeing_stack), stack_at(flow.allocating_stack)};
    if (row.allocating_stack) row.churn = amount_of(flow.blocks);
    if (!row.allocating_stack || !scope.region) row.freed = amount_of(flow.blocks);
    row.freed.requested_bytes = 0;
    scope.frees.push_back(row);
  }

  HeapProfile facts() const {
    HeapProfile facts;
    facts.hooks = {.allocator = file_name_in(summary_.allocator.allocator),
                   .malloc_owner = file_name_in(summary_.allocator.malloc_owner),
                   .operator_new_owner = file_name_in(summary_.allocator.new_owner),
                   .knows_actual_bytes = summary_.allocator.tells_real_size != 0};
    facts.gaps = {.lost_events = believable(summary_.lost_events),
                  .lost_region_entries = believable(summary_.lost_regions),
                  .unseen_frees = believable(summary_.unseen_frees)};
    facts.timed_calls = believable(trace_.timed_calls());
    facts.own_cost = {.events = believable(summary_.events),
                      .waiting_ns = believable(summary_.waiting_ns),
                      .stacks_ns = believable(summary_.stack_ns),
                      .accounting_ns = believable(summary_.ledger_ns)};
    return facts;
  }

  const TraceFile& trace_;
  probe::HeapSummaryRecord summary_;
  const char* landmark_;  // where the summary is in memory
  std::unordered_map<std::uint32_t, int> stacks_;
  std::map<std::uint32_t, Scope> scopes_;
};

}  // namespace

HeapProfile read_heap_traces(const fs::path& folder, StackNamer& namer, DirectAllocationFinder& finder) {
  HeapProfile repetition;
  repetition.repetitions = 1;
  repetition.timed_calls = 0;
  repetition.own_cost.emplace();
  for (const fs::path& path : TraceFile::list(folder)) {
    TraceFile trace(path);
    const std::vector<std::string_view> summaries = trace.records(probe::kHeapSummaryRecord);
    if (!summaries.empty()) HeapImage(trace, summaries.front(), namer).add_to(repetition, finder);
  }
  if (repetition.process.entries == 0) repetition.gaps.unseen_repetitions = 1;
  return repetition;
}

void add_heap_repetition(HeapProfile& sum, const HeapProfile& repetition) {
  sum.repetitions += repetition.repetitions;
  add_facts(sum, repetition);
  for_each_scope(repetition, [&](const HeapScope& part) {
    HeapScope& scope = scope_named(sum, part.region);
    append_scope(scope, part);
    merge_alike_rows(scope);
  });
}

void renumber_heap_stacks(HeapProfile& profile, const std::vector<int>& numbers) {
  for_each_scope(profile, [&](HeapScope& scope) {
    for (HeapAllocations& row : scope.allocations) row.stack = numbers[row.stack];
    for (HeapFrees& row : scope.frees) {
      if (row.stack) row.stack = numbers[*row.stack];
      if (row.allocating_stack) row.allocating_stack = numbers[*row.allocating_stack];
    }
    merge_alike_rows(scope);
  });
}

}  // namespace assay
