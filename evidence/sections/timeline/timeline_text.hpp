// A timeline's summary in words, for every kind of report.
#pragma once

#include "evidence/sections/timeline/timeline_summary.hpp"

namespace assay {

// The same series in the other arm; null if there is none.
const SeriesSummary* find_series(const std::optional<TimelineSummary>& timeline, const std::string& metric);

// "240 zones, 6 marks and 40 events in 10 repetitions; resident memory peaked at 12.0 MiB, and changed by
// ..."
std::string timeline_headline(const TimelineSummary& timeline);

// A headline, a line of headings and one for each of at most `most` series, for a terminal. If not all fit,
// each kind gets its turn.
std::vector<std::string> timeline_lines(const TimelineSummary& timeline,
                                        const std::optional<TimelineSummary>& baseline, std::size_t most);

}  // namespace assay
