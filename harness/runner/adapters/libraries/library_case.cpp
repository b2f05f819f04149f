#include "harness/runner/adapters/libraries/library_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// The test case's name ends at one of the slashes. A failed one is itself a case.
std::vector<std::string> possible_tests(const std::string& case_name) {
  std::vector<std::string> tests;
  for (std::size_t end = 0; (end = case_name.find('/', end + 1)) != std::string::npos;)
    tests.push_back(case_name.substr(0, end));
  tests.push_back(case_name);
  return tests;
}

}  // namespace

LibraryCase::LibraryCase(ArmRunner& runner, const WorkloadFacts& workload)
    : name_(workload.case_of(runner.arm())), program_(runner, workload.kind) {
  selection_.tests = possible_tests(name_);
  std::int64_t sibling_ns = 0;
  LibrarySurvey survey = program_.survey(runner, selection_, sibling_ns);
  const auto is_unreached = [&] { return survey.find(name_) == nullptr && survey.failure; };
  if (is_unreached()) survey = program_.survey(runner, selection_, sibling_ns = library::kNoLimit);
  if (survey.find(name_) == nullptr && survey.tests.empty() && program_.host() != TestHost::none)
    survey = program_.survey(runner, selection_ = {}, sibling_ns = 0);  // its name is no valid pattern
  if (is_unreached()) throw *survey.failure;
  if (survey.find(name_) == nullptr)
    runner.fail(FailureKind::nothing_measured, "The program did not run this benchmark." + survey.fault());

  const TestPath path = survey.find(name_)->path;
  if (path.size() > 1 || (!path.empty() && survey.tests.size() > 1)) {
    const HostSelection narrow{{path.front()}, {path.begin() + 1, path.end()}};
    LibrarySurvey narrower = program_.survey(runner, narrow, sibling_ns);
    if (narrower.find(name_) != nullptr) {
      survey = std::move(narrower);
      selection_ = narrow;
    }
  }
  if (survey.failure && sibling_ns == 0) {
    LibrarySurvey whole = program_.survey(runner, selection_, sibling_ns = library::kNoLimit);
    if (whole.find(name_) != nullptr) survey = std::move(whole);
  }
  if (survey.failure) throw *survey.failure;
  benchmark_ = *survey.find(name_);
  takes_hooks_ = !survey.has_unhooked_benchmarks || benchmark_.own.library != library::Library::catch2;
  needs_whole_siblings_ = sibling_ns != 0;
}

LibraryCase LibraryCase::moved_to(const ArmRunner& runner) const {
  LibraryCase moved = *this;
  moved.program_.use_folders_of(runner);
  return moved;
}

void LibraryCase::configure(Launch& launch, const CaseManner& manner) const {
  constexpr std::int64_t kSharedNs = 200'000'000;
  if (!manner.is_hooked) return program_.configure(launch, selection_, std::nullopt);
  library::Request request{.key = benchmark_.key,
                           .occurrence = benchmark_.occurrence,
                           .as_written = manner.as_written ? 1 : 0,
                           .exits_early = manner.exits_early ? 1 : 0};
  if (manner.siblings == Siblings::earlier_skipped) request.earlier_sibling_ns = library::kNoCall;
  if (manner.siblings == Siblings::shared_time)
    request.earlier_sibling_ns = kSharedNs / std::max<std::int64_t>(benchmark_.earlier_siblings, 1);
  if (manner.siblings >= Siblings::earlier_whole) request.earlier_sibling_ns = library::kNoLimit;
  if (manner.siblings == Siblings::all_whole) request.later_sibling_ns = library::kNoLimit;
  program_.configure(launch, selection_, request);
}

void LibraryCase::collect(ArmRunner& runner, const CaseManner& manner, Process& process) const {
  const LibrarySurvey survey = program_.read_survey();
  const SeenBenchmark* seen = survey.find(name_);
  const auto fail = [&](FailureKind kind, const std::string& message) {
    process.cut_short = true;
    runner.fail(kind, message, process);
  };
  const bool has_ended = manner.is_hooked ? survey.has_ended_selected : seen != nullptr && seen->library_time;
  if (!has_ended && !survey.fault().empty())
    fail(FailureKind::benchmark_error, "The benchmark did not run to its end." + survey.fault());
  if (!has_ended && seen != nullptr && seen->own.library == library::Library::nanobench) {
    fail(FailureKind::nothing_measured,
         "The benchmark threw, or its epochs could not be seen. They cannot if the program has both "
         "ANKERL_NANOBENCH_DISABLE_PERF_COUNTERS and a static C++ library.");
  }
  if (!has_ended) fail(FailureKind::nothing_measured, "The program did not run this benchmark to its end.");
  if (!manner.is_hooked) {
    process.turns = {*seen->library_time};
  } else if (!manner.exits_early &&
             (seen == nullptr || seen->key != benchmark_.key || seen->occurrence != benchmark_.occurrence)) {
    fail(FailureKind::nothing_measured,
         "The program's benchmarks change their names or their order from run to run.");
  }
}

}  // namespace assay
