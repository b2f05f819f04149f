// What a record says about the heap.
#pragma once

#include "evidence/sections/heap/heap_growth.hpp"

namespace assay {

struct HeapFigures {
  double count = 0;
  std::optional<double> requested_bytes;
  double actual_bytes = 0;

  void describe(auto& field) {
    field("count", count, "Blocks.");
    field("requested_bytes", requested_bytes, "The bytes that the program asked for; absent for frees.");
    field("actual_bytes", actual_bytes, "The bytes that the allocator gave it.");
  }
};

struct HeapSite : HeapFigures {
  std::string symbol;
  std::optional<std::string> source;

  void describe(auto& field) {
    field("symbol", symbol, "The innermost function outside the system's libraries and headers.");
    field("source", source, "The call in it, as file:line; absent if unknown, or if there are several.");
    HeapFigures::describe(field);
  }
};

struct HeapViewSummary : HeapFigures {
  HeapPer per = HeapPer::repetition;
  std::vector<HeapSite> sites;

  void describe(auto& field) {
    field("per", per, "What the figures are means over.");
    HeapFigures::describe(field);
    field("sites", sites, "The largest few, in the view's order. heap-profile.json has every stack.");
  }
};

// By the names of the views.
using HeapViewSummaries = std::map<std::string, HeapViewSummary>;

struct HeapRegionSummary {
  std::string name;
  double entries = 0;
  HeapViewSummaries views;

  void describe(auto& field) {
    field("name", name, "The name that the program gave it.");
    field("entries", entries, "How often it was entered, per repetition.");
    field("views", views, "Its views, as for the process, less what inner regions did.");
  }
};

struct HeapSummary {
  bool is_estimate = false;
  HeapRequest request;
  std::optional<std::string> allocator;
  std::int64_t repetitions = 0;
  std::optional<std::int64_t> timed_calls;
  HeapViewSummaries views;
  std::vector<HeapRegionSummary> regions;
  std::optional<HeapGrowth> grew;
  std::optional<HeapGrowth> over_budget;
  std::optional<HeapOwnCost> own_cost;

  void describe(auto& field) {
    field("estimate", is_estimate, "Whether the figures are estimated from a sample of the blocks.");
    field("request", request, "How the profile was taken.");
    field("allocator", allocator, "The library whose malloc was measured.");
    field("repetitions", repetitions, "The profiled processes, each with its children.");
    field("timed_calls", timed_calls, "Their timed calls; present if the views cover only those.");
    field("views", views, "alloc, peak, added, dealloc, churn and churn-alloc, over all threads.");
    field("regions", regions, "The named regions.");
    field("grew", grew, "The stacks that are larger than in the baseline.");
    field("over_budget", over_budget, "The stacks behind the first heap budget that is exceeded.");
    field("own_cost", own_cost, "What profiling cost, if that was asked for.");
  }
};

// Leaves `grew` and `over_budget` to the caller. Needs has_heap_figures.
HeapSummary summarise_heap(const HeapProfile& profile);

// "12", "0.25" or "4.50 MiB".
std::string format_heap_value(double value, HeapQuantity quantity);

}  // namespace assay
