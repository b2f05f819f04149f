#pragma once

#include "evidence/archive/suite_audit.hpp"

namespace assay {

// If the suite's records are a ranking's, reads the ranking.json beside it, derives that again and compares
// the two. Whatever is wrong with it, or with having none, goes into the suite's findings. The records name
// all that a ranking holds, so their digests and signatures stand for it too.
void check_ranking(const FileTree& files, SuiteAudit& audit, const CasesByPath& cases);

}  // namespace assay
