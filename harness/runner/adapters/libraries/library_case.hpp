#pragma once

#include "harness/runner/adapters/libraries/library_program.hpp"

namespace assay {

// How much the other benchmarks in a process run.
enum class Siblings {
  earlier_skipped,
  one_call,
  shared_time,    // those before it share a fifth of a second
  earlier_whole,  // as the library would run them
  all_whole
};

// How a process runs the case.
struct CaseManner {
  Siblings siblings = Siblings::one_call;
  bool as_written = false;
  bool exits_early = false;
  bool is_hooked = true;
};

// One benchmark in one arm's program. Methods throw WorkloadFailure.
class LibraryCase {
 public:
  // Finds the fewest test cases and sections that reach it, and pass.
  LibraryCase(ArmRunner& runner, const WorkloadFacts& workload);

  // The same, for another arm that runs the same program.
  LibraryCase moved_to(const ArmRunner& runner) const;

  const SeenBenchmark& benchmark() const { return benchmark_; }
  bool takes_hooks() const { return takes_hooks_; }
  // Whether its test case fails if benchmarks make only one call.
  bool needs_whole_siblings() const { return needs_whole_siblings_; }

  void configure(Launch& launch, const CaseManner& manner) const;

  // Checks that the process that has ended ran this benchmark to its end. Without the hooks, it gets the
  // library's time as its turn.
  void collect(ArmRunner& runner, const CaseManner& manner, Process& process) const;

  // Adds what the test framework says of a process that failed.
  void explain(Failure& failure) const { failure.message += program_.read_survey().fault(); }

 private:
  std::string name_;
  LibraryProgram program_;
  HostSelection selection_;
  SeenBenchmark benchmark_;
  bool needs_whole_siblings_ = false;
  bool takes_hooks_ = true;
};

}  // namespace assay
