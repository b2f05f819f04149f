#pragma once

// What Catch2 and doctest say in their XML reports. A report may end anywhere, since its program may crash.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// A test case's name, then those of the sections inside it.
using TestPath = std::vector<std::string>;

struct ReportedTest {
  std::string name;
  std::string tags;
  bool has_failed = false;
  std::string first_fault;  // a failed assertion or an exception, in a few words
};

struct ReportedBenchmark {
  TestPath path;
  std::string name;
  std::int64_t samples = 0;
  std::int64_t iterations = 0;  // in each
  std::optional<double> mean_ns;
};

struct TestReport {
  std::vector<ReportedTest> tests;
  std::vector<ReportedBenchmark> benchmarks;                  // Catch2's own
  std::vector<std::pair<std::int64_t, TestPath>> beginnings;  // of test cases and sections, and of their ends

  bool is_whole = false;

  // Where the program was when it had written so many bytes. Both frameworks flush as they enter a section.
  TestPath path_at(std::int64_t bytes) const;
};

TestReport read_test_report(std::string_view xml);

}  // namespace assay
