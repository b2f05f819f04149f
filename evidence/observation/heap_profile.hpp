#pragma once

#include "evidence/observation/cpu_profile.hpp"
#include "evidence/observation/heap_request.hpp"

namespace assay {

struct HeapAmount {
  std::int64_t count = 0;
  std::int64_t requested_bytes = 0;
  std::int64_t actual_bytes = 0;

  bool operator==(const HeapAmount&) const = default;
  void operator+=(const HeapAmount& other) {
    count += other.count;
    requested_bytes += other.requested_bytes;
    actual_bytes += other.actual_bytes;
  }

  void describe(auto& field) {
    field("count", count, "Blocks.");
    field("requested_bytes", requested_bytes, "The bytes that the program asked for.");
    field("actual_bytes", actual_bytes, "The bytes that the allocator gave it.");
  }
};

struct HeapAllocations {
  int stack = 0;
  HeapAmount allocated;
  HeapAmount peak;
  HeapAmount added;

  void describe(auto& field) {
    field("stack", stack, "The allocating stack: an index into stacks.");
    field("allocated", allocated, "All that it allocated.");
    field("peak", peak, "The part that was live at the scope's peak.");
    field("added", added, "The part that was live at the scope's end.");
  }
};

struct HeapFrees {
  std::optional<int> stack;
  std::optional<int> allocating_stack;
  HeapAmount freed;
  HeapAmount churn;

  void describe(auto& field) {
    field("stack", stack, "The freeing stack: an index into stacks; absent if it was not recorded.");
    field("allocating_stack", allocating_stack, "The stack that allocated the blocks; present with churn.");
    field("freed", freed, "What was freed within the scope. Requested bytes are unknown here, and 0.");
    field("churn", churn, "Blocks that the scope allocated, and that were freed before it ended.");
  }
};

// The process, or all regions of one name. Amounts are sums over the repetitions.
struct HeapScope {
  std::optional<std::string> region;
  std::int64_t entries = 0;
  std::vector<HeapAllocations> allocations;
  std::vector<HeapFrees> frees;

  void describe(auto& field) {
    field("region", region,
          symbol_text("The region's name; absent for the whole process or its timed part."));
    field("entries", entries, "How often the region was entered, or how many process images there were.");
    field("allocations", allocations, "By allocating stack.");
    field("frees", frees, "By freeing and allocating stack.");
  }
};

// A way to an allocator that does not lead through malloc or operator new.
struct DirectAllocation {
  std::string file;
  std::string function;
  bool is_imported = false;

  void describe(auto& field) {
    field("file", file, "The executable or library, without its folders.");
    field("function", function, "One of the allocator's own functions.");
    field("is_imported", is_imported, "True if the file imports it, and false if it has it built in.");
  }
};

// What stood between the program and the hooks.
struct HeapHooks {
  Attachment attachment = Attachment::preloaded;
  std::optional<std::string> allocator;
  std::optional<std::string> malloc_owner;
  std::optional<std::string> operator_new_owner;
  std::optional<std::string> built_in_allocator;
  bool knows_actual_bytes = true;
  std::optional<DirectAllocation> direct;

  void describe(auto& field) {
    field("attachment", attachment, "How the probe got into the program, or what kept it out.");
    field("allocator", allocator, "The library whose malloc the hooks forwarded to.");
    field("malloc_owner", malloc_owner, "A file whose own malloc is called in place of the hooks.");
    field("operator_new_owner", operator_new_owner, "A file, not the allocator, that replaces operator new.");
    field("built_in_allocator", built_in_allocator, "A function of a known allocator in the executable.");
    field("knows_actual_bytes", knows_actual_bytes, "False if the allocator has no malloc_usable_size.");
    field("direct", direct, "Present if the program can allocate past the hooks.");
  }
};

// What the hooks missed, over all repetitions.
struct HeapGaps {
  std::int64_t unseen_repetitions = 0;
  std::int64_t lost_events = 0;
  std::int64_t lost_region_entries = 0;
  std::int64_t unseen_frees = 0;

  void describe(auto& field) {
    field("unseen_repetitions", unseen_repetitions, "Repetitions that left no trace.");
    field("lost_events", lost_events, "Events dropped because the trace, its disk or memory was full.");
    field("lost_region_entries", lost_region_entries, "Entries into regions that there was no room for.");
    field("unseen_frees", unseen_frees, "Blocks whose address came back without a free having been seen.");
  }
};

struct HeapOwnCost {
  std::int64_t events = 0;
  std::int64_t distinct_stacks = 0;
  std::int64_t waiting_ns = 0;
  std::int64_t stacks_ns = 0;
  std::int64_t accounting_ns = 0;
  std::int64_t reading_ns = 0;
  std::int64_t naming_ns = 0;

  void describe(auto& field) {
    field("events", events, "Allocations and frees recorded, over all repetitions.");
    field("distinct_stacks", distinct_stacks, "Different sequences of addresses among them.");
    field("waiting_ns", waiting_ns, "In the program: taking the profile's lock, in nanoseconds.");
    field("stacks_ns", stacks_ns, "In the program: finding stacks, in nanoseconds.");
    field("accounting_ns", accounting_ns, "In the program: tracking blocks and sums, in nanoseconds.");
    field("reading_ns", reading_ns, "Afterwards: reading the traces, in nanoseconds.");
    field("naming_ns", naming_ns, "Afterwards: resolving names, in nanoseconds.");
  }
};

// One arm's allocations and frees. evidence/sections/heap/heap_view.hpp checks them and derives the views.
struct HeapProfile : CallStacks {
  std::string schema = "assay.heap-profile/1";
  HeapRequest request;
  HeapHooks hooks;
  HeapGaps gaps;
  std::int64_t repetitions = 0;
  std::optional<std::int64_t> timed_calls;
  std::optional<HeapOwnCost> own_cost;
  HeapScope process;
  std::vector<HeapScope> regions;

  void describe(auto& field) {
    field("schema", schema, generated_text("The format and its version."));
    field("request", request, "How the profile was taken.");
    field("hooks", hooks, "What stood between the program and the hooks.");
    field("gaps", gaps, "What the hooks missed.");
    field("repetitions", repetitions, "The profiled processes, each with its children.");
    field("timed_calls", timed_calls, "Their timed calls; present if `process` covers only those.");
    field("own_cost", own_cost, "What profiling cost, if that was asked for.");
    CallStacks::describe(field);
    field("process", process, "All threads, regions included.");
    field("regions", regions, "The named regions, by name.");
  }
};

}  // namespace assay
