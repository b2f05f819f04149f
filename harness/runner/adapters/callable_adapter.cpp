#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "harness/runner/adapters/adapter.hpp"
#include "harness/runner/adapters/case_filter.hpp"

namespace assay {
namespace {

constexpr std::string_view kNoCallables =
    "is not a program of callables; register its target with assay_add_callables, or have its main() call "
    "assay::run_workloads";

// Where a word stands among a command's arguments, counted from the end, since options come first.
std::optional<std::size_t> place_of_argument(const Command& command, const std::string& word) {
  const auto found = std::find(command.rbegin(), command.rend() - 1, word);
  return found == command.rend() - 1 ? std::nullopt : std::optional<std::size_t>(found - command.rbegin());
}

// The argument of `other` that stands where `command` has `word`, if the two commands differ in that.
std::optional<std::string> argument_in_place_of(const std::string& word, const Command& command,
                                                const Command& other) {
  const auto place = place_of_argument(command, word);
  if (!place || *place + 1 >= other.size() || place_of_argument(other, word)) return std::nullopt;
  const std::string& counterpart = other.rbegin()[static_cast<std::ptrdiff_t>(*place)];
  return counterpart.starts_with('-') || place_of_argument(command, counterpart) ? std::nullopt
                                                                                 : std::optional(counterpart);
}

void fix_count(Pace& pace) {
  if (pace.calls_per_process) return;
  pace.calls_per_process =
      rounded_count(std::llround(std::max(kUnbrokenNs / std::max(pace.cost_ns, 0.1), 1.0)));
}

// A program that is given names of its cases runs those alone, as it does by itself. Where the arms name
// different ones, they are compared with each other, under the candidate's name.
class CallableAdapter final : public Adapter {
 public:
  explicit CallableAdapter(const WorkloadFacts& workload) : workload_(workload) {}

  std::vector<ListedCase> list_cases(ArmRunner& runner, const std::optional<std::string>& filter) override {
    const CaseFilter selection(filter.value_or(""));
    const fs::path listing = runner.results() / "cases";
    Launch launch = runner.launch();
    launch.environment[protocol::kListVariable] = listing.string();
    run_listing(runner, launch);
    const auto text = try_read_file(listing);
    if (!text)
      runner.fail(FailureKind::nothing_measured, fmt::format("{} {}.", launch.arguments[0], kNoCallables));
    fs::remove(listing);

    std::vector<ListedCase> cases;
    std::set<std::string> names;
    const auto fields = split(*text, '\0');
    for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
      if (names.insert(fields[i]).second) cases.push_back({fields[i], fields[i + 1]});
    }
    refuse_mistyped_names(runner, names, fields.size() % 2 == 1 ? fields.back() : "");
    keep_named(runner, cases);
    std::erase_if(cases, [&](const ListedCase& each) { return !selection.selects(each.name); });
    return cases;
  }

  Calibration calibrate(ArmRunners& runners, std::span<const Arm> arms, bool needs_fixed_counts) override {
    Calibration calibration{Timing::turns, {}, true, true};
    PerArm<Pace> paces;
    for (const Arm arm : arms) {
      ArmRunner& runner = runners[arm];
      Launch launch = runner.launch();
      configure(launch, {}, runner);
      std::optional<Pace> own;
      run_trial(runner, launch, [&] { own = find_pace(runner, calibration); });
      if (!own)
        runner.fail(FailureKind::nothing_measured,
                    fmt::format("{} made no timed call.", launch.arguments[0]));
      paces[arm] = *own;
    }
    set_paces(paces, arms, calibration);
    if (!needs_fixed_counts) return calibration;
    fix_count(calibration.pace);
    if (calibration.own_paces) {
      for (const Arm arm : kArms) fix_count((*calibration.own_paces)[arm]);
    }
    return calibration;
  }

  void configure(Launch& launch, const Shape& /*shape*/, const ArmRunner& runner) const override {
    launch.uses_channel = true;
    launch.environment[protocol::kChannelVariable] = std::to_string(protocol::kChannelDescriptor);
    const std::string name = workload_.case_of(runner.arm());
    const bool is_named = workload_.alternatives == true;
    launch.environment[protocol::kCaseVariable] =
        is_named ? name : argument_in_place_of(name, workload_.main.command, launch.arguments).value_or(name);
  }

