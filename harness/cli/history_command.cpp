#include <algorithm>

#include "evidence/archive/output_file.hpp"
#include "evidence/archive/prune.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/history_report.hpp"
#include "evidence/report/history_sentences.hpp"
#include "evidence/report/html/study_html.hpp"
#include "evidence/studies/history/make_history.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/cli/subcommand.hpp"
#include "harness/project/model/git.hpp"
#include "harness/runner/adapters/case_filter.hpp"

namespace assay {
namespace {

enum class HistoryFormat { text, html, json };
constexpr auto names_of(HistoryFormat) { return enum_names("text", "html", "json"); }

HistoryFormat history_format(const Arguments& arguments) {
  const std::string extension = fs::path(arguments.value("--output").value_or("")).extension();
  const std::string implied = extension == ".html" || extension == ".json" ? extension.substr(1) : "text";
  const std::string name = arguments.value("--format").value_or(implied);
  if (const auto format = enum_named<HistoryFormat>(name)) return *format;
  throw Error("--format: '{}' is not one of {}", printable(name), all_names<HistoryFormat>());
}

std::vector<Collection> history_collections(const Arguments& arguments) {
  if (arguments.operands.empty()) throw Error("name the evidence: assay history [options] PATH...");
  std::vector<Collection> collections;
  for (const auto& path : arguments.operands) collections.push_back(open_collection(path));
  return collections;
}

ToolResult first_parent_log(const std::string& revision) {
  return Git(".").run({"log", "--first-parent", "--reverse", "--no-show-signature", "--format=%H %s",
                       "--end-of-options", revision, "--"});
}

// Unless --commits names it, the line is HEAD's, and only if the evidence is of this repository.
std::optional<CommitLine> commit_line(const Arguments& arguments, const Measurements& measurements) {
  const auto named = arguments.value("--commits");
  if (named && arguments.has("--all-commits")) throw Error("--commits and --all-commits exclude each other");
  if (arguments.has("--all-commits")) return std::nullopt;
  CommitLine line{valid_utf8(named.value_or("HEAD"))};
  const ToolResult log = first_parent_log(line.revision);
  if (named && !log.ok()) throw Error("--commits: git cannot list {}: {}", printable(*named), trim(log.err));
  for (const auto& entry : split_lines(log.out)) {
    const auto blank = entry.find(' ');
    line.commits.try_emplace(entry.substr(0, blank), CommitLine::Commit{std::ssize(line.commits),
                                                                        valid_utf8(entry.substr(blank + 1))});
  }
  const bool knows_any = std::any_of(measurements.read.begin(), measurements.read.end(),
                                     [&](const Measurement& each) { return line.find(each.point.commit); });
  return named || knows_any ? std::optional(std::move(line)) : std::nullopt;
}

void warn_of_records(std::string_view lead, const std::vector<std::string>& problems) {
  constexpr std::size_t kMostShown = 10;
  for (std::size_t i = 0; i < std::min(problems.size(), kMostShown); ++i)
    fmt::print(stderr, "assay: {} {}\n", lead, problems[i]);
  if (problems.size() > kMostShown) fmt::print(stderr, "assay: and {} more\n", problems.size() - kMostShown);
}

History history_of(const Arguments& arguments, const std::vector<Collection>& collections) {
  HistoryOptions options;
  if (const auto tolerance = arguments.value("--max-slowdown"))
    options.max_slowdown = parse_percent(*tolerance);
  const CaseFilter filter(arguments.value("--filter").value_or(""));
  Measurements measurements;
  for (const Collection& collection : collections) read_measurements(collection, measurements);
  warn_of_records("left out", measurements.unreadable);
  std::erase_if(measurements.read, [&](const Measurement& each) { return !filter.selects(each.workload); });
  if (measurements.read.empty() && arguments.has("--filter"))
    throw Error("the filter '{}' matches no workload", printable(*arguments.value("--filter")));

  options.line = commit_line(arguments, measurements);
  History history = make_history(measurements, options);
  if (history.workloads.empty())
    throw Error("there is nothing to show: {}", printable(history_scope(history)));
  return history;
}

int show_history(const Arguments& arguments) {
  if (arguments.has("--dry-run")) throw Error("--dry-run goes with --prune-before");
  const HistoryFormat format = history_format(arguments);
  const std::string output = arguments.value("--output").value_or("-");
  const auto collections = history_collections(arguments);
  const History history = history_of(arguments, collections);

  const std::string content =
      format == HistoryFormat::html ? history_html(history)
      : format == HistoryFormat::json
          ? json::write(to_json(history))
          : history_text(history, output == "-" ? terminal_options() : ReportOptions{});
  if (output == "-") {
    fmt::print("{}", content);
  } else {
    for (const Collection& collection : collections) refuse_evidence_as_output(output, collection);
    write_output_file(output, content, collections[0]);
  }
  return arguments.has("--fail-on-drift") && history.drifted_workloads() > 0
             ? exit_code_of(Verdict::regression)
             : 0;
}

int prune_history(const Arguments& arguments) {
  for (const auto& option : arguments.options) {
    if (option.first != "--prune-before" && option.first != "--dry-run" && option.first != "--filter")
      throw Error("{} does not go with --prune-before", option.first);
  }
  const CaseFilter filter(arguments.value("--filter").value_or(""));
  const auto now = std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now());
  const PruneRequest request{prune_cutoff(*arguments.value("--prune-before"), now),
                             [&](const std::string& name) { return filter.selects(name); }};
  const auto collections = history_collections(arguments);
  std::vector<PrunePlan> plans;
  plans.reserve(collections.size());
  for (const Collection& collection : collections) plans.push_back(plan_pruning(collection, request));

