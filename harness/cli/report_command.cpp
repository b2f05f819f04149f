#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "evidence/archive/digest.hpp"
#include "evidence/archive/output_file.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/heap_text.hpp"
#include "evidence/report/report.hpp"
#include "harness/cli/evidence_operand.hpp"
#include "harness/cli/report_listings.hpp"
#include "harness/cli/run_summary.hpp"

namespace assay {
namespace {

const ReportFormat& chosen_format(const Arguments& arguments) {
  if (const auto name = arguments.value("--format")) return report_format_named(*name);
  const std::map<fs::path, std::string> by_extension{
      {".html", "html"}, {".md", "markdown"}, {".csv", "csv"}, {".coz", "coz"}};
  const auto implied = by_extension.find(fs::path(arguments.value("--output").value_or("")).extension());
  return report_format_named(implied == by_extension.end() ? "text" : implied->second);
}

ReportOptions report_options(const Arguments& arguments, bool to_terminal) {
  ReportOptions options = to_terminal ? terminal_options() : ReportOptions{};
  const std::string arm = arguments.value("--arm").value_or("candidate");
  if (arm != "baseline" && arm != "candidate")
    throw Error("--arm is baseline or candidate, not '{}'", printable(arm));
  options.arm = arm == "baseline" ? Arm::reference : Arm::subject;
  options.heap = parse_heap_selection(arguments.value("--view"), arguments.value("--quantity"),
                                      arguments.value("--region"), arguments.value("--top"));
  return options;
}

void warn_of_partial_evidence(const Collection& collection, const Audit& audit) {
  if (!audit.incomplete_runs.empty()) fmt::print(stderr, "{}", describe_incomplete_runs(collection, audit));
  for (const auto& each : audit.suites) {
    if (!each.suite || !each.suite->is_partial()) continue;
    fmt::print(stderr, "assay: this covers one shard of {}; `assay merge` gives the suite's verdict\n",
               each.suite->sharding->count);
  }
}

// The report names the bundle, never a folder of this machine.
Report report_of(const Collection& collection, Audit audit, const std::optional<std::string>& only_case,
                 bool needs_records) {
  Report report{.digest = audit.digest(), .verifies = audit.standing() < Standing::disagrees};
  const bool is_whole_bundle = collection.is_bundle && audit.cases.size() == collection.records.size();
  report.path = is_whole_bundle ? collection.root.filename().string() : default_bundle_name(report.digest);
  if (!only_case) add_listings(audit, report);
  for (auto& each : audit.cases) {
    if (!each.record)
      throw Error("no report was written, since {} is no valid record", collection.location(each.path));
    if (only_case && each.record->workload.name != *only_case) continue;
    const bool trusted = each.observations && each.findings.standing() < Standing::disagrees;
    report.cases.push_back({collection.root / folder_of(each.path), std::move(*each.record),
                            trusted ? std::move(*each.observations) : Observations{}, each.corrected_faults});
  }
  if (!report.cases.empty() || (!needs_records && !report.unaffected.empty())) return report;
  refuse_unaffected(audit, only_case);
  throw Error("there is no case{} to report on", only_case ? " named '" + printable(*only_case) + "'" : "");
}

void refuse_unheeded_options(const Arguments& arguments, const ReportFormat& format,
                             const ReportOptions& options) {
  if (options.heap.is_asked_for() && !format.selects_heap)
    throw Error("--view, --quantity, --region and --top do not apply to the {} format", format.name);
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
  const ReportOptions options = report_options(arguments, to_terminal);
  refuse_unheeded_options(arguments, format, options);

  const Collection collection = open_evidence_operand(arguments);
  Audit audit = audit_collection(collection, Scope::newest_per_workload, Keep::observations);
  refuse_newer_evidence(collection, audit);
  if (audit.standing() >= Standing::disagrees) fmt::print(stderr, "{}", describe_findings(collection, audit));
  warn_of_partial_evidence(collection, audit);
  const bool needs_records =
      format.needs_records || options.heap.is_asked_for() || arguments.has("--output-dir");
  const Report report = report_of(collection, std::move(audit), arguments.value("--case"), needs_records);
  if (const auto folder = arguments.value("--output-dir")) {
    write_heap_views(report, options, *folder, collection);
    return 0;
  }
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
       {"--case", "NAME", "Report on this case alone"},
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
