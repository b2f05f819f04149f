#pragma once

#include "evidence/report/html_sections.hpp"

namespace assay {

// Each has no rows if the record has no timeline.
Table phases_table(const Record& record);
Table zones_table(const Record& record);
Table marks_table(const Record& record);
Table event_runs_table(const Record& record);

// The lanes and memory of each arm that has them (assets/timeline_view.js).
void add_timeline_lanes(CasePage& page);

}  // namespace assay