  void collect(ArmRunner& runner, const Shape& /*shape*/, Process& process) const override {
    if (process.failed_checks.value_or(0) == 0) return;
    std::int64_t calls = 0;
    for (const Turn& turn : process.turns) calls += turn.calls;
    runner.fail(FailureKind::check,
                fmt::format("The check of the result failed for {} of {}.", *process.failed_checks,
                            counted(std::max(calls, *process.failed_checks), "call")),
                process);
  }

 private:
  // A word that is no name matters where it was meant to tell the arms apart. `stray` is one that the program
  // knows it has no other use for, or empty.
  void refuse_mistyped_names(ArmRunner& runner, const std::set<std::string>& names,
                             const std::string& stray) const {
    const Command own = workload_.invocation(runner.arm()).command;
    const Command others = workload_.invocation(other(runner.arm())).command;
    const auto refuse = [&](const std::string& word) {
      runner.fail(FailureKind::nothing_measured,
                  fmt::format("{} has no case named '{}'.{}", own[0], printable(word),
                              did_you_mean(word, {names.begin(), names.end()})));
    };
    for (const std::string& name : names) {
      if (const auto word = argument_in_place_of(name, others, own); word && !names.contains(*word))
        refuse(*word);
    }
    if (!stray.empty() && argument_in_place_of(stray, own, others)) refuse(stray);
  }

  void keep_named(ArmRunner& runner, std::vector<ListedCase>& cases) {
    const bool is_main = runner.arm() == workload_.main_arm();
    const Command own = workload_.invocation(runner.arm()).command;
    const Command others = workload_.invocation(other(runner.arm())).command;
    const auto is_unnamed = [&](const ListedCase& each) { return !place_of_argument(own, each.name); };
    if (std::ranges::all_of(cases, is_unnamed)) return;
    std::erase_if(cases, is_unnamed);
    if (is_main) return;
    for (ListedCase& each : cases)
      each.name = argument_in_place_of(each.name, own, others).value_or(each.name);
  }

  // Orders ever more calls until a turn is long enough to tell. The first call is often a slow one, so it
  // says nothing of the others.
  static std::optional<Pace> find_pace(ArmRunner& runner, Calibration& calibration) {
    constexpr double kLongEnoughNs = 500e3;
    constexpr double kTooLongToRepeatNs = 100e6;
    std::vector<std::int64_t> no_batches;
    const auto ready = runner.await_report(no_batches);
    if (!ready) return std::nullopt;
    Pace pace{.process_setup_ns = nanoseconds_since(runner.launcher().started_at()), .times_batches = true};
    if (ready->calls_per_process > 0) pace.calls_per_process = ready->calls_per_process;
    calibration.toggles_valgrind &= (ready->abilities & protocol::kTogglesValgrind) != 0;

    std::int64_t calls_made = 0;
    double first_ns = 0;
    for (std::int64_t calls = 1;; calls *= calls_made == 1 ? 1 : 4) {
      runner.send({.is_warm_up = 1, .calls = calls, .batch_size = std::min<std::int64_t>(calls, 256)});
      const auto report = runner.await_report(no_batches);
      if (!report) return std::nullopt;
      learn_call_cost(*report, pace);
      if (calls_made == 0) first_ns = pace.cost_ns;
      calls_made += calls;
      // A workload that fixes its calls may have data for no more.
      const bool is_spent = pace.calls_per_process && calls_made + 4 * calls > *pace.calls_per_process;
      if (is_spent || (calls_made > 1 && pace.cost_ns * calls >= kLongEnoughNs)) break;
    }
    runner.send({.action = protocol::Action::finish});
    pace.makes_first_call_apart =
        !pace.calls_per_process && (pace.cost_ns < kTooLongToRepeatNs || first_ns > 2 * pace.cost_ns);
    return pace;
  }

  const WorkloadFacts& workload_;
};

}  // namespace

std::optional<std::string> callable_in_place_of(const std::string& name, const WorkloadFacts& workload) {
  if (workload.kind != WorkloadKind::callable || !workload.is_comparison()) return std::nullopt;
  return argument_in_place_of(name, workload.main.command, *workload.baseline.command);
}

std::unique_ptr<Adapter> make_callable_adapter(const WorkloadFacts& workload) {
  return std::make_unique<CallableAdapter>(workload);
}

}  // namespace assay
