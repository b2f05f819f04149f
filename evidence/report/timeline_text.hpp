// A timeline's summary in words, for every kind of report.
#pragma once

#include "evidence/sections/timeline/timeline_summary.hpp"

namespace assay {

// The same series in the other arm; null if there is none.
const SeriesSummary* find_series(const std::optional<TimelineSummary>& timeline, const std::string& metric);

// A headline, a line of headings and one for each of at most `most` series, for a terminal. If not all fit,
// each kind gets its turn.
std::vector<std::string> timeline_lines(const TimelineSummary& timeline,
                                        const std::optional<TimelineSummary>& baseline, std::size_t most);

}  // namespace assay
