#include "harness/cli/run_summary.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "evidence/base/text.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/suite_text.hpp"
#include "evidence/report/text_report.hpp"
#include "evidence/report/wording.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/progress_line.hpp"

namespace assay {

ReportOptions terminal_options() {
  ReportOptions options;
  const int width = terminal_width(STDOUT_FILENO);
  options.colour = width > 0 && !environment_variable("NO_COLOR");
  if (width > 0) options.width = std::clamp(width, 60, 140);
  return options;
}

void RunSummary::add(const Evidence& evidence) {
  Case added{view_of(evidence), evidence.folder, std::make_unique<Record>(evidence.record)};
  const auto rank = [](const Case& each) {
    return std::tuple<int, double, const std::string&, const fs::path&>(
        -static_cast<int>(each.view.verdict), -each.view.worsening.value_or(1), each.view.name, each.folder);
  };
  const auto place = std::ranges::upper_bound(cases_, rank(added), {}, rank);
  cases_.insert(place, std::move(added));
  bool has_largest_gain = false;
  for (std::size_t index = cases_.size(); index-- > kMostCasesInDetail;) {
    if (!cases_[index].view.gain || std::exchange(has_largest_gain, true)) cases_[index].record.reset();
  }
}

std::string RunSummary::text(const Suite& suite, const fs::path& out, const ReportOptions& options) const {
  SuiteSummary summary;
  for (const Case& each : cases_) {
    summary.views.push_back(each.view);
    summary.records.push_back(each.record.get());
  }
  qualify_namesakes(summary.views);
  const fs::path folder = is_one_record(suite) ? cases_.at(0).folder : out / safe_folder_name(suite.run_id);
  return suite_text(suite, summary, Detail::screen, options) + location_line(folder.string(), options);
}

int run_and_summarise(SuiteRequest request) {
  constexpr std::size_t kWidestNameInProgress = 72;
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
                 short_name(record.workload.name, kWidestNameInProgress, NameKind::other));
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
