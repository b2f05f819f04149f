#include "harness/cli/rank_cases.hpp"

#include <algorithm>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/cli/measure_options.hpp"
#include "harness/cli/rank_operands.hpp"
#include "harness/cli/rank_variants.hpp"
#include "harness/cli/test_options.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/runner/adapters/case_filter.hpp"
#include "harness/workflow/against.hpp"
#include "harness/workflow/variants/scoreboard.hpp"

namespace assay {
namespace {

bool has_any_of(const Arguments& arguments, std::initializer_list<const char*> options) {
  return std::ranges::any_of(options, [&](const char* option) { return arguments.has(option); });
}

bool asks_for_build(const Arguments& arguments) {
  return has_any_of(arguments, {"--build", "--target", "--config", "--tests"}) ||
         asks_for_variants(arguments);
}

// A command as it was typed, without secrets.
std::string typed_command(const Command& words, const WorkloadFacts& workload) {
  Command shown = without_secrets(words, workload);
  for (std::string& word : shown) {
    if (word.empty() || contains(word, " ")) word = quote_shell_words({word});
  }
  return join(shown, " ");
}

std::vector<Contender> given_programs(const Arguments& arguments) {
  const bool are_words = has_words_of_one_command(arguments);
  std::vector<Contender> contenders;
  for (const SweptCommand& swept : commands_to_rank(arguments)) {
    // A parameter in the program's own name makes several programs.
    const bool is_only_one = are_words ? swept.arguments.operands.at(0) == arguments.operands.at(0)
                                       : arguments.operands.size() == 1;
    const bool is_named = !is_only_one || arguments.has("--name");
    contenders.push_back(
        {is_named ? swept.series : "", swept.series, swept.parameters, program_of_command(swept, are_words)});
  }
  return contenders;
}

void check_given_programs(const Arguments& arguments, const std::vector<Contender>& contenders) {
  if (contenders.empty())
    throw Error(
        "say which program's cases to rank: assay rank [options] -- PROGRAM..., or -B BUILD --target TARGET");
  if (arguments.value("--layouts") == name_of(LayoutMode::matched))
    throw Error(
        "a finished program is ranked as it is; --layouts matched goes with -B BUILD --target TARGET");
  for (const Contender& each : contenders) {
    if (each.program.shared.workload.kind != contenders[0].program.shared.workload.kind)
      throw Error("callables are timed by the call and commands whole, so they cannot be ranked together");
  }
}

// A contender whose variant is yet to be built.
struct PlannedContender {
  Contender contender;
  std::optional<std::string> target;  // absent for tests
};

// Variants and their programs, from the words to the contenders.
class VariantPlan {
 public:
  // Builds nothing. Throws Error on bad input.
  explicit VariantPlan(const Arguments& arguments) : arguments_(arguments) {
    if (!arguments.has("--target") && !arguments.has("--tests"))
      throw Error("say what to build and rank: --target NAME or --tests RE");
    if (arguments.has("--name")) throw Error("variants are named after their settings, so --name has no use");
    const auto points = expand_command_words(arguments, "", kMostAlternatives);
    const BaselineRequest request = build_request(points);
    if (!arguments.has("--tests")) {
      for (const std::string& target : request.targets) refuse_other_than_program(request, target);
    }
    builds_.emplace(request);
    for (const SweptCommand& point : points) {
      for (const AskedVariant& variant : variants_at(arguments, point)) plan(point, variant);
    }
    if (planned_.size() > kMostAlternatives)
      throw Error("these are {} programs, and a ranking has at most {}", planned_.size(), kMostAlternatives);
  }

  VariantBuilds& builds() { return *builds_; }

  std::vector<Contender> build() {
    builds_->build_all();
    std::vector<Contender> contenders;
    for (PlannedContender& each : planned_) {
      use_build(each.target, each.contender);
      if (each.contender.failure) {
        each.contender.build.reset();
        // So that no record describes some other program of that name.
        each.contender.program.shared.workload.main.command.at(0) = "<" + each.target.value_or("tests") + ">";
      }
      contenders.push_back(std::move(each.contender));
    }
    return contenders;
  }

