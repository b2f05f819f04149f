#pragma once

#include "evidence/import/results_file.hpp"

namespace assay {

// A marks CSV as one case with one sample, which lasts from its first row to its last. Absent if the bytes
// are something else. Throws Error that starts with "<name>:<line>: ".
std::optional<ResultsFile> marks_results_file(const std::string& name, std::string_view bytes);

// Adds the zone and mark metrics that the plan asks for, if the timeline has them whole.
void add_timeline_values(const TimelineLog& timeline, const Plan& plan, Process& sample);

}  // namespace assay
