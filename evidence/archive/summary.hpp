#pragma once

// What an audit found, in words for a terminal.

#include "evidence/archive/audit.hpp"

namespace assay {

// A paragraph for each document that did not verify in full; empty if all did.
std::string describe_findings(const Collection& collection, const Audit& audit);

// A paragraph for each run that never ended, lost its suite or left cases out; empty if there is none.
std::string describe_incomplete_runs(const Collection& collection, const Audit& audit);

// A line that counts them; empty if there is none. For an audit that found no fault.
std::string describe_unaffected_cases(const Audit& audit);

// Throws Error, which says to upgrade, if a later Assay wrote one of the documents. Whatever is built on the
// others alone could say the opposite of the whole.
void refuse_newer_evidence(const Collection& collection, const Audit& audit);

// A paragraph for each fault of an old edition that could touch a verdict, with the cases; empty if there is
// none.
std::string describe_corrected_faults(const Audit& audit);

// One line, as in "Verified 3 records and 1 suite: ...".
std::string describe_standing(const Audit& audit);

// The files of a bundle that no record, suite or signature accounts for.
std::vector<std::string> unaccounted_files(const Collection& collection, const Audit& audit);

}  // namespace assay
