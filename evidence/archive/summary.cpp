#include "evidence/archive/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::string indented_lines(const std::vector<std::string>& lines) {
  constexpr std::size_t kMostLines = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) text += "  " + lines[i] + "\n";
  if (lines.size() > kMostLines) text += fmt::format("  and {} more\n", lines.size() - kMostLines);
  return text;
}

std::string documents_counted(const Audit& audit) {
  const std::string records = counted(std::ssize(audit.cases), "record");
  const auto rankings =
      std::ranges::count_if(audit.suites, [](const SuiteAudit& each) { return each.ranking.has_value(); });
  const auto suites = std::ssize(audit.suites) - rankings;
  if (rankings == 0) return suites == 0 ? records : records + " and " + counted(suites, "suite");
  return records + (suites == 0 ? "" : ", " + counted(suites, "suite")) + " and " +
         counted(rankings, "ranking");
}

std::string names_line(std::string_view lead, const std::vector<std::string>& names) {
  if (names.empty()) return "";
  return fmt::format("  {}: {}\n", lead, abbreviate(printable(join(names, ", ")), 300));
}

}  // namespace

std::string describe_incomplete_runs(const Collection& collection, const Audit& audit) {
  std::string text;
  for (const IncompleteRun& run : audit.incomplete_runs) {
    text +=
        fmt::format("The suite in {} is incomplete: {}.\n{}", collection.location(run.folder),
                    run.cause == IncompleteRun::Cause::never_ended
                        ? "its run was killed, or is still going"
                        : fmt::format("{} is missing, so nothing shows which cases the run owed", kSuiteFile),
                    names_line("no record of", run.owed));
  }
  for (const SuiteAudit& each : audit.suites) {
    if (!each.suite || each.suite->is_open()) continue;
    const std::string names = names_line("left out", each.suite->unmeasured) +
                              names_line("removed", each.suite->removed) +
                              names_line("skipped", each.suite->skipped);
    if (names.empty()) continue;
    text += fmt::format(
        "The suite in {} {}:\n{}", collection.location(folder_of(each.path)),
        each.suite->unmeasured.empty() ? "did not measure every case" : "is incomplete, and says so", names);
  }
  return text;
}

std::string describe_unaffected_cases(const Audit& audit) {
  const std::int64_t count = audit.unaffected_cases();
  if (count == 0) return "";
  return fmt::format("Unaffected, and so not measured: {}. That follows from {}, for the paths that ran.\n",
                     counted(count, "case"), kReachFile);
}

std::string describe_findings(const Collection& collection, const Audit& audit) {
  std::string text;
  for (const auto* document : audit.documents()) {
    const Findings& findings = document->findings;
    const std::string location = collection.location(document->path);
    if (findings.unreadable) {
      text += fmt::format("{} cannot be read:\n  {}\n", location, *findings.unreadable);
    } else if (!findings.disagreements.empty()) {
      text += fmt::format("{} does not verify:\n{}", location, indented_lines(findings.disagreements));
    } else if (!findings.unchecked.empty()) {
      text += fmt::format("{} verifies only in part:\n{}", location, indented_lines(findings.unchecked));
    }
  }
  return text;
}

void refuse_newer_evidence(const Collection& collection, const Audit& audit) {
  for (const auto* document : audit.documents()) {
    if (document->findings.is_newer)
      throw Error("{}: {}", collection.location(document->path), *document->findings.unreadable);
  }
}

std::string describe_corrected_faults(const Audit& audit) {
  constexpr std::size_t kWidestList = 200;
  std::map<std::string_view, std::vector<std::string>> cases_by_note;
  for (const CaseAudit& each : audit.cases) {
    for (const std::string_view note : each.corrected_faults)
      cases_by_note[note].push_back(printable(each.record->workload.name));
  }
  std::string text;
  for (const auto& [note, names] : cases_by_note) {
    text += fmt::format("  {}\n    {}: {}\n", note, counted(std::ssize(names), "record"),
                        abbreviate(join(names, ", "), kWidestList));
  }
  return text.empty() ? text
                      : "Note: an earlier Assay wrote this, with faults that have since been corrected. "
                        "Measure again to be sure.\n" +
                            text;
}

std::string describe_standing(const Audit& audit) {
  const std::string all = documents_counted(audit);
  if (audit.standing() == Standing::verified) {
    return fmt::format("Verified {}: every hash matches, and every figure follows from the raw observations.",
                       all);
  }
  if (audit.standing() == Standing::partly_verified && !audit.incomplete_runs.empty())
    return fmt::format("Partly verified {}: the records hold, but an incomplete suite is no pass.", all);
  if (audit.standing() == Standing::partly_verified) {
    return fmt::format(
        "Partly verified {}: timings and verdicts hold, but some traces are withheld or pruned.", all);
  }
  const auto documents = audit.documents();
  const auto failed = std::count_if(documents.begin(), documents.end(), [](const DocumentAudit* document) {
    return document->findings.standing() >= Standing::disagrees;
  });
  const auto newer = std::count_if(documents.begin(), documents.end(),
                                   [](const DocumentAudit* document) { return document->findings.is_newer; });
  if (newer == failed) return fmt::format("Not checked: a newer Assay wrote {} of {}.", newer, all);
  return fmt::format("NOT verified: of {}, {} failed the check.", all, failed - newer);
}

std::vector<std::string> unaccounted_files(const Collection& collection, const Audit& audit) {
  std::set<std::string> accounted(collection.signatures.begin(), collection.signatures.end());
  for (const auto* document : audit.documents()) accounted.insert(document->path);
  for (const auto& each : audit.suites) {
    if (each.reach) accounted.insert(each.reach_path());
    if (each.ranking) accounted.insert(each.ranking_path());
  }
  for (const auto& each : audit.cases) {
    if (!each.record) continue;
    for (const auto& artifact : each.record->artifacts)
      accounted.insert(folder_of(each.path) + artifact.path);
  }
  std::vector<std::string> others;
  for (const auto& file : collection.files->sizes()) {
    if (collection.is_bundle && !accounted.contains(file.first) && file_name_of(file.first) != kExcerptFile)
      others.push_back(file.first);
  }
  return others;
}

}  // namespace assay