 private:
  static ProgramRequest program_at(const SweptCommand& point) {
    ProgramRequest program = suite_request_of(point.arguments).program;
    select_tests(point.arguments, point.arguments.operands, program);
    Command& command = program.shared.workload.main.command;
    if (program.tests) return program;
    command = point.arguments.operands;
    command.insert(command.begin(), *point.arguments.value("--target"));  // until its program is known
    return program;
  }

  BaselineRequest build_request(const std::vector<SweptCommand>& points) const {
    const ProgramRequest first = program_at(points.at(0));
    BaselineRequest request{.build_folder = arguments_.value("--build").value_or("build"),
                            .configuration = arguments_.value("--config").value_or(""),
                            .targets = arguments_.values("--target"),
                            .harness = first.shared.harness,
                            .layouts = first.shared.plan.layouts,
                            .seed = first.shared.plan.seed};
    if (first.tests) request.tests = {*first.tests};
    request.needs_own_targets = std::ranges::any_of(points, [&](const SweptCommand& point) {
      return reads_from(request.build_folder, program_at(point).shared.workload);
    });
    return request;
  }

  void plan(const SweptCommand& point, const AskedVariant& variant) {
    Contender contender{
        .series = variant.series, .parameters = variant.parameters, .program = program_at(point)};
    const std::string name = contender.name();
    contender.build = builds_->add(name.empty() ? "the project" : name, variant.revision, variant.settings);
    if (contender.program.tests) return add_once({contender});
    const auto targets = arguments_.values("--target");
    for (const std::string& target : targets) {
      Command words = arguments_.operands;
      words.insert(words.begin(), target);
      contender.command = typed_command(words, contender.program.shared.workload);
      if (targets.size() > 1) contender.series = trim(variant.series + " " + target);
      add_once({contender, target});
    }
  }

  // A variant that uses no parameter is the same at every point.
  void add_once(PlannedContender wanted) {
    const auto is_same = [&](const PlannedContender& known) {
      const auto key = [](const PlannedContender& each) {
        return std::tie(each.target, each.contender.series, each.contender.parameters, each.contender.build);
      };
      return key(known) == key(wanted);
    };
    if (std::ranges::none_of(planned_, is_same)) planned_.push_back(std::move(wanted));
  }

  void use_build(const std::optional<std::string>& target, Contender& contender) {
    const std::size_t build = contender.build.value();
    CaseRequest& shared = contender.program.shared;
    WorkloadFacts& workload = shared.workload;
    contender.failure = builds_->failure(build);
    if (contender.failure) return;
    shared.baseline = builds_->arms(build, build);
    shared.configuration = shared.baseline->configuration;
    if (!target) return;
    const auto start = builds_->start_of(build, *target);
    if (!start) {
      contender.failure = {FailureKind::not_started, fmt::format("It has no target {}.", *target)};
      return;
    }
    builds_->move_workload(build, workload);
    Command& command = workload.main.command;
    command.insert(command.erase(command.begin()), start->begin(), start->end());
    if (workload.kind == WorkloadKind::command && has_callables(start->back()))
      workload.kind = WorkloadKind::callable;
    complete_workload(arguments_, {*target}, contender.program);
  }

