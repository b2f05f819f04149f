#pragma once

#include "harness/guest/wire/library_format.hpp"
#include "harness/runner/adapters/adapter.hpp"
#include "harness/runner/adapters/libraries/test_host.hpp"
#include "harness/runner/adapters/libraries/test_report.hpp"

namespace assay {

struct SeenBenchmark {
  std::string name;  // of its case
  TestPath path;
  std::uint64_t key = 0;  // with `occurrence`, selects it in another run of the same test cases
  std::int64_t occurrence = 0;
  std::int64_t earlier_siblings = 0;
  library::OwnRun own;
  std::int64_t reported_samples = 0;  // by Catch2
  std::optional<Turn> library_time;   // made up, unless it ran without the hooks
};

// What one process showed.
struct LibrarySurvey {
  std::vector<SeenBenchmark> benchmarks;
  std::vector<ReportedTest> tests;
  bool has_report = false;
  bool has_whole_report = false;
  bool has_unhooked_benchmarks = false;
  bool has_ended_selected = false;
  std::int64_t unreached_bodies = 0;
  std::optional<WorkloadFailure> failure;

  const SeenBenchmark* find(const std::string& name) const;
  // A sentence on the first test case that failed, after a space; empty if none did.
  std::string fault() const;
};

// One arm's program of Catch2 or nanobench benchmarks.
class LibraryProgram {
 public:
  LibraryProgram(ArmRunner& runner, WorkloadKind kind);

  TestHost host() const { return traces_.host; }
  bool has_nanobench() const { return traces_.has_nanobench; }

  void use_folders_of(const ArmRunner& runner) { results_ = runner.results(); }

  // Makes the launch run these test cases. Without a `request` it gets no hooks, and the library times them.
  void configure(Launch& launch, const HostSelection& selection,
                 std::optional<library::Request> request) const;

  // What the process that has just ended left behind.
  LibrarySurvey read_survey() const;

  // Runs a process that selects no benchmark, and gives each so much time. Its failure is part of the answer,
  // unless it did not come as far as a test case.
  LibrarySurvey survey(ArmRunner& runner, const HostSelection& selection, std::int64_t sibling_ns);

 private:
  WorkloadKind kind_;
  fs::path results_;
  ProgramTraces traces_;
  std::optional<std::int64_t> samples_set_by_main_;
};

}  // namespace assay
