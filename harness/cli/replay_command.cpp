#include <iostream>
#include <set>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/report/wording.hpp"
#include "harness/cli/evidence_operand.hpp"
#include "harness/cli/ranking_summary.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/provenance/build.hpp"
#include "harness/workflow/replay/replay.hpp"

namespace assay {
namespace {

std::vector<fs::path> folders_given(const Arguments& arguments, const std::string& option) {
  std::vector<fs::path> folders;
  for (const auto& value : arguments.values(option)) {
    if (!fs::is_directory(value)) throw Error("{}: {} is not a folder", option, printable(value));
    folders.push_back(resolved(value));
  }
  return folders;
}

ReplayRequest replay_request_of(const Arguments& arguments, const Collection& collection) {
  ReplayRequest request{.hints = {.builds = folders_given(arguments, "--build"),
                                  .searched = folders_given(arguments, "--search"),
                                  .rebuild = arguments.has("--rebuild"),
                                  .other_programs = arguments.has("--other-programs")},
                        .out = arguments.value("--out").value_or("assay-evidence")};
  for (const auto& folder : folders_given(arguments, "--source")) request.hints.source = folder;
  for (const auto& folder : folders_given(arguments, "--working-directory"))
    request.hints.working_directory = folder;
  if (request.hints.rebuild && !request.hints.source) throw Error("--rebuild needs --source DIR");
  if (const auto around = enclosing_build_folder(resolved(collection.root)))
    request.hints.builds.push_back(*around);
  if (const auto tolerance = arguments.value("--tolerance")) request.tolerance = parse_percent(*tolerance);
  if (const auto pairs = arguments.value("--pairs")) {
    request.pairs = parse_integer(*pairs);
    if (request.pairs < 1) throw Error("--pairs: '{}' is not a positive whole number", printable(*pairs));
  }
  return request;
}

std::vector<const CaseAudit*> records_of_ranking(const Audit& audit, const SuiteAudit& suite) {
  const fs::path folder = fs::path(suite.path).parent_path();
  std::vector<const CaseAudit*> records;
  for (const RankingExperiment& experiment : suite.ranking->experiments) {
    const auto found = std::ranges::find_if(audit.cases, [&](const CaseAudit& each) {
      return fs::path(each.path).parent_path() == folder / experiment.folder;
    });
    if (found == audit.cases.end()) throw Error("its record {} is missing", printable(experiment.folder));
    records.push_back(&*found);
  }
  return records;
}

// Returns the runs that are rankings, chosen or not. --case chooses those with such an alternative.
std::set<std::string> add_rankings(const Audit& audit, const std::optional<std::string>& only_case,
                                   Replayer& replayer, bool& any) {
  std::set<std::string> runs;
  for (const SuiteAudit& suite : audit.suites) {
    if (!suite.ranking) continue;
    const Ranking& ranking = *suite.ranking;
    runs.insert(ranking.run_id);
    if (only_case && std::ranges::count(ranking.alternatives, *only_case, &AlternativeFacts::name) == 0)
      continue;
    try {
      replayer.add(ranking, records_of_ranking(audit, suite));
    } catch (const Error& error) {
      throw Error("cannot replay the ranking of '{}': {}", printable(ranking.alternatives.at(0).name),
                  error.what());
    }
    for (const FailedAlternative& failed : ranking.failed)
      fmt::print(stderr, "Not replayed, since it failed: {}\n", printable(failed.name));
    any = true;
  }
  return runs;
}

void add_cases(const Audit& audit, const std::optional<std::string>& only_case, Replayer& replayer) {
  bool any = false;
  const std::set<std::string> ranked_runs = add_rankings(audit, only_case, replayer, any);
  for (const CaseAudit& original : audit.cases) {
    const std::string& name = original.record->workload.name;
    if ((only_case && name != *only_case) || ranked_runs.contains(original.record->identity.run_id)) continue;
    if (original.record->identity.ranking)
      throw Error("'{}' is one experiment of a ranking; name the folder of its ranking.json",
                  printable(name));
    try {
      replayer.add(original);
    } catch (const Error& error) {
      throw Error("cannot replay '{}': {}{}", printable(name), error.what(),
                  audit.cases.size() > 1 && !only_case ? ". --case NAME replays one case alone." : "");
    }
    any = true;
  }
  if (any) return;
  refuse_unaffected(audit, only_case);
  throw Error("there is no case{} to replay", only_case ? " named '" + printable(*only_case) + "'" : "");
}

void require_consent() {
  fmt::print(stderr,
             "These commands come from the evidence, and will run with all of your rights. Run them? [y/N] ");
  std::string answer;
  if (!std::getline(std::cin, answer)) fmt::print(stderr, "\n");
  const std::string_view word = trim(answer);
  if (word != "y" && word != "Y" && word != "yes")
    throw Error("nothing was run; in a script, agree with --yes");
}

// Nearly every rebuild changes these.
bool is_fingerprint_of_build(const ChangedFact& row) {
  const std::string& fact = row.fact;
  return (fact.starts_with("build.") || fact.starts_with("baseline_build.")) &&
         (fact.ends_with("sha256") || fact.ends_with("bytes") || fact.ends_with("build_id"));
}

void print_differences(const std::vector<ChangedFact>& differences) {
  const auto shown = [](const std::optional<std::string>& value) {
    return value ? abbreviate(printable(*value), 70) : "(none)";
  };
  for (const auto& row : differences) {
    if (!is_fingerprint_of_build(row))
      fmt::print("    {}: {} -> {}\n", printable(row.fact), shown(row.original), shown(row.replayed));
  }
  if (const auto count = std::ranges::count_if(differences, is_fingerprint_of_build); count > 0) {
    fmt::print("    programs and libraries: {} in hash or size, which record.json lists\n",
               counted(count, "difference"));
  }
}

void print_replay(const Evidence& evidence) {
  const Record& record = evidence.record;
  const std::string outcome =
      record.failure ? "failed" : replace_all(name_of(record.replay->outcome), "_", " ");
  fmt::print("{}: {}\n  {}\n", outcome, printable(record.workload.name),
             printable(record.failure ? record.failure->message : conclude_replay(record, report_wording())));
  for (const auto& line : split_lines(record.failure ? record.failure->stderr_tail : ""))
    fmt::print("  | {}\n", printable(line));
  print_differences(record.replay->differences);
  if (!record.failure && record.replay->outcome == Reproduction::inconclusive && record.replay->quotient) {
    fmt::print("  More --pairs narrow the interval, as far as the original's own pairs allow.{}\n",
               record.replay->drift ? " Times of separate runs often need a wider --tolerance." : "");
  }
  fmt::print("  {}\n", evidence.folder.string());
}

// The new record knows only a decided verdict of its original.
void print_changed_verdict(const Record& replayed, const Audit& audit) {
  for (const CaseAudit& each : audit.cases) {
    const Record& original = *each.record;
    const bool is_its_original = original.workload.name == replayed.workload.name &&
                                 original.identity.run_id == replayed.replay->original_run_id;
    if (is_its_original && !replayed.failure && original.verdict != replayed.verdict)
      fmt::print("  The verdict was {}, and is now {}.\n", name_of(original.verdict),
                 name_of(replayed.verdict));
  }
}

int run_replay(const Arguments& arguments) {
  const Collection collection = open_evidence_operand(arguments);
  Replayer replayer(replay_request_of(arguments, collection));
  const Audit audit = audit_collection(collection, Scope::newest_per_workload, Keep::observations);
  if (const auto exit_code = refuse_unverified(collection, audit, "nothing was run")) return *exit_code;
  add_cases(audit, arguments.value("--case"), replayer);
  fmt::print(stderr, "{}", replayer.agenda());
  if (const auto count = audit.unaffected_cases(); count > 0 && !arguments.has("--case"))
    fmt::print(stderr, "Not replayed, for want of a record: {}.\n", counted(count, "unaffected case"));
  if (!arguments.has("--yes")) require_consent();

  Reproduction outcome = Reproduction::reproduced;
  bool failed = false;
  try {
    const auto on_ranking = [&](const ReplayedRanking& replayed) {
      print_ranking(replayed.result, false);
      fmt::print("\n{}", reproduction_text(replayed.reproduction, replayed.result.ranking.scale));
      outcome = std::max(outcome, replayed.reproduction.outcome());
      failed |= !replayed.result.ranking.failed.empty();
    };
    const auto on_record = [&](const Evidence& evidence) {
      print_replay(evidence);
      print_changed_verdict(evidence.record, audit);
      outcome = std::max(outcome, evidence.record.replay->outcome);
      failed |= evidence.record.verdict == Verdict::failed;
    };
    const Suite suite = replayer.run(on_record, on_ranking).value_or(Suite{});
    for (const auto& name : suite.skipped) fmt::print("skipped: {}\n", printable(name));
    for (const auto& name : suite.unmeasured) fmt::print("left out: {}\n", printable(name));
    if (!suite.skipped.empty() || !suite.unmeasured.empty())
      outcome = std::max(outcome, Reproduction::inconclusive);
  } catch (const Interrupted&) {
    throw Error("interrupted before anything was measured");
  }
  return failed ? exit_code_of(Verdict::failed) : exit_code_of(outcome);
}

}  // namespace

Subcommand replay_command() {
  return {"replay",
          "Measure recorded cases or a ranking again, and say whether the result reproduces",
          "PATH",
          {{"--yes", "", "Run the recorded commands without asking"},
           {"--source", "DIR", "A clone of the project, to rebuild the recorded commits from"},
           {"--rebuild", "", "Rebuild even if programs with the recorded hashes are found"},
           {"--build", "DIR", "A build folder that may hold the recorded programs", true},
           {"--search", "DIR", "Look for the programs by hash anywhere below this folder", true},
           {"--other-programs", "", "Accept a program of the recorded name whose hash differs"},
           {"--working-directory", "DIR", "Stands for the folder that the workload ran in"},
           {"--case", "NAME", "Replay this case alone, or the ranking with this alternative"},
           {"--tolerance", "5%",
            "By how much the two ratios or times may differ, and by how many points a hotspot"},
           {"--pairs", "N", "Measure this many pairs, not as many as the original"},
           {"--out", "DIR", "Where the new evidence goes (./assay-evidence)"}},
          run_replay};
}

}  // namespace assay
