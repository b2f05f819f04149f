#include <unistd.h>

#include <algorithm>
#include <memory>
#include <set>
#include <sstream>

#include "evidence/archive/digest.hpp"
#include "evidence/archive/output_file.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/annotate/annotation.hpp"
#include "evidence/report/formats/formats.hpp"
#include "evidence/report/heap_text.hpp"
#include "evidence/report/names.hpp"
#include "harness/cli/evidence_operand.hpp"
#include "harness/cli/report_listings.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/provenance/source_finder.hpp"

namespace assay {
namespace {

const ReportFormat& chosen_format(const Arguments& arguments) {
  if (const auto name = arguments.value("--format")) return report_format_named(*name);
  const std::map<fs::path, std::string> by_extension{
      {".html", "html"}, {".md", "markdown"}, {".csv", "csv"}, {".coz", "coz"}};
  const auto implied = by_extension.find(fs::path(arguments.value("--output").value_or("")).extension());
  if (implied != by_extension.end()) return report_format_named(implied->second);
  return report_format_named(arguments.has("--function") ? "annotate" : "text");
}

ReportOptions report_options(const Arguments& arguments, bool to_terminal) {
  ReportOptions options = to_terminal ? terminal_options() : ReportOptions{};
  const std::string arm = arguments.value("--arm").value_or("candidate");
  if (arm != "baseline" && arm != "candidate")
    throw Error("--arm is baseline or candidate, not '{}'", printable(arm));
  options.arm = arm == "baseline" ? Arm::reference : Arm::subject;
  options.full = arguments.has("--full");
  options.whole_names = arguments.has("--whole-names");
  options.heap = parse_heap_selection(arguments.value("--view"), arguments.value("--quantity"),
                                      arguments.value("--region"), arguments.value("--top"));
  options.annotation = {.functions = arguments.values("--function"),
                        .only_arm = arguments.has("--arm") ? std::optional(options.arm) : std::nullopt,
                        .shows_source = !arguments.has("--no-source")};
  return options;
}

// Only the user says where source is read: never the evidence, which may be a stranger's.
SourceLookup source_lookup(const Arguments& arguments, const ReportFormat& format) {
  const auto named = arguments.value("--source");
  std::error_code ignored;
  if (named && !fs::is_directory(*named, ignored))
    throw Error("--source: '{}' is no folder", printable(*named));
  const fs::path folder = named ? fs::path(*named) : Git(".").top().value_or(".");
  // A page is made to be passed on.
  const auto finder = std::make_shared<SourceFinder>(folder, format.name == "html");
  return [finder](const SourceFile& file, const SourceFacts& source) { return finder->find(file, source); };
}

void warn_of_partial_evidence(const Collection& collection, const Audit& audit) {
  if (!audit.incomplete_runs.empty()) fmt::print(stderr, "{}", describe_incomplete_runs(collection, audit));
  for (const auto& each : audit.suites) {
    if (!each.suite || !each.suite->is_partial()) continue;
    fmt::print(stderr, "assay: this covers one shard of {}; `assay merge` gives the suite's verdict\n",
               each.suite->sharding->count);
  }
}

// Moves the rankings into the report, and takes their records out of the audit's cases.
void take_rankings(Audit& audit, Report& report) {
  for (SuiteAudit& suite : audit.suites) {
    if (!suite.ranking) continue;
    ReportedRanking& reported = report.rankings.emplace_back(ReportedRanking{std::move(*suite.ranking)});
    std::erase_if(audit.cases, [&](const CaseAudit& each) {
      if (!each.record || !each.record->identity.ranking || !each.path.starts_with(folder_of(suite.path)))
        return false;
      const Identity& identity = each.record->identity;
      if (!reported.identity.ranking || identity.ranking->number < reported.identity.ranking->number) {
        reported.identity = identity;
        reported.host = each.record->host;
      }
      return true;
    });
  }
  std::stable_sort(report.rankings.begin(), report.rankings.end(), [](const auto& a, const auto& b) {
    return a.identity.started_at > b.identity.started_at;
  });
}

void refuse_alternative(const Audit& audit, const std::string& name) {
  for (const SuiteAudit& suite : audit.suites) {
    if (suite.ranking && std::ranges::count(suite.ranking->alternatives, name, &AlternativeFacts::name) > 0)
      throw Error("'{}' is an alternative of a ranking, which is reported whole; leave out --case",
                  printable(name));
  }
}

// The name as given, unless it is what a summary showed of a case's.
std::optional<std::string> chosen_case(const Arguments& arguments, const Audit& audit) {
  const auto given = arguments.value("--case");
  if (!given) return std::nullopt;
  std::set<std::string> meant;
  for (const CaseAudit& each : audit.cases) {
    if (!each.record) continue;
    const std::string& name = each.record->workload.name;
    if (name == *given) return name;
    if (could_be_short_for(*given, name)) meant.insert(name);
  }
  if (meant.size() > 1)
    throw Error("'{}' could mean {} cases; `assay report --whole-names` shows their names", printable(*given),
                meant.size());
  return meant.empty() ? *given : *meant.begin();
}

// The report names the bundle, never a folder of this machine.
Report report_of(const Collection& collection, Audit audit, const std::optional<std::string>& only_case,
                 bool needs_records) {
  Report report{.digest = audit.digest(), .verifies = audit.standing() < Standing::disagrees};
  const bool is_whole_bundle = collection.is_bundle && audit.cases.size() == collection.records.size();
  report.path = is_whole_bundle ? collection.root.filename().string() : default_bundle_name(report.digest);
  if (!only_case) {
    add_listings(audit, report);
    take_rankings(audit, report);
  }
  for (auto& each : audit.cases) {
    if (!each.record)
      throw Error("no report was written, since {} is no valid record", collection.location(each.path));
    if (only_case && each.record->workload.name != *only_case) continue;
    const bool trusted = each.observations && each.findings.standing() < Standing::disagrees;
    report.cases.push_back({collection.root / folder_of(each.path), std::move(*each.record),
                            trusted ? std::move(*each.observations) : Observations{}, each.corrected_faults});
  }
  if (!report.cases.empty() || (!needs_records && !(report.unaffected.empty() && report.rankings.empty())))
    return report;
  if (!report.rankings.empty()) {
    throw Error(
        "a ranking has no profile or timeline. Show it as text, markdown, html, csv or bmf, or profile an "
        "alternative with `assay run`");
  }
  if (only_case) refuse_alternative(audit, *only_case);
  refuse_unaffected(audit, only_case);
  throw Error("there is no case{} to report on", only_case ? " named '" + printable(*only_case) + "'" : "");
}

void refuse_unheeded_options(const Arguments& arguments, const ReportFormat& format,
                             const ReportOptions& options) {
  if (options.heap.is_asked_for() && !format.selects_heap)
    throw Error("--view, --quantity, --region and --top do not apply to the {} format", format.name);
  for (const char* option : {"--function", "--source", "--no-source"}) {
    if (arguments.has(option) && !format.annotates)
      throw Error("{} goes with the formats annotate and html, not with {}", option, format.name);
  }
  if (options.full && format.name != "text")
    throw Error("--full goes with the text format, not with {}", format.name);
  if (options.whole_names && format.name != "text" && format.name != "annotate")
    throw Error("--whole-names goes with the formats text and annotate; {} has them anyway", format.name);
  if (arguments.has("--source") && arguments.has("--no-source"))
    throw Error("--source and --no-source exclude each other");
  if (arguments.has("--output-dir") && (format.name != "text" || arguments.has("--output")))
    throw Error("--output-dir writes heap views as text; it takes no other format, and no --output");
}

void write_heap_views(const Report& report, const ReportOptions& options, const fs::path& folder,
                      const Collection& collection) {
  for (const auto& [name, text] : heap_view_files(report, options)) {
    const fs::path path = folder / name;
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error) throw os_error("make the folder " + printable(path.parent_path().string()), error.value());
    write_output_file(path, text, collection);
  }
}

int run_report(const Arguments& arguments) {
  const ReportFormat& format = chosen_format(arguments);
  const std::string output = arguments.value("--output").value_or("-");
  const bool to_terminal = output == "-" && ::isatty(STDOUT_FILENO) != 0;
  if (format.binary && to_terminal) throw Error("{} is a binary format; give --output FILE", format.name);
  ReportOptions options = report_options(arguments, to_terminal);
  refuse_unheeded_options(arguments, format, options);
  if (format.annotates) options.annotation.find_source = source_lookup(arguments, format);

  const Collection collection = open_evidence_operand(arguments);
  Audit audit = audit_collection(collection, Scope::newest_per_workload, Keep::observations);
  refuse_newer_evidence(collection, audit);
  if (audit.standing() >= Standing::disagrees) fmt::print(stderr, "{}", describe_findings(collection, audit));
  warn_of_partial_evidence(collection, audit);
  const bool needs_records =
      format.needs_records || options.heap.is_asked_for() || arguments.has("--output-dir");
  const auto only_case = chosen_case(arguments, audit);
  const Report report = report_of(collection, std::move(audit), only_case, needs_records);
  if (const auto folder = arguments.value("--output-dir")) {
    write_heap_views(report, options, *folder, collection);
    return 0;
  }
  require_named_functions(report.cases, options.annotation);
  std::ostringstream text;
  format.write(report, options, text);

  const std::string content = std::move(text).str();
  if (output != "-") {
    write_output_file(output, content, collection);
  } else if (std::fwrite(content.data(), 1, content.size(), stdout) != content.size()) {
    throw os_error("write to standard output");
  }
  return 0;
}

}  // namespace