  const bool is_dry_run = arguments.has("--dry-run");
  PrunePlan all;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (!is_dry_run) prune(collections[i], plans[i]);
    for (const auto& file : plans[i].files) all.files.push_back(collections[i].location(file));
    for (const auto& path : plans[i].faulty) all.faulty.push_back(collections[i].location(path));
    all.bytes += plans[i].bytes;
    all.records += plans[i].records;
  }
  if (is_dry_run && !all.files.empty()) fmt::print("{}\n", join(all.files, "\n"));
  fmt::print("{} {} ({}) of {} from before {} UTC.\n", is_dry_run ? "Would remove" : "Removed",
             counted(std::ssize(all.files), "trace"), format_bytes(all.bytes), counted(all.records, "record"),
             replace_all(request.before, "T", " "));
  if (!all.files.empty())
    fmt::print(
        "Records and timings stay. `assay verify` then lists what it cannot recompute, and exits with 4.\n");
  warn_of_records("kept the traces of a record that does not verify:", all.faulty);
  return all.faulty.empty() ? 0 : exit_code_of(Verdict::regression);
}

int run_history(const Arguments& arguments) {
  return arguments.has("--prune-before") ? prune_history(arguments) : show_history(arguments);
}

}  // namespace

Subcommand history_command() {
  return {
      "history",
      "Show each workload over commits, and flag slow drift that no single gate caught",
      "PATH...",
      {{"--format", "NAME", all_names<HistoryFormat>() + " (default: by the name of the output, or text)"},
       {"--output", "FILE", "Write there, not to standard output"},
       {"--filter", "RE", "Only the workloads that match this POSIX extended regex; a leading - negates"},
       {"--commits", "REV", "The first parents of this revision or range, as in main or v2.0..main (HEAD)"},
       {"--all-commits", "", "Ask git nothing: show every record, ordered by baselines and times"},
       {"--max-slowdown", "2%", "The drift that is tolerated (each workload's own tolerance)"},
       {"--fail-on-drift", "", "Exit with 1 if a workload drifted"},
       {"--prune-before", "WHEN",
        "Remove the traces of records older than a date (2026-01-31) or an age (90d)"},
       {"--dry-run", "", "List what --prune-before would remove, and remove nothing"}},
      run_history};
}

}  // namespace assay
