#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/cli/measure_options.hpp"
#include "harness/cli/rank_cases.hpp"
#include "harness/cli/rank_operands.hpp"
#include "harness/cli/ranking_summary.hpp"
#include "harness/cli/redirected_input.hpp"
#include "harness/cli/sweep_options.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"

namespace assay {
namespace {

std::vector<Option> options_of_rank() {
  const std::vector<Option> reworded{
      {"--name", "NAME", "The name of each command in turn; it may hold {NAME}", true},
      {"--time", "30s", "Measuring time for all alternatives together; stops sooner once all is known"},
      {"--pairs", "N", "One experiment for each alternative after the first, of exactly N pairs"},
      {"--precision", "0.5%", "Measure until each ratio to the best is known this closely"},
      {"--concurrent", "", "Two of the commands may run at once, which is far more precise"},
      {"--require-same-output", "", "An alternative fails if its output differs from the first one's"},
      {"--gbench", "", "Rank the cases of a Google Benchmark binary"},
      {"--catch2", "", "Rank the benchmarks of a Catch2 binary"},
      {"--nanobench", "", "Rank the benchmarks of a program that uses nanobench"}};
  std::vector<Option> options = with_experiment_options(with_sweep_options(with_case_and_variant_options({
      {"--top", "N", "Put only the best N in order; 1 finds the winner"},
      {"--json", "", "Print ranking.json in place of the table"},
  })));
  for (Option& option : options) {
    if (const auto own = std::ranges::find(reworded, option.name, &Option::name); own != reworded.end())
      option = *own;
  }
  return options;
}

std::optional<std::int64_t> top_of(const Arguments& arguments) {
  const auto text = arguments.value("--top");
  if (!text) return std::nullopt;
  const auto top = parse_integer(*text);
  if (!top || *top < 1 || *top > static_cast<std::int64_t>(kMostAlternatives))
    throw Error("--top: '{}' is not a whole number from 1 to {}", printable(*text), kMostAlternatives);
  return top;
}

Alternative alternative_of_command(const SweptCommand& swept, bool are_words) {
  Alternative alternative{{swept.name}, program_of_command(swept, are_words).shared.workload};
  if (swept.parameters.empty()) return alternative;
  alternative.facts.series = swept.series;
  alternative.facts.parameters = swept.parameters;
  return alternative;
}

RankRequest request_for_commands(const Arguments& arguments) {
  const bool are_words = has_words_of_one_command(arguments);
  const std::vector<SweptCommand> commands = commands_to_rank(arguments);
  if (commands.size() < 2) {
    throw Error(
        "give two commands or more, each in quotes, or a --parameter with several values: assay rank 'A' 'B' "
        "'C'{}",
        are_words
            ? "\nWords after -- are one command. For its benchmarks, add --gbench, --catch2 or --nanobench."
            : "");
  }
  const SuiteRequest first = suite_request_of(commands[0].arguments);
  if (first.program.shared.plan.layouts == LayoutMode::matched)
    throw Error("finished programs are ranked as they are; --layouts matched goes with --target");
  RankRequest request{.shared = first.program.shared, .out = first.out};
  for (const SweptCommand& each : commands)
    request.alternatives.push_back(alternative_of_command(each, are_words));
  return request;
}

int rank_alternatives(const Arguments& given) try {
  Arguments arguments = given;
  const RedirectedInput input(arguments, true);
  const auto top = top_of(arguments);
  const auto rank = [&](Workspace& workspace, RankRequest request) {
    request.top = top;
    const RankResult result = run_ranking(workspace, request);
    print_ranking(result, arguments.has("--json"));
    return result.ranking;
  };
  if (ranks_cases_or_variants(arguments)) return exit_code_of(rank_cases_or_variants(arguments, rank));

  RankRequest request = request_for_commands(arguments);
  prepare_output_folder(request.out);
  catch_interrupts();
  const MachineLock lock;
  Workspace workspace;
  return exit_code_of(rank(workspace, std::move(request)).verdict);
} catch (const Interrupted&) {
  throw Error("interrupted before anything was measured");
}

}  // namespace

Subcommand rank_command() {
  return {
      "rank", "Put any number of commands, benchmark cases or builds in order, best first",
      "'COMMAND' 'COMMAND'...\n       assay rank [options] --parameter NAME=A,B,C 'COMMAND {NAME}'\n       "
      "assay rank "
      "[options] --gbench -- PROGRAM\n       assay rank [options] -B BUILD --target TARGET [-- ARGUMENT...]",
      options_of_rank(), rank_alternatives};
}

}  // namespace assay
