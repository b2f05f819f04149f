#include "harness/workflow/self_calibration.hpp"

#include <algorithm>
#include <fstream>

#include "evidence/base/text.hpp"
#include "harness/os/environment.hpp"
#include "harness/runner/shell_line.hpp"
#include "harness/workflow/benchmark_library.hpp"

namespace assay {
namespace {

std::optional<WorkloadKind> library_that_printed(std::string_view output) {
  struct Trace {
    WorkloadKind library;
    std::string_view text;
    std::string_view other_text;
  };
  // Of each one's table, and of its formats for machines.
  constexpr std::array kTraces{Trace{WorkloadKind::gbench, "Run on (", " MHz CPU"},
                               Trace{WorkloadKind::gbench, "Benchmark ", "CPU   Iterations"},
                               Trace{WorkloadKind::gbench, "\"mhz_per_cpu\"", "\"benchmarks\""},
                               Trace{WorkloadKind::catch2, "benchmark name ", " iterations "},
                               Trace{WorkloadKind::catch2, "<BenchmarkResults ", "estimatedDuration"},
                               Trace{WorkloadKind::nanobench, "err% |", "total |"},
                               Trace{WorkloadKind::nanobench, "\"elapsed\";\"error %\""},
                               Trace{WorkloadKind::nanobench, "\"medianAbsolutePercentError(elapsed)\""}};
  const auto* trace = std::ranges::find_if(kTraces, [&](const Trace& each) {
    return contains(output, each.text) && contains(output, each.other_text);
  });
  return trace == kTraces.end() ? std::nullopt : std::optional(trace->library);
}

// Those of GoogleTest, Catch2 and doctest, whose programs may hold benchmarks that they skip.
bool is_report_of_unit_tests(std::string_view output) {
  return contains(output, "[==========]") || contains(output, "test case") || contains(output, "[doctest]");
}

bool is_script_file(const fs::path& file) {
  std::array<char, 3> start{};
  std::ifstream(file).get(start.data(), start.size());
  return std::string_view(start.data()) == "#!" || file.extension() == ".sh" || file.extension() == ".cmake";
}

// Whether any word names a benchmark program, or a script that may start one.
bool may_start_benchmark(const Invocation& invocation) {
  Command words = invocation.command;
  if (is_shell_call(words)) {
    const std::string line = words.back();
    for (const char separator : {' ', '\'', '"'})
      std::ranges::move(split(line, separator), std::back_inserter(words));
  }
  return std::ranges::any_of(words, [&](const std::string& word) {
    std::error_code ignored;
    const fs::path here = fs::path(invocation.working_directory) / word;
    const fs::path file = fs::is_regular_file(here, ignored)
                              ? here
                              : find_program(word, invocation.working_directory).value_or("");
    return fs::is_regular_file(file, ignored) && (is_script_file(file) || benchmark_library_of(file));
  });
}

bool fixes_iterations(const Command& command) {
  constexpr std::string_view kOption = "--benchmark_min_time=";
  return std::ranges::any_of(split(join(command, " "), ' '), [&](const std::string& word) {
    return word.starts_with(kOption) && word.ends_with('x');
  });
}

}  // namespace

std::optional<WorkloadKind> self_calibrating_library(const WorkloadFacts& workload, Arm arm,
                                                     std::string_view output) {
  const Invocation invocation = workload.invocation(arm);
  if (workload.kind != WorkloadKind::command || fixes_iterations(invocation.command)) return std::nullopt;
  if (const auto library = library_that_printed(output))
    return may_start_benchmark(invocation) ? library : std::nullopt;

  if (is_report_of_unit_tests(output)) return std::nullopt;
  // A nanobench program may print in a way of its own, and a shell may discard what Google Benchmark prints.
  const bool is_silenced = workload.shell == true && output.empty();
  if (!is_silenced && invocation.command.size() > 1) return std::nullopt;
  const auto program = find_program(invocation.command[0], invocation.working_directory);
  const auto library = program ? benchmark_library_of(*program) : std::nullopt;
  const bool is_plain =
      library == WorkloadKind::nanobench || (library == WorkloadKind::gbench && is_silenced);
  return is_plain ? library : std::nullopt;
}

}  // namespace assay
