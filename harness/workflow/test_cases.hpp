#pragma once

#include "harness/workflow/program_cases.hpp"

namespace assay {

// Makes the program stand for the selected tests of its build folder. Throws Error if its workload has a
// setting that each test decides for itself.
void use_tests(TestSelection selection, ProgramRequest& program);

// A program's CTest tests as cases. Each arm runs a test as its own build defines it.
class TestCases {
 public:
  // Asks ctest. `program` must outlive this. Throws Error.
  explicit TestCases(const ProgramRequest& program);

  // Throws Error if the main arm has none.
  std::vector<ListedCase> cases_of(Arm arm) const;
  // The main arm's tests that are selected, and are no cases.
  const std::vector<std::string>& idle_names() const { return main_.idle_names(); }

  // Puts the test into a copy of the program's shared request. Throws Error if there is no such case.
  void fill_in(const std::string& name, CaseRequest& request) const;

 private:
  const ProgramRequest& program_;
  SelectedTests main_;
  std::optional<SelectedTests> baseline_;
};

}  // namespace assay
