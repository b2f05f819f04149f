#include "harness/cli/ranking_summary.hpp"

#include "evidence/report/ranking_text.hpp"
#include "evidence/report/text_report.hpp"
#include "harness/cli/run_summary.hpp"

namespace assay {

int print_ranking(const RankResult& result, bool as_json) {
  const ReportOptions options = terminal_options();
  fmt::print("{}", as_json ? json::write(to_json(result.ranking))
                           : ranking_text(result.ranking, Detail::screen, options) +
                                 location_line(result.folder.string(), options));
  std::fflush(stdout);
  if (result.refusal) throw Error("{}", *result.refusal);
  return exit_code_of(result.ranking.verdict);
}

}  // namespace assay
