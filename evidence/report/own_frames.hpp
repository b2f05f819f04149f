// The frames that Assay itself puts into a workload's stacks. Tables and graphs leave them out.
#pragma once

#include "evidence/observation/call_stacks.hpp"
#include "evidence/sections/cpu/attribution.hpp"
#include "evidence/sections/heap/heap_summary.hpp"

namespace assay {

// Stands for Assay's frames at the inner end of a stack, so that their caller is not charged for them.
inline constexpr std::string_view kAssayFrame = "[Assay]";

// `module` is a path or a file's name, and may be empty.
bool is_assay_frame(std::string_view function, std::string_view module);

// Every stack keeps its index and at least one frame, and every other function keeps its share.
void hide_assay_frames(CallStacks& profile);

// Out of the stacks that grew, or are over budget.
void hide_assay_frames(HeapSummary& heap);

// The same as `hottest`, without Assay's own functions.
std::vector<AttributionRow> shown_hotspots(std::vector<AttributionRow> rows, std::size_t count);

}  // namespace assay
