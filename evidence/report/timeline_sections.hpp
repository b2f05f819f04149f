#pragma once

#include "evidence/report/tables.hpp"

namespace assay {

// Each has no rows if the record has no timeline.
Table phases_table(const Record& record);
Table zones_table(const Record& record);
Table marks_table(const Record& record);
Table event_runs_table(const Record& record);

}  // namespace assay
