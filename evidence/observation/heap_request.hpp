#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

// What the user asked of the heap profiler.
struct HeapRequest {
  bool free_stacks = true;
  std::optional<std::int64_t> sample_bytes;
  bool own_cost = false;

  void describe(auto& field) {
    field("free_stacks", free_stacks, "Whether the stack of each free is recorded.");
    field("sample_bytes", sample_bytes,
          "The mean distance between samples, in allocated bytes; absent records every block.");
    field("own_cost", own_cost, "Whether the profiler reports what it cost.");
  }
};

}  // namespace assay
