#pragma once

// When a run fails under CTest, which lets some inconclusive cases pass. Each function gives its reasons as
// lines, and none if it has no objection.

#include "evidence/record/suite.hpp"

namespace assay {

// What no case's own test can see. A shard leaves to the merge what only the whole suite can show.
std::string objection_to_run(const Suite& suite, const CtestPolicy& policy);

// For the cases that a build brought in after CTest had listed its tests.
std::string objection_to_undiscovered(const std::vector<std::string>& names);

// Why a run fails that was to have every test, and lacked those of these cases.
std::string objection_to_left_out(const std::vector<std::string>& names);

// The inconclusive and unmeasured cases whose own tests failed.
std::string objection_to_cases(const Suite& suite, const CtestPolicy& policy);

}  // namespace assay
