#include "harness/cli/run_summary.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/text_report.hpp"
#include "evidence/report/wording.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/progress_line.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostCasesInDetail = 3;

}  // namespace

ReportOptions terminal_options() {
  ReportOptions options;
  const int width = terminal_width(STDOUT_FILENO);
  options.colour = width > 0 && !environment_variable("NO_COLOR");
  if (width > 0) options.width = std::clamp(width, 60, 140);
  return options;
}

void RunSummary::add(const Evidence& evidence) {
  notable_.push_back({evidence.folder, evidence.record});
  const auto rank = [](const Evidence& each) {
    return std::pair(each.record.verdict, suite_case_of(each.record, "").worsening.value_or(1));
  };
  std::stable_sort(notable_.begin(), notable_.end(),
                   [&](const auto& a, const auto& b) { return rank(a) > rank(b); });
  if (gain_of(evidence.record) && (!largest_gain_ || rank(evidence) < rank(*largest_gain_)))
    largest_gain_ = Evidence{evidence.folder, evidence.record};
  if (notable_.size() > kMostCasesInDetail) notable_.pop_back();
}

std::string RunSummary::text(const Suite& suite, const fs::path& out, const ReportOptions& options) const {
  const bool is_one_case =
      suite.cases.size() == 1 && suite.added.empty() && suite.removed.empty() && suite.unmeasured.empty();
  if (is_one_case) {
    return case_text(notable_[0].record, Detail::screen, options) +
           (suite.skipped.empty() && !suite.reach ? "" : suite_text(suite, Detail::screen, options)) +
           location_line(notable_[0].folder.string(), options);
  }
  std::string text;
  std::size_t detailed = 0;
  for (const Evidence& evidence : notable_) {
    const bool needs_a_look = evidence.record.verdict > Verdict::pass;
    const bool is_small_run = !evidence.record.comparison && suite.cases.size() <= kMostCasesInDetail;
    if (!needs_a_look && !is_small_run) continue;
    text += case_text(evidence.record, Detail::glance, options) + "\n";
    ++detailed;
  }
  if (largest_gain_ && detailed < kMostCasesInDetail)
    text += case_text(largest_gain_->record, Detail::glance, options) + "\n";
  return text + suite_text(suite, Detail::screen, options) +
         location_line((out / safe_folder_name(suite.run_id)).string(), options);
}

int run_and_summarise(SuiteRequest request) {
  RunSummary summary;
  std::int64_t finished = 0;
  std::size_t expected = 1;
  request.on_listed = [&](std::size_t records) { expected = records; };
  request.program.shard = shard_from_environment();
  try {
    const Suite suite = run_suite(request, [&](const Evidence& evidence) {
      summary.add(evidence);
      const Record& record = evidence.record;
      if (expected == 1) return;
      fmt::print(stderr, "[{}/{}] {} {}\n", ++finished, expected, heading_of(record),
                 printable(record.workload.name));
    });
    fmt::print("{}{}", summary.text(suite, request.out, terminal_options()), shard_note(suite, request.out));
    return exit_code_of(suite.verdict);
  } catch (const PartlyRefused& refused) {
    fmt::print("{}", summary.text(refused.suite, request.out, terminal_options()));
    std::fflush(stdout);
    throw;
  } catch (const Interrupted&) {
    throw Error("interrupted before anything was measured");
  }
}

}  // namespace assay
