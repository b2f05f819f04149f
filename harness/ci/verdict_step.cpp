#include <algorithm>
#include <fstream>

#include "evidence/archive/audit.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/verdict.hpp"
#include "evidence/report/case_view.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/next_step.hpp"
#include "evidence/report/wording.hpp"
#include "harness/ci/check_summary.hpp"
#include "harness/ci/service.hpp"
#include "harness/ci/steps.hpp"

namespace assay {
namespace {

GateOutcome outcome_of_shards(const WorkFolder& work) {
  const auto shards = entries_of(work.shards());
  GateOutcome worst{.ending = shards.empty() ? GateEnding::incomplete : GateEnding::passed};
  for (const fs::path& shard : shards) {
    const GateOutcome outcome = read_outcome(shard);
    worst = {std::max(worst.ending, outcome.ending), std::max(worst.baseline, outcome.baseline)};
  }
  return worst;
}

// Throws Error with the command's complaint unless it has made `product`.
ToolResult make_with(const std::vector<std::string>& words, const fs::path& product) {
  ToolResult result = run_own_command(words);
  if (result.exit_code == kExitUsage || !is_present(product)) throw Error("{}", trim(result.err));
  return result;
}

// Returns whether the whole suite passes.
bool merge_and_pack(const WorkFolder& work) {
  const ToolResult merge =
      make_with({"merge", "--as-ctest", "--out", work.merged(), work.shards()}, work.merged());
  fmt::print("{}{}", merge.out, merge.err);
  make_with({"pack", work.merged(), "--output", work.bundle()}, work.bundle());
  const fs::path page = work.result() / "assay-report.html";
  make_with({"report", work.bundle(), "--output", page}, page);
  return merge.ok();
}

// A budget or a failure takes a sentence.
std::string finding_of(const Record& record) {
  const CaseView view = view_of(record);
  if (!record.comparison || view.change.empty() || record.failure || !record.budgets.empty())
    return shown_conclusion(record);
  return fmt::format("From {} to {}: {} ({}).", view.baseline, view.value, view.change, view.interval);
}

JobNote note_on(const Record& record) {
  JobNote note{
      .message = finding_of(record),
      .title = fmt::format("Assay: {}: {}", name_of(record.verdict), abbreviate(record.workload.name, 150))};
  if (const auto place = line_to_look_at(record); place && place->in_repository) {
    note.file = place->file;
    note.line = place->line;
    note.message += fmt::format("\nLook first at this line of {}.", short_name(place->symbol, 100));
  }
  return note;
}

// The worst first. Of the cases that point to one line, the worst speaks for all.
std::vector<JobNote> notes_on_failures(const fs::path& bundle) {
  const Audit audit = read_documents(open_collection(bundle), Scope::newest_per_workload);
  std::multimap<double, const Record*, std::greater<>> worst_first;
  for (const CaseAudit& each : audit.cases) {
    if (each.record && each.record->verdict >= Verdict::regression)
      worst_first.emplace(suite_case_of(*each.record, "").worsening.value_or(0), &*each.record);
  }
  std::vector<JobNote> notes;
  for (const auto& entry : worst_first) {
    JobNote note = note_on(*entry.second);
    const auto is_same_line = [&](const JobNote& other) {
      return other.file == note.file && other.line == note.line;
    };
    if (!note.file || std::ranges::none_of(notes, is_same_line)) notes.push_back(std::move(note));
  }
  return notes;
}

// What GitLab shows beside the lines of a merge request.
std::string code_quality_report(const std::vector<JobNote>& notes) {
  json::Array findings;
  for (const JobNote& note : notes) {
    if (!note.file) continue;
    findings.emplace_back(json::Object{
        {"description", note.title + ". " + replace_all(note.message, "\n", " ")},
        {"check_name", "assay"},
        {"fingerprint", sha256(note.title + *note.file + note.message)},
        {"severity", "major"},
        {"location", json::Object{{"path", *note.file}, {"lines", json::Object{{"begin", note.line}}}}}});
  }
  return json::write(findings);
}

void append_to_step_file(const char* variable, const std::string& text) {
  const std::string path = service_variable(variable);
  if (!(std::ofstream(path, std::ios::app) << text << std::flush)) throw os_error("write " + path);
}

}  // namespace

int give_verdict(const WorkFolder& work, JobLog& log) {
  constexpr std::size_t kMostNotes = 10;  // of one level that GitHub shows for a step
  remove_tree(work.merged());
  remove_tree(work.result());
  fs::create_directories(work.result());
  GateOutcome outcome = outcome_of_shards(work);
  std::vector<JobNote> notes;
  std::string trouble;
  try {
    if (outcome.ending < GateEnding::not_measured) {
      if (!merge_and_pack(work)) outcome.ending = std::max(outcome.ending, GateEnding::failed);
      notes = notes_on_failures(work.bundle());
    }
  } catch (const Error& error) {
    outcome.ending = GateEnding::incomplete;
    trouble = error.what();
  }
  write_outcome(work.result(), outcome);

  const std::string summary = check_summary(work, "");
  write_file_atomically(work.result() / "assay-summary.md", summary);
  if (ci_service() == CiService::github) {
    append_to_step_file("GITHUB_STEP_SUMMARY", summary);
    append_to_step_file("GITHUB_OUTPUT", fmt::format("outcome={}\n", name_of(outcome.ending)));
  } else {
    write_file_atomically(work.result() / "code-quality.json", code_quality_report(notes));
  }
  if (outcome.ending == GateEnding::passed) return 0;
  if (notes.empty())
    notes = {{.message = std::string(trim(fmt::format("{}\n{}", ending_sentence(outcome.ending), trouble)))}};
  notes.resize(std::min(notes.size(), kMostNotes));
  for (JobNote& note : notes) log.add(std::move(note));
  return 1;
}

}  // namespace assay