Subcommand report_command() {
  std::vector<std::string> names;
  for (const auto& format : report_formats()) names.emplace_back(format.name);
  return {
      "report",
      "Show evidence as text, Markdown, HTML or data for other tools",
      "PATH",
      {with_choices(
           {"--format", "NAME", join(names, ", ") + " (default: by the name of the output, or text)"},
           join(names, ", ")),
       {"--output", "FILE", "Write there, not to standard output"},
       {"--case", "NAME", "Report on this case alone, in full; its name may be as shortened"},
       {"--full", "", "In text, every case with all its limitations, in place of a suite's summary"},
       {"--whole-names", "", "In text and annotate, leave long names as they are"},
       {"--function", "NAME", "Show this function line by line; a part of its name will do", true},
       {"--source", "DIR", "The project whose files and git history hold the source (the current one)"},
       {"--no-source", "", "Leave the text of the source out of the report"},
       with_choices({"--view", "NAME", "A heap view: " + all_names<HeapViewKind>() + "; in text also all"},
                    all_names<HeapViewKind>()),
       with_choices({"--quantity", "NAME", "What weighs a heap view's stacks: " + all_names<HeapQuantity>()},
                    all_names<HeapQuantity>()),
       {"--region", "NAME", "The heap of this region alone"},
       {"--top", "N", "The most stacks in a heap view's text (20)"},
       {"--output-dir", "DIR", "Write heap views there as text, a file for each region and view"},
       with_choices({"--arm", "NAME", "Whose profile to export: baseline or candidate (default)"},
                    "baseline, candidate")},
      run_report};
}

}  // namespace assay
