#include "harness/ci/check_summary.hpp"

#include <algorithm>
#include <array>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/ci/service.hpp"
#include "harness/os/installation.hpp"

namespace assay {
namespace {

// GitHub takes 65,536 characters in a comment, and 1 MiB in a summary. GitLab takes 1,000,000 characters.
constexpr std::size_t kMostReportBytes = 63'000;

std::optional<std::string> verified_report(const fs::path& bundle) {
  constexpr int kVerifiedInPart = 4;
  const int standing = run_own_command({"verify", bundle}).exit_code;
  if (standing != 0 && standing != kVerifiedInPart) return std::nullopt;
  ToolResult report = run_own_command({"report", bundle, "--format", "markdown"});
  if (!report.ok()) return std::nullopt;
  if (report.out.size() <= kMostReportBytes) return std::move(report.out);
  // A paragraph's end is outside any code span or table.
  const auto end = report.out.rfind("\n\n", kMostReportBytes);
  return report.out.substr(0, end == std::string::npos ? 0 : end) + "\n\nThe rest did not fit.\n";
}

std::string_view baseline_caveat(BaselineChoice choice) {
  constexpr std::array kCaveats{
      "", "No merge request's target was known, so the baseline is the merge base with the default branch.",
      "The event does not say where the change begins, so only its last commit was gated.",
      "This is the first commit, so there is no baseline, and only budgets were checked."};
  return kCaveats[static_cast<std::size_t>(choice)];
}

}  // namespace

ToolResult run_own_command(std::vector<std::string> words) {
  words.insert(words.begin(), own_executable());
  return run_tool(words, {.environment = without_service_access(current_environment())});
}

std::string_view ending_sentence(GateEnding ending) {
  constexpr std::array kSentences{
      "The check passed.",
      "The check failed.",
      "The check failed, since a part of it did not run to its end, or its evidence is missing or unusable.",
      "The check failed before any case was measured, as when no workload is registered, the baseline does "
      "not "
      "build or a trailer is malformed.",
      "The check failed, since the project does not build.",
      "The check failed, since CMake cannot configure the project."};
  return kSentences[static_cast<std::size_t>(ending)];
}

std::string check_summary(const WorkFolder& work, const std::string& footer) {
  GateOutcome outcome = read_outcome(work.result());
  const auto report = is_present(work.bundle()) ? verified_report(work.bundle()) : std::nullopt;
  if (!report) outcome.ending = std::max(outcome.ending, GateEnding::incomplete);
  const std::string ending(ending_sentence(outcome.ending));
  std::vector<std::string> paragraphs;
  if (!report) {
    paragraphs = {"## No verdict", ending + " The job's log says why."};
  } else if (outcome.ending == GateEnding::passed) {
    paragraphs = {std::string(trim(*report)), "---", ending};
  } else {
    paragraphs = {"**" + ending + "**", std::string(trim(*report)), "---"};
  }
  for (const std::string_view line : {baseline_caveat(outcome.baseline), std::string_view(footer)}) {
    if (!line.empty()) paragraphs.emplace_back(line);
  }
  if (paragraphs.back() == "---") paragraphs.pop_back();
  return join(paragraphs, "\n\n") + "\n";
}

}  // namespace assay
