#include "harness/workflow/bisect/bisect.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/report/wording.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/project/model/revision.hpp"
#include "harness/runner/adapters/case_filter.hpp"
#include "harness/workflow/against.hpp"
#include "harness/workflow/bisect/bisect_search.hpp"

namespace assay {
namespace {

enum class StepProfile { skipped, wanted };

std::optional<Worsening> step_worsening(const Record& record) {
  if (!record.comparison || !record.comparison->ratio) return std::nullopt;
  return worsening_of(*record.comparison);
}

bool seeks_gain(const Record& record) { return record.comparison && record.comparison->min_speedup; }

// Whether it has the regression, or the gain. Not the record's verdict, which a budget may have decided.
bool shows_change(const Record& record) {
  return !record.failure && record.comparison &&
         record.comparison->assessment == (seeks_gain(record) ? Verdict::pass : Verdict::regression);
}

auto step_severity(const Record& record) {
  const auto worsening = step_worsening(record);
  const double estimate = worsening ? worsening->value.estimate : 0;
  return seeks_gain(record) ? std::tuple(shows_change(record), Verdict::measured, -estimate)
                            : std::tuple(shows_change(record), record.verdict, estimate);
}

std::string step_outcome(const Record& record) {
  if (record.failure) return record.failure->message;
  if (!step_worsening(record)) return "nothing was compared";
  const Experiment& comparison = *record.comparison;
  return fmt::format("{} ({})", format_ratio(comparison, comparison.ratio->estimate),
                     format_interval(comparison));
}

// A commit that the gate cannot decide lies near the tolerance. It still belongs with the good end or the bad
// one if it is shown to be nearer to it.
Speed speed_of(const Record& step, const Record& whole) {
  const auto worsening = step_worsening(step);
  if (step.failure || !worsening) return Speed::unknown;
  if (step.comparison->assessment == Verdict::regression) return Speed::slow;
  if (step.comparison->assessment == Verdict::pass) return Speed::fast;
  const double halfway = (worsening->none + step_worsening(whole)->value.estimate) / 2;
  if (worsening->value.below(halfway)) return Speed::fast;
  return worsening->value.above(halfway) ? Speed::slow : Speed::unknown;
}

// The search looks for the first slow commit, so for a gain the two speeds change places.
Speed as_searched(Speed speed, const Record& whole) {
  if (speed == Speed::unknown || !seeks_gain(whole)) return speed;
  return speed == Speed::slow ? Speed::fast : Speed::slow;
}

class Bisector {
 public:
  Bisector(BisectRequest request, const fs::path& top) : request_(std::move(request)), git_(top) {}

  Bisection run() {
    const std::string good = resolve_revision(git_, request_.builds.against);
    const std::string bad = resolve_revision(git_, request_.bad);
    if (good == bad || !git_.run({"merge-base", "--is-ancestor", good, bad}).ok()) {
      throw Error("{} is not an ancestor of {}. Give the older revision first.",
                  printable(request_.builds.against), printable(request_.bad));
    }
    series_ = good + ".." + bad;
    const bool neighbours = git_.commit_of(bad + "^") == good;
    Bisection result{gate(good, bad, neighbours ? StepProfile::wanted : StepProfile::skipped)};
    const Record& whole = result.whole.record;
    const std::string_view sought = seeks_gain(whole) ? "fast" : "slow";
    report(bad, shows_change(whole) ? sought : name_of(whole.verdict), step_outcome(whole));
    if (!shows_change(whole)) return result;

    if (whole.workload.case_name)
      request_.suite.program.filter = filter_for_exactly(*whole.workload.case_name);
    if (whole.workload.test) request_.suite.program.filter = filter_for_exactly(whole.workload.test->name);
    const auto [before, suspects] = search(good, bad, whole);
    for (const auto& commit : suspects) result.suspects.push_back({commit, commit_title(git_, commit)});
    is_confirming_ = true;
    result.confirmation = neighbours && suspects.back() == bad
                              ? result.whole
                              : gate(before, suspects.back(), StepProfile::wanted);
    return result;
  }

