#pragma once

// Which cases a ctest run owes, and which of the baseline's it no longer covers.

#include <set>

#include "harness/workflow/ctest/ctest_run.hpp"
#include "harness/workflow/suite/select_cases.hpp"

namespace assay {

struct CoveredCases {
  OwedCases owed;
  std::vector<ListedProgram> programs;  // of the registrations that could be listed
};

// With a baseline, the registrations must already be comparisons.
CoveredCases covered_cases(const Registrations& registrations, const std::optional<Baseline>& baseline);

// The names of the tests that the programs give as they are built now.
std::set<std::string> discoverable_cases(const Registrations& registrations);

}  // namespace assay
