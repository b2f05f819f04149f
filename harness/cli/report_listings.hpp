#pragma once

#include "evidence/archive/audit.hpp"
#include "evidence/report/report.hpp"

namespace assay {

// Adds what the audit's suites say of cases without a record, each name once. A case that another of its runs
// has made up for is not listed.
void add_listings(const Audit& audit, Report& report);

}  // namespace assay
