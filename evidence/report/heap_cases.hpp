// The heap profiles in a report.
#pragma once

#include "evidence/report/stack_profile.hpp"

namespace assay {

struct HeapCase {
  const std::string& name;
  const HeapProfile& profile;
};

// Throws Error if the view is missing, as it may be from a record that does not verify.
const HeapViewSummary& summary_of_view(const HeapViewSummaries& views, std::string_view name);

// Whether the stack formats are to show the heap: if that is asked for, or there is no other profile.
bool shows_heap(const Report& report, const ReportOptions& options);

// The cases that have heap figures of the chosen arm, and the chosen region if there is one. Throws Error,
// saying why, if there are none.
std::vector<HeapCase> heap_cases(const Report& report, const ReportOptions& options);

// The chosen view of each, for the folded, pprof and speedscope formats.
std::vector<StackProfile> heap_stack_profiles(const Report& report, const ReportOptions& options);

}  // namespace assay
