#pragma once

#include "evidence/sections/heap/heap_scope.hpp"

namespace assay {

// Which part of a heap profile a report shows.
struct HeapSelection {
  std::vector<HeapViewKind> views;  // empty if none was named
  std::optional<HeapQuantity> quantity;
  std::optional<std::string> region;
  std::optional<std::int64_t> most_stacks;  // in text

  bool is_asked_for() const { return !views.empty() || quantity || region || most_stacks; }
};

// From the values of --view, --quantity, --region and --top. Throws Error, listing the choices.
HeapSelection parse_heap_selection(const std::optional<std::string>& view,
                                   const std::optional<std::string>& quantity,
                                   const std::optional<std::string>& region,
                                   const std::optional<std::string>& top);

}  // namespace assay
