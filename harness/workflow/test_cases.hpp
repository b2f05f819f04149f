#pragma once

#include "harness/workflow/program_cases.hpp"

namespace assay {

// Makes the program stand for the selected tests of its build folder. Throws Error if its workload has a
// setting that each test decides for itself.
void use_tests(TestSelection selection, ProgramRequest& program);

struct ArmTest;

// A program's CTest tests as cases. Each arm runs a test as its own build defines it. Methods ask ctest when
// they have to, and throw Error if that fails.
class TestCases {
 public:
  // `program` must outlive this.
  explicit TestCases(const ProgramRequest& program) : program_(program) {}

  // Throws Error if the main arm has none.
  std::vector<ListedCase> cases_of(Arm arm) const;
  // The main arm's tests that are selected, and are no cases.
  const std::vector<std::string>& idle_names() const { return tests_of(true).idle_names(); }

  // Puts the test into a copy of the program's shared request. Throws Error if there is no such case.
  void fill_in(const std::string& name, CaseRequest& request) const;

 private:
  fs::path build_folder_of(bool is_main) const;
  const SelectedTests& tests_of(bool is_main) const;
  std::optional<ArmTest> definition_of(const std::string& name, bool is_main) const;

  const ProgramRequest& program_;
  mutable std::optional<SelectedTests> main_;
  mutable std::optional<SelectedTests> baseline_;
};

}  // namespace assay
