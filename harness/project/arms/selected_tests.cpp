#include "harness/project/arms/selected_tests.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/workload.hpp"
#include "harness/project/arms/cmake_build.hpp"
#include "harness/runner/adapters/case_filter.hpp"

namespace assay {
namespace {

using Names = std::vector<std::string>;

class TestMatcher {
 public:
  explicit TestMatcher(const TestSelection& selection) : included_(selection.regex) {
    if (selection.excluded) excluded_.emplace(*selection.excluded);
    if (selection.labels) labels_.emplace(*selection.labels);
  }

  bool selects(const ListedTest& test) const {
    const auto is_wanted = [&](const std::string& label) { return labels_->selects(label); };
    return included_.selects(test.name) && !(excluded_ && excluded_->selects(test.name)) &&
           (!labels_ || std::ranges::any_of(test.labels, is_wanted));
  }

 private:
  CaseFilter included_;
  std::optional<CaseFilter> excluded_;
  std::optional<CaseFilter> labels_;
};

bool have_one_in_common(const Names& these, const Names& those) {
  return std::ranges::find_first_of(these, those) != these.end();
}

bool may_follow_any(const ListedTest& test) {
  return !test.depends.empty() || !test.fixtures_required.empty() || !test.fixtures_cleanup.empty();
}

bool must_follow(const ListedTest& later, const ListedTest& earlier) {
  return std::ranges::count(later.depends, earlier.name) > 0 ||
         have_one_in_common(later.fixtures_required, earlier.fixtures_setup) ||
         have_one_in_common(later.fixtures_cleanup, earlier.fixtures_required);
}

void add_new_names(const Names& more, Names& names) {
  for (const std::string& name : more) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
}

// Every word, variable and folder of the selected tests and their fixtures.
std::set<std::string> texts_of_tests(const SelectedTests& tests) {
  std::set<std::string> texts;
  for (const std::string& name : tests.names()) {
    const ListedTest& test = *tests.find(name);
    texts.insert(test.command.begin(), test.command.end());
    ExistingTest whole = tests.with_fixtures(test);
    for_each_text(whole, [&](const std::string& text) { texts.insert(text); });
  }
  return texts;
}

// add_test(<name> <program>) names a program by its file name alone.
bool names_target(const std::string& text, const ModelTarget& target) {
  return text == target.artifact->filename() || (contains(text, target.artifact->native()) &&
                                                 rename_folders(text, {{*target.artifact, ""}}) != text);
}

Names targets_of_tests(const SelectedTests& tests, const TestSelection& selection,
                       const std::vector<ModelTarget>& targets) {
  const std::set<std::string> texts = texts_of_tests(tests);
  const Names undiscovered = selection.builds_all ? tests.undiscovered_targets() : Names{};
  Names needed;
  for (const ModelTarget& target : targets) {
    if (std::ranges::count(undiscovered, target.name) > 0 ||
        std::ranges::any_of(texts, [&](const std::string& text) { return names_target(text, target); }))
      needed.push_back(target.name);
  }
  return needed;
}

}  // namespace

void check_selection(const TestSelection& selection) { TestMatcher{selection}; }

SelectedTests::SelectedTests(const CMakeCache& build, const std::string& configuration,
                             const TestSelection& selection, const RunNotes& notes)
    : all_(notes.answer<std::vector<ListedTest>>({"tests", build.build_folder(), configuration},
                                                 [&] { return list_ctest_tests(build, configuration); })) {
  const TestMatcher matcher(selection);
  for (std::size_t place = 0; place < all_.size(); ++place) {
    ListedTest& test = all_[place];
    if (!selection.keeps_timeouts) test.timeout_s.reset();
    if (!matcher.selects(test)) continue;
    if (test.is_disabled || !test.fixtures_cleanup.empty()) {
      idle_.push_back(test.name);
    } else {
      measured_.push_back(place);
      measured_by_name_.emplace(test.name, place);
    }
  }
}

SelectedTests::Places SelectedTests::in_order(const Places& places) const {
  Places ordered;
  std::set<std::size_t> seen;
  const std::function<void(std::size_t)> add = [&](std::size_t place) {
    if (!seen.insert(place).second) return;
    for (const std::size_t other :
         may_follow_any(all_[place]) ? std::span(places) : std::span<const std::size_t>()) {
      if (must_follow(all_[place], all_[other])) add(other);
    }
    ordered.push_back(place);
  };
  std::ranges::for_each(places, add);
  return ordered;
}

Names SelectedTests::names() const {
  Names names;
  for (const std::size_t place : in_order(measured_)) names.push_back(all_[place].name);
  return names;
}

Names SelectedTests::undiscovered_targets() const {
  Names targets;
  for (const ListedTest& test : all_) {
    if (const auto target = undiscovered_target(test)) add_new_names({*target}, targets);
  }
  return targets;
}

const ListedTest* SelectedTests::find(const std::string& name) const {
  const auto found = measured_by_name_.find(name);
  return found == measured_by_name_.end() ? nullptr : &all_[found->second];
}

ExistingTest SelectedTests::with_fixtures(const ListedTest& test) const {
  ExistingTest whole{test};
  Names fixtures = test.fixtures_required;
  Places setups;
  Places cleanups;
  // A set-up test that is measured leaves its own fixture behind.
  const auto add_tests_of = [&](const std::string& fixture, bool is_set_up_here) {
    for (std::size_t place = 0; place < all_.size(); ++place) {
      const ListedTest& other = all_[place];
      const bool sets_up = is_set_up_here && std::ranges::count(other.fixtures_setup, fixture) > 0;
      const bool cleans_up = std::ranges::count(other.fixtures_cleanup, fixture) > 0;
      if (other.is_disabled || &other == &test || (!sets_up && !cleans_up)) continue;
      (sets_up ? setups : cleanups).push_back(place);
      add_new_names(other.fixtures_required, fixtures);
    }
  };
  for (const std::string& fixture : test.fixtures_setup) add_tests_of(fixture, false);
  // From the nearest fixture outwards, which is also the order of cleaning up. The list grows meanwhile.
  for (std::size_t next = 0; next < fixtures.size(); ++next) add_tests_of(std::string(fixtures[next]), true);

  std::ranges::sort(setups);
  for (const std::size_t place : in_order(setups)) whole.setup.push_back(all_[place]);
  for (const std::size_t place : in_order(cleanups)) {
    whole.cleanup.emplace_back(all_[place]).is_judged =
        !have_one_in_common(all_[place].fixtures_cleanup, test.fixtures_setup);
  }
  return whole;
}

Names build_for_tests(const CMakeCache& build, const std::string& configuration,
                      const std::vector<TestSelection>& selections, const std::string& whose) {
  if (selections.empty()) return {};
  const bool builds_all = std::ranges::any_of(selections, &TestSelection::builds_all);
  if (builds_all) build_targets(build, configuration, {"all"}, whose);
  const auto targets = require_build_model(build, configuration).linked_targets();

  // Building a program may reveal its tests, and with them the rest of their commands.
  Names built;
  for (;;) {
    Names more;
    for (const TestSelection& selection : selections)
      add_new_names(targets_of_tests({build, configuration, selection}, selection, targets), more);
    std::erase_if(more, [&](const std::string& name) { return std::ranges::count(built, name) > 0; });
    if (more.empty()) break;
    build_targets(build, configuration, more, whose);
    add_new_names(more, built);
  }
  for (const ModelTarget& target : targets) {
    if (builds_all && is_present(*target.artifact) && !target.name.starts_with("assay"))
      add_new_names({target.name}, built);
  }
  return built;
}

}  // namespace assay