 private:
  struct Narrowed {
    std::string before;
    std::vector<std::string> suspects;
  };

  // The record of the worst case.
  Evidence gate(const std::string& reference, const std::string& commit, StepProfile profile) {
    BaselineRequest builds = request_.builds;
    builds.against = reference;
    const Baseline arms = prepare_commits(builds, commit, series_);
    SuiteRequest suite = request_.suite;
    suite.program.shared.harness.clear();  // the arms already describe it
    // The last step asks whether one commit gained anything, since several may have made the gain together.
    if (is_confirming_) suite.program.shared.plan.min_speedup.reset();
    if (profile == StepProfile::skipped) suite.program.profiles = {ProfileKind::none};
    if (suite.program.tests) {
      compare_with(arms, suite.program);
    } else {
      use_target(arms, builds.targets.at(0), suite.program);
      request_.complete_workload(suite.program);
    }

    std::optional<Evidence> worst;
    run_suite(suite, [&](const Evidence& evidence) {
      if (!worst || step_severity(evidence.record) > step_severity(worst->record)) worst = evidence;
    });
    if (interrupt_signal() != 0) throw Interrupted{};
    if (!worst) throw BuildFailure("every case of commit {} skips itself", commit.substr(0, 10));
    return std::move(*worst);
  }

  void report(const std::string& commit, std::string_view finding, const std::string& detail) const {
    request_.on_step(fmt::format("{}: {}, {}", commit_title(git_, commit), finding, printable(detail)));
  }

  Speed try_commit(const std::string& reference, const std::string& commit, const Record& whole) {
    try {
      const Record record = gate(reference, commit, StepProfile::skipped).record;
      const Speed speed = speed_of(record, whole);
      report(commit,
             speed == Speed::unknown ? "skipped"
             : speed == Speed::slow  ? "slow"
                                     : "fast",
             step_outcome(record));
      return as_searched(speed, whole);
    } catch (const BuildFailure& failure) {
      const auto cause = first_error_in(failure.what());
      report(commit, "skipped", cause ? "it does not build: " + *cause : split_lines(failure.what()).at(0));
      return Speed::unknown;
    }
  }

  // A branch is compared with the commit that it left from, since it lacks whatever the trunk gained
  // meanwhile.
  std::optional<Narrowed> search_merged_branch(const std::string& merge, const Record& whole) {
    const auto tip = git_.commit_of(merge + "^2");
    const auto fork = tip ? git_.line({"merge-base", merge + "^", *tip}) : std::nullopt;
    if (!fork || fork == tip || try_commit(*fork, *tip, whole) != Speed::slow) return std::nullopt;
    return search(*fork, *tip, whole);
  }

  Narrowed search(const std::string& good, const std::string& bad, const Record& whole) {
    auto commits =
        split_lines(git_.output({"rev-list", "--first-parent", "--reverse", bad, "^" + good, "--"}));
    // If `good` came in by a merge, the first parents before that merge do not descend from it.
    const auto descendants = git_.output({"rev-list", "--ancestry-path", bad, "^" + good, "--"});
    std::erase_if(commits, [&](const std::string& commit) { return !contains(descendants, commit); });

    const SuspectRange range = find_first_slow(
        commits.size(), [&](std::size_t position) { return try_commit(good, commits[position], whole); });
    if (range.first == range.last) {
      if (auto in_branch = search_merged_branch(commits[range.first], whole)) return *in_branch;
    }
    return {range.first == 0 ? good : commits[range.first - 1],
            {commits.begin() + range.first, commits.begin() + range.last + 1}};
  }

  BisectRequest request_;
  Git git_;
  std::string series_;
  bool is_confirming_ = false;
};

}  // namespace

Bisection bisect(const BisectRequest& request) {
  const fs::path top = require_repository(require_build_folder(request.builds.build_folder).source_folder());
  catch_interrupts();
  const MachineLock lock;  // a build disturbs another run's measurement
  if (!request.suite.program.tests) refuse_other_than_program(request.builds, request.builds.targets.at(0));
  return Bisector(request, top).run();
}

}  // namespace assay