  const Arguments& arguments_;
  std::optional<VariantBuilds> builds_;
  std::vector<PlannedContender> planned_;
};

void check_heat(const Heat& heat) {
  if (heat.entrants.size() > kMostAlternatives) {
    throw Error("these are {} alternatives, and a ranking has at most {}; choose fewer cases with --filter",
                heat.entrants.size(), kMostAlternatives);
  }
  if (heat.entrants.size() > 1) return;
  const Alternative& only = heat.entrants.at(0).alternative;
  if (only.failure) {
    const std::string_view tail = trim(only.failure->stderr_tail);
    throw Error("{}{}{}", printable(only.failure->message), tail.empty() ? "" : "\n", tail);
  }
  throw Error(
      "{} is the only alternative. Select more cases, or build variants with --compiler, --flags, --define "
      "or "
      "--revision",
      printable(only.facts.name));
}

// A heat that is refused or interrupted gets an inconclusive ranking without rows, and does not stop the
// rest.
std::vector<Ranking> rank_in_turn(const std::vector<Heat>& heats,
                                  const std::function<Ranking(const Heat&)>& rank_heat, std::FILE* stream) {
  std::vector<Ranking> rankings(heats.size(), {.verdict = Verdict::inconclusive});
  for (std::size_t i = 0; i < heats.size(); ++i) {
    fmt::print(stream, "{}[{}/{}] {}\n", i == 0 ? "" : "\n", i + 1, heats.size(), printable(heats[i].title));
    std::fflush(stream);
    try {
      if (interrupt_signal() != 0) throw Interrupted{};
      rankings[i] = rank_heat(heats[i]);
    } catch (const Interrupted&) {
      if (i == 0) throw;
      announce(fmt::format("interrupted, with {} left",
                           counted(std::ssize(heats) - static_cast<std::int64_t>(i), "ranking")));
      break;
    } catch (const Error& error) {
      announce(error.what());
    }
  }
  return rankings;
}

}  // namespace

std::vector<Option> with_case_and_variant_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {{"--build", "BUILD", "The build folder that variants are configured like (build)", false, "-B"},
       {"--target", "TARGET", "A CMake target to build and rank; with --tests, one that they need", true},
       {"--config", "NAME", "The configuration of a multi-config build (Release)"},
       {"--together", "", "One ranking of all cases of all variants, in place of one for each case"}});
  return with_test_options(with_variant_options(std::move(own)));
}

bool ranks_cases_or_variants(const Arguments& arguments) {
  test_selection_of(arguments);  // refuses the options that go with --tests
  if (asks_for_build(arguments) ||
      has_any_of(arguments, {"--gbench", "--catch2", "--nanobench", "--callables"}))
    return true;
  return !arguments.operands.empty() &&
         std::ranges::any_of(given_programs(arguments), [](const Contender& each) {
           return each.program.shared.workload.kind != WorkloadKind::command;
         });
}

Verdict rank_cases_or_variants(const Arguments& arguments, const RankAndShow& rank_and_show) {
  std::optional<VariantPlan> plan;
  std::vector<Contender> contenders;
  if (asks_for_build(arguments)) {
    plan.emplace(arguments);
  } else {
    if (!arguments.operands.empty()) contenders = given_programs(arguments);
    check_given_programs(arguments, contenders);
  }
  RankRequest request{.out = arguments.value("--out").value_or("assay-evidence")};
  if (!arguments.has("--parameter")) CaseFilter{arguments.value("--filter").value_or("")};
  prepare_output_folder(request.out);
  catch_interrupts();
  const MachineLock lock;
  if (plan) contenders = plan->build();
  request.shared = contenders.at(0).program.shared;
  request.shared.baseline.reset();

  Workspace workspace;
  const std::vector<Heat> heats = heats_of(list_entrants(workspace, contenders), arguments.has("--together"));
  std::ranges::for_each(heats, check_heat);
  const auto rank_heat = [&](const Heat& heat) {
    enter_heat(heat, plan ? &plan->builds() : nullptr, request);
    return rank_and_show(workspace, request);
  };
  // Titles and the scoreboard are for people.
  std::FILE* stream = arguments.has("--json") ? stderr : stdout;
  const std::vector<Ranking> rankings =
      heats.size() == 1 ? std::vector{rank_heat(heats[0])} : rank_in_turn(heats, rank_heat, stream);
  if (const std::string text = scoreboard_text(scoreboard_of(heats, rankings)); !text.empty())
    fmt::print(stream, "\n{}", text);
  return std::ranges::max(rankings, {}, &Ranking::verdict).verdict;
}

}  // namespace assay
