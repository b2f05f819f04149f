#include "harness/runner/adapters/libraries/library_listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

bool is_in_test(const SeenBenchmark& seen, const std::string& test) {
  return !seen.path.empty() && seen.path.front() == test;
}

bool looks_like_benchmark(const ReportedTest& test) {
  std::string text = test.name + test.tags;
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return contains(text, "bench") || contains(text, "[perf");
}

class LibraryListing {
 public:
  LibraryListing(ArmRunner& runner, WorkloadKind kind)
      : runner_(runner), kind_(kind), program_(runner, kind) {}

  std::vector<ListedCase> list() {
    add_all_tests();
    if (cases_.empty()) runner_.fail(FailureKind::nothing_measured, why_none_was_found());
    return cases_;
  }

 private:
  // A crash takes the later test cases with it, so the program runs again without the one that crashed.
  void add_all_tests() {
    std::vector<std::string> crashed_early;
    for (HostSelection selection;;) {
      LibrarySurvey survey = program_.survey(runner_, selection, 0);
      if (program_.host() == TestHost::none) return add_without_host(survey);
      if (!has_crashed(survey)) return add(survey, crashed_early);
      WorkloadFailure& failure = *survey.failure;
      if (survey.tests.empty()) throw failure;
      ReportedTest& last = survey.tests.back();
      if (failure.failure.kind == FailureKind::timeout ||
          std::ranges::count(selection.excluded, last.name) > 0) {
        failure.failure.message += fmt::format(
            " Benchmarks are found by running their test cases, and \"{}\" did not end. Give the program "
            "arguments that select only those with benchmarks.",
            printable(last.name));
        throw failure;
      }
      last.has_failed = true;
      add_test(last, survey, false);  // only a whole run tells whether any body is never reached
      const auto is_its_own = [&](const SeenBenchmark& seen) { return is_in_test(seen, last.name); };
      if (std::ranges::none_of(survey.benchmarks, is_its_own)) crashed_early.push_back(last.name);
      selection.excluded.push_back(last.name);
    }
  }

  static bool has_crashed(const LibrarySurvey& survey) {
    return survey.failure &&
           (survey.failure->failure.kind != FailureKind::exit_code || !survey.has_whole_report);
  }

  void add_without_host(const LibrarySurvey& brief) {
    const bool may_need_more_calls = brief.failure && brief.failure->failure.kind != FailureKind::timeout;
    const LibrarySurvey survey =
        may_need_more_calls ? program_.survey(runner_, {}, library::kNoLimit) : brief;
    if (survey.failure) throw *survey.failure;
    for (const SeenBenchmark& seen : survey.benchmarks) add_case(seen);
  }

  void add(const LibrarySurvey& survey, const std::vector<std::string>& crashed_early) {
    const bool lacks_bodies = survey.unreached_bodies > 0;
    for (const std::string& test : crashed_early) {
      if (lacks_bodies) add_case({test});
    }
    for (const ReportedTest& test : survey.tests) add_test(test, survey, lacks_bodies);
    for (const SeenBenchmark& seen : survey.benchmarks) {
      if (seen.path.empty()) add_case(seen);  // main() runs it
    }
  }

  void add_test(const ReportedTest& test, const LibrarySurvey& survey, bool lacks_bodies) {
    const auto add_its_cases = [&](const LibrarySurvey& source) {
      bool has_any = false;
      for (const SeenBenchmark& seen : source.benchmarks) {
        if (!is_in_test(seen, test.name)) continue;
        add_case(seen);
        has_any = true;
      }
      return has_any;
    };
    const bool has_benchmarks = add_its_cases(survey);
    if (!test.has_failed) return;
    // It may have failed because a benchmark made only one call.
    if (has_benchmarks) {
      add_its_cases(program_.survey(runner_, {{test.name}}, library::kNoLimit));
    } else if (lacks_bodies || looks_like_benchmark(test)) {
      add_case({test.name});
    }
  }

  void add_case(const SeenBenchmark& seen) {
    if (!names_.insert(seen.name).second) return;
    cases_.push_back(
        {seen.name, seen.own.counts_operations()
                        ? fmt::format("Figures are per operation, in batches of {:g}.", seen.own.batch)
                        : ""});
  }

  std::string why_none_was_found() const {
    const std::string program = runner_.launch().arguments[0];
    if (kind_ == WorkloadKind::catch2 && !program_.has_nanobench())
      return fmt::format("No test case of {} ran a benchmark.", program);
    return fmt::format(
        "{} ran no nanobench benchmark that Assay could see. It must not be linked with -static, and may "
        "need "
        "arguments to run them{}.",
        program, program_.host() == TestHost::doctest ? ", such as doctest's --no-skip" : "");
  }

  ArmRunner& runner_;
  WorkloadKind kind_;
  LibraryProgram program_;
  std::vector<ListedCase> cases_;
  std::set<std::string> names_;
};

}  // namespace

std::vector<ListedCase> list_library_benchmarks(ArmRunner& runner, WorkloadKind kind) {
  return LibraryListing(runner, kind).list();
}

}  // namespace assay
