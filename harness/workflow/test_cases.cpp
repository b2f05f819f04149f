#include "harness/workflow/test_cases.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"

namespace assay {

// One arm's definition of a test.
struct ArmTest {
  Command command;
  std::string directory;
  ExistingTest test;
  bool is_exclusive = false;

  void rewrite(const std::function<void(std::string&)>& edit) {
    std::ranges::for_each(command, edit);
    edit(directory);
    for_each_text(test, edit);
  }

  void describe(auto& field) {
    field("command", command, "Its program and arguments.");
    field("directory", directory, "Where it runs.");
    field("test", test, "Its properties and fixtures.");
    field("exclusive", is_exclusive, "Whether no other test may run beside it.");
  }
};

namespace {

ArmTest arm_test_of(const SelectedTests& tests, const ListedTest& listed) {
  return {listed.command, listed.working_directory, tests.with_fixtures(listed), listed.is_exclusive};
}

SelectedTests tests_in(const fs::path& build_folder, const ProgramRequest& program) {
  const CMakeCache cache = require_build_folder(build_folder);
  return {cache, choose_configuration(cache, program.shared.configuration), *program.tests,
          program.shared.notes};
}

const ProjectFolders& folders_of_tests(const Baseline& baseline, Arm arm) {
  return arm == Arm::subject && baseline.copied_tree ? *baseline.copied_tree : baseline.folders[arm];
}

// A program that only moved to another folder does the same work.
Command without_program_folder(Command command) {
  command[0] = fs::path(command[0]).filename();
  return command;
}

bool has_same_variables(const TestProperties& one, const TestProperties& other) {
  return one.environment == other.environment &&
         one.environment_modification == other.environment_modification;
}

std::vector<std::string> differences_of_tests(ArmTest before, const ArmTest& now, const Baseline& baseline) {
  const ProjectFolders& from = baseline.folders.reference;
  const ProjectFolders& to = folders_of_tests(baseline, Arm::subject);
  const std::vector<FolderRename> renames{
      {from.build, to.build}, {from.source, to.source}, {from.top, to.top}};
  before.rewrite([&](std::string& text) { text = rename_folders(text, renames); });
  const auto is_same_step = [](const FixtureTest& one, const FixtureTest& other) {
    return without_program_folder(one.command) == without_program_folder(other.command) &&
           has_same_variables(one, other);
  };
  std::vector<std::string> differences;
  if (without_program_folder(before.command) != without_program_folder(now.command))
    differences.emplace_back("command");
  if (!has_same_variables(before.test, now.test)) differences.emplace_back("environment");
  if (!std::ranges::equal(before.test.setup, now.test.setup, is_same_step)) differences.emplace_back("setup");
  return differences;
}

// The path in a word such as /a/b or --in=/a/b, if it is one of the arm's source tree.
std::optional<fs::path> source_path_in(const std::string& word, const ProjectFolders& folders) {
  fs::path path = word.substr(word.starts_with('/') ? 0 : word.find('=') + 1);
  if (!is_within(path, folders.top) || is_within(path, folders.build)) return std::nullopt;
  return path;
}

// A checkout or a copy lacks the data that git ignores.
void borrow_missing_files(const Baseline& baseline, Arm arm, ArmTest& own) {
  const ProjectFolders& folders = folders_of_tests(baseline, arm);
  own.rewrite([&](std::string& word) {
    const auto path = source_path_in(word, folders);
    if (!path || is_present(*path)) return;
    const fs::path users = baseline.user_folders->top / path->lexically_relative(folders.top);
    if (is_present(users)) word = replace_all(word, path->native(), users.native());
  });
}

// A source file among the arguments is an input, so the record tells if the change edits it.
void declare_source_inputs(const Baseline& baseline, WorkloadFacts& workload) {
  const Command& before = *workload.baseline.command;
  const Command& now = workload.main.command;
  std::vector<HashedFile> inputs = workload.invocation(Arm::reference).inputs;
  for (std::size_t i = 1; i < std::min(before.size(), now.size()); ++i) {
    const auto old_file = source_path_in(before[i], baseline.folders.reference);
    const auto new_file = source_path_in(now[i], folders_of_tests(baseline, Arm::subject));
    if (!old_file || !new_file || !fs::is_regular_file(*old_file) || !fs::is_regular_file(*new_file))
      continue;
    inputs.push_back({*old_file});
    workload.main.inputs.push_back({*new_file});
  }
  if (inputs != workload.main.inputs) workload.baseline.inputs = std::move(inputs);
}

}  // namespace

void use_tests(TestSelection selection, ProgramRequest& program) {
  WorkloadFacts& workload = program.shared.workload;
  if (workload.kind != WorkloadKind::command)
    throw Error("tests are timed whole; to measure a benchmark's cases, name its program");
  if (workload.shell) throw Error("a test has its own command, so --shell does not go with tests");
  check_selection(selection);
  // Valgrind is many times slower than what a test's author allowed for.
  if (program.shared.plan.gates_on(MetricKind::instructions)) selection.keeps_timeouts = false;
  program.tests = std::move(selection);
  workload.main.command = {"ctest"};  // until each case has its own
}

fs::path TestCases::build_folder_of(bool is_main) const {
  const CaseRequest& shared = program_.shared;
  if (!is_main) return shared.baseline.value().folders.reference.build;
  return shared.baseline ? fs::path(shared.baseline->folders.subject.build) : shared.build_folder.value();
}

const SelectedTests& TestCases::tests_of(bool is_main) const {
  std::optional<SelectedTests>& tests = is_main ? main_ : baseline_;
  if (!tests) tests = tests_in(build_folder_of(is_main), program_);
  return *tests;
}

// Under ctest each case is a process of its own, which should not have to read every test's definition. So
// they are noted in parts, by the first digit of a name's hash.
std::optional<ArmTest> TestCases::definition_of(const std::string& name, bool is_main) const {
  const auto define = [&](const std::string& each) {
    const SelectedTests& tests = tests_of(is_main);
    const ListedTest* listed = tests.find(each);
    return listed != nullptr ? std::optional(arm_test_of(tests, *listed)) : std::nullopt;
  };
  const CaseRequest& shared = program_.shared;
  if (!shared.notes.keeps_anything()) return define(name);
  const auto part_of = [](const std::string& each) { return sha256(each).substr(0, 1); };
  const auto part = shared.notes.answer<std::vector<ArmTest>>(
      {"some tests", shared.workload.name, build_folder_of(is_main), part_of(name)}, [&] {
        std::vector<ArmTest> definitions;
        for (const std::string& each : tests_of(is_main).names()) {
          if (part_of(each) == part_of(name)) definitions.push_back(define(each).value());
        }
        return definitions;
      });
  const auto found = std::ranges::find(part, name, [](const ArmTest& each) { return each.test.name; });
  return found != part.end() ? std::optional(*found) : std::nullopt;
}

std::vector<ListedCase> TestCases::cases_of(Arm arm) const {
  const bool is_main = arm == program_.shared.workload.main_arm();
  std::vector<ListedCase> cases;
  for (std::string& name : tests_of(is_main).names()) cases.push_back({std::move(name)});
  if (!cases.empty() || !is_main) return cases;

  const TestSelection& selection = *program_.tests;
  const std::string regex = printable(selection.regex);
  if (!idle_names().empty())
    throw Error("the tests that match '{}' are all disabled, or only clean up after others", regex);
  const auto unbuilt = tests_of(true).undiscovered_targets();
  throw Error(
      "the regex '{}' matches no test{}; `ctest -N` lists them{}", regex,
      selection.excluded || selection.labels ? " that the exclusion and the labels leave" : "",
      unbuilt.empty() ? "" : ". These are not built, so their tests are unknown: " + join(unbuilt, ", "));
}

void TestCases::fill_in(const std::string& name, CaseRequest& request) const {
  auto defined = definition_of(name, true);
  if (!defined) throw Error("the build no longer has the test {}: run ctest again", printable(name));
  auto in_baseline = program_.shared.workload.is_comparison() ? definition_of(name, false) : std::nullopt;
  WorkloadFacts& workload = request.workload;

  ArmTest& now = *defined;
  if (in_baseline) {
    ArmTest& before = *in_baseline;
    if (auto differences = differences_of_tests(before, now, *request.baseline); !differences.empty())
      workload.test_differences = std::move(differences);
    borrow_missing_files(*request.baseline, Arm::reference, before);
    workload.baseline.command = std::move(before.command);
    workload.baseline.working_directory = std::move(before.directory);
    workload.baseline.test = std::move(before.test);
  } else {
    workload.baseline = {};
  }
  if (request.baseline) borrow_missing_files(*request.baseline, Arm::subject, now);
  workload.main.command = std::move(now.command);
  workload.main.working_directory = std::move(now.directory);
  workload.test = std::move(now.test);
  if (in_baseline) declare_source_inputs(*request.baseline, workload);
  if (now.is_exclusive || (in_baseline && in_baseline->is_exclusive)) keep_arms_apart(request.plan);
}

}  // namespace assay
