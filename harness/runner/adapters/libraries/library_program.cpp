#include "harness/runner/adapters/libraries/library_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "evidence/base/text.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/preload.hpp"

namespace assay {
namespace {

constexpr std::string_view kJournalFile = "benchmarks";
constexpr std::string_view kTestReportFile = "tests.xml";

struct JournalEntry : library::Entry {
  std::string name;
};

std::vector<JournalEntry> read_journal(std::string_view bytes) {
  std::vector<JournalEntry> entries;
  for (library::Entry entry; bytes.size() >= sizeof entry;) {
    std::memcpy(&entry, bytes.data(), sizeof entry);
    bytes.remove_prefix(sizeof entry);
    entries.push_back({entry, std::string(bytes.substr(0, entry.name_bytes))});
    bytes.remove_prefix(entries.back().name.size());
  }
  return entries;
}

SeenBenchmark seen_in_report(const ReportedBenchmark& reported) {
  SeenBenchmark seen{reported.name, reported.path};
  seen.reported_samples = reported.samples;
  const std::int64_t calls = reported.samples * reported.iterations;
  if (reported.mean_ns && calls > 0) {
    const std::int64_t total_ns = std::llround(*reported.mean_ns * calls);
    seen.library_time = {calls, total_ns, total_ns};
  }
  return seen;
}

// The hooks know nanobench's names, and the report knows Catch2's. Both have them in the order that they ran.
void add_benchmarks(const std::vector<JournalEntry>& journal, const TestReport& report,
                    LibrarySurvey& survey) {
  auto reported = report.benchmarks.begin();
  std::map<std::uint64_t, std::int64_t> occurrences;
  for (const JournalEntry& entry : journal) {
    survey.has_ended_selected |= entry.event == library::Event::ended_selected;
    if (entry.event == library::Event::loaded && &entry == &journal.front())
      survey.unreached_bodies = entry.unreached_bodies;
    if (entry.event != library::Event::began) continue;
    SeenBenchmark seen{.name = entry.name, .path = report.path_at(entry.report_bytes), .own = entry.own};
    if (entry.own.library == library::Library::catch2) {
      survey.unreached_bodies = entry.unreached_bodies;
      if (reported == report.benchmarks.end()) continue;  // the process did not live to write it
      seen = seen_in_report(*reported++);
      seen.own = entry.own;
    }
    seen.key = entry.key;
    seen.occurrence = ++occurrences[entry.key];
    seen.earlier_siblings = std::ssize(survey.benchmarks);
    survey.benchmarks.push_back(std::move(seen));
  }
  survey.has_unhooked_benchmarks = reported != report.benchmarks.end();
  if (!survey.has_unhooked_benchmarks) return;
  std::erase_if(survey.benchmarks,
                [](const SeenBenchmark& seen) { return seen.own.library == library::Library::catch2; });
  std::ranges::transform(report.benchmarks, std::back_inserter(survey.benchmarks), seen_in_report);
}

// "test case/section/benchmark", and the second of such a name is "... #2".
void name_cases(std::vector<SeenBenchmark>& benchmarks) {
  std::map<std::string, int> uses;
  std::set<std::string> taken;
  for (SeenBenchmark& seen : benchmarks) {
    TestPath parts = seen.path;
    parts.push_back(seen.name);
    const std::string name = valid_utf8(join(parts, "/"));
    do {
      const int use = ++uses[name];
      seen.name = use == 1 ? name : fmt::format("{} #{}", name, use);
    } while (!taken.insert(seen.name).second);
  }
}

std::optional<std::int64_t> take_integer(Command& words, std::string_view option) {
  return parse_integer(take_option(words, {option}).value_or(""));
}

}  // namespace

const SeenBenchmark* LibrarySurvey::find(const std::string& name) const {
  const auto found = std::ranges::find(benchmarks, name, &SeenBenchmark::name);
  return found == benchmarks.end() ? nullptr : &*found;
}

std::string LibrarySurvey::fault() const {
  constexpr std::size_t kLongestFault = 300;
  const auto failed = std::ranges::find_if(tests, &ReportedTest::has_failed);
  if (failed == tests.end()) return "";
  return fmt::format(" The test case \"{}\" failed{}{}.", printable(failed->name),
                     failed->first_fault.empty() ? "" : ": ",
                     printable(abbreviate(failed->first_fault, kLongestFault)));
}

LibraryProgram::LibraryProgram(ArmRunner& runner, WorkloadKind kind)
    : kind_(kind), results_(runner.results()), traces_(traces_in(runner.launch())) {
  if (kind == WorkloadKind::catch2) traces_.host = TestHost::catch2;
}

void LibraryProgram::configure(Launch& launch, const HostSelection& selection,
                               std::optional<library::Request> request) const {
  static const fs::path hooks = companion_file("libassay_library_preload.so");
  fs::remove(results_ / kJournalFile);
  fs::remove(results_ / kTestReportFile);
  Command& words = launch.arguments;
  if (host() == TestHost::catch2) {
    std::erase(words, "--benchmark-no-analysis");
    words.emplace_back("--benchmark-no-analysis");
  }
  if (host() == TestHost::catch2 && request) {  // the hooks make these loops in the library's place
    constexpr std::int64_t kNsInMs = 1'000'000;
    request->skips_unit_tests = selection.tests.empty() && !has_nanobench() ? 1 : 0;
    const auto samples = take_integer(words, "--benchmark-samples");
    request->catch2_samples = samples_set_by_main_.value_or(samples.value_or(request->catch2_samples));
    if (const auto ms = take_integer(words, "--benchmark-warmup-time"))
      request->catch2_warm_up_ns = *ms * kNsInMs;
    words.insert(words.end(), {"--benchmark-samples", "1", "--benchmark-warmup-time", "0"});
  }
  select_tests(host(), selection, results_ / kTestReportFile, words);
  if (!request) return;
  Environment& environment = launch.environment;
  environment[library::kRequestVariable] =
      to_hex({reinterpret_cast<const char*>(&*request), sizeof *request});
  environment[library::kJournalVariable] = results_ / kJournalFile;
  environment[library::kReportVariable] = results_ / kTestReportFile;
  add_preload(hooks, environment);
  launch.uses_channel = request->occurrence > 0;
  if (launch.uses_channel)
    environment[protocol::kChannelVariable] = std::to_string(protocol::kChannelDescriptor);
}

LibrarySurvey LibraryProgram::read_survey() const {
  const auto xml = try_read_file(results_ / kTestReportFile);
  const TestReport report = read_test_report(xml.value_or(""));
  LibrarySurvey survey{
      .tests = report.tests, .has_report = xml && contains(*xml, "<"), .has_whole_report = report.is_whole};
  add_benchmarks(read_journal(try_read_file(results_ / kJournalFile).value_or("")), report, survey);
  name_cases(survey.benchmarks);
  return survey;
}

LibrarySurvey LibraryProgram::survey(ArmRunner& runner, const HostSelection& selection,
                                     std::int64_t sibling_ns) {
  Launch launch = runner.launch();
  configure(launch, selection, library::Request{.later_sibling_ns = sibling_ns});
  LibrarySurvey found;
  try {
    run_trial(runner, launch);
    found = read_survey();
  } catch (const WorkloadFailure& failure) {
    found = read_survey();
    runner.abandon();
    if (!failure.process) throw;
    found.failure = failure;
  } catch (...) {
    runner.abandon();
    throw;
  }

  if (host() != TestHost::none && !found.has_report) {
    if (kind_ == WorkloadKind::nanobench) {  // its main() may have a use of its own for the framework
      traces_.host = TestHost::none;
      return survey(runner, selection, sibling_ns);
    }
    constexpr int kExitOfLoader = 127;
    if (found.failure && found.failure->process->exit_code == kExitOfLoader) throw *found.failure;
    WorkloadFailure failure = found.failure.value_or(WorkloadFailure{.arm = runner.arm()});
    failure.failure.message += fmt::format(
        "{}{} wrote no Catch2 report; it needs Catch2 2.13 or 3, and a main() that passes its arguments on.",
        found.failure ? " " : "", launch.arguments[0]);
    throw failure;
  }
  for (const SeenBenchmark& seen : found.benchmarks) {
    if (seen.reported_samples > 1) samples_set_by_main_ = seen.reported_samples;
  }
  if (found.failure) found.failure->failure.message += found.fault();
  return found;
}

}  // namespace assay
