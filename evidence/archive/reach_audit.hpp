#pragma once

#include "evidence/archive/suite_audit.hpp"

namespace assay {

// Reads the reach.json beside a suite into `audit.reach`, and checks that it is the suite's own: by its hash,
// its runs, its commits and its cases. False if it is at fault, which the findings then say.
bool check_reach(const FileTree& files, SuiteAudit& audit, const CasesByPath& cases);

}  // namespace assay
