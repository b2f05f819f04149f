#include "evidence/report/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/report/review_view.hpp"
#include "evidence/report/shown_mean.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

std::string claim_headline(const Experiment& comparison) {
  const char* outcome = comparison.assessment == Verdict::pass         ? "has"
                        : comparison.assessment == Verdict::regression ? "falls short of"
                                                                       : "is not shown to have";
  return fmt::format("the candidate ({}) {} the claimed gain, {}",
                     format_ratio(comparison, comparison.ratio->estimate), outcome, claim_text(comparison));
}

std::string comparison_headline(const Experiment& comparison) {
  if (!comparison.ratio) return "nothing could be compared";
  if (comparison.min_speedup) return claim_headline(comparison);
  const char* worse = comparison.unit == Unit::nanoseconds ? "slower" : "worse";
  const char* better = comparison.unit == Unit::nanoseconds ? "faster" : "better";
  const std::string reading = format_ratio(comparison, comparison.ratio->estimate);
  const double tolerance = comparison.max_slowdown.value_or(0) * 100;
  if (comparison.assessment == Verdict::regression) {
    return fmt::format("the candidate is {} ({}), beyond the {:g}% tolerance", worse, reading, tolerance);
  }
  if (comparison.assessment != Verdict::pass) {
    return fmt::format("the change reads {}, and is not shown to be within the {:g}% tolerance", reading,
                       tolerance);
  }
  if (comparison.change == Change::faster) return fmt::format("the candidate is {} ({})", better, reading);
  return fmt::format("the change ({}) is within the {:g}% tolerance", reading, tolerance);
}

std::string_view outcome_of(const Record& record) {
  constexpr std::array kOutcomes{"measured", "passed", "undecided", "regressed", "failed"};
  if (const auto gain = gain_of(record)) return name_of(*gain);
  if (is_accepted_slowdown(record)) return "accepted";
  const auto& comparison = record.comparison;
  if (record.verdict == Verdict::regression && comparison && comparison->min_speedup &&
      comparison->assessment == Verdict::regression)
    return "short of the claimed gain";
  return kOutcomes[static_cast<std::size_t>(record.verdict)];
}

std::string suite_headline(const Report& report) {
  std::vector<std::string> parts;
  std::map<std::pair<Verdict, std::string_view>, std::int64_t, std::greater<>> counts;
  for (const Evidence& evidence : report.cases)
    ++counts[{evidence.record.verdict, outcome_of(evidence.record)}];
  for (const auto& [outcome, count] : counts)
    parts.push_back(
        fmt::format("{} {}", parts.empty() ? counted(count, "case") : std::to_string(count), outcome.second));
  if (const auto count = std::ssize(report.unaffected); count > 0)
    parts.push_back((parts.empty() ? counted(count, "case") : std::to_string(count)) + " unaffected");
  if (!report.removed.empty()) parts.push_back(fmt::format("{} removed", report.removed.size()));
  if (!report.skipped.empty()) parts.push_back(fmt::format("{} skipped", report.skipped.size()));
  if (!report.unmeasured.empty()) parts.push_back(fmt::format("{} left out", report.unmeasured.size()));
  return (report.is_incomplete ? "the suite is incomplete; " : "") + join(parts, ", ");
}

std::string rankings_headline(const std::vector<ReportedRanking>& rankings) {
  std::int64_t ranked = 0;
  std::int64_t failed = 0;
  std::int64_t unmeasured = 0;
  for (const ReportedRanking& each : rankings) {
    ranked += std::ssize(each.ranking.ranking);
    failed += std::ssize(each.ranking.failed);
    unmeasured += std::ssize(each.ranking.unmeasured);
  }
  std::string text = counted(ranked, "alternative");
  text += rankings.size() == 1 ? " ranked" : " in " + counted(std::ssize(rankings), "ranking");
  if (failed > 0) text += fmt::format(", {} failed", failed);
  return unmeasured > 0 ? fmt::format("{}, {} left out", text, unmeasured) : text;
}

void add_rankings(const Report& report, Overview& overview) {
  if (report.rankings.empty()) return;
  const bool are_alone = report.is_of_rankings_alone();
  if (are_alone) overview.verdict = Verdict::measured;
  for (const ReportedRanking& each : report.rankings)
    overview.verdict = std::max(overview.verdict, each.ranking.verdict);
  if (overview.verdict != Verdict::pass) overview.gain.reset();
  overview.headline = (are_alone ? "" : overview.headline + "; ") + rankings_headline(report.rankings);
  if (!overview.cases.empty() || report.reach) return;
  overview.identity = report.rankings[0].identity;
  if (report.rankings[0].host) overview.host = &*report.rankings[0].host;
}

// Outside a repository, only a run is known to be of one source.
bool are_of_one_source(const Identity& one, const Identity& other) {
  if (!one.source_commit) return one.run_id == other.run_id;
  return one.source_commit == other.source_commit && one.diff_sha256 == other.diff_sha256 &&
         one.baseline_commit == other.baseline_commit;
}

std::vector<ReportedSource> sources_of(const Overview& overview) {
  if (overview.cases.empty()) {
    const std::string revisions = revisions_of(overview.identity);
    return revisions.empty() ? std::vector<ReportedSource>() : std::vector{ReportedSource{revisions}};
  }
  // A case that the baseline lacks names no baseline, yet is of the same run.
  std::map<std::string_view, const Identity*> of_run;
  for (const Evidence* evidence : overview.cases) {
    const Identity& identity = evidence->record.identity;
    const Identity*& known = of_run[identity.run_id];
    if (known == nullptr || identity.baseline_commit) known = &identity;
  }
  std::vector<ReportedSource> sources;
  std::vector<const Identity*> identities;
  for (std::size_t index = 0; index < overview.cases.size(); ++index) {
    const Identity* own = of_run[overview.cases[index]->record.identity.run_id];
    const auto known = std::ranges::find_if(
        identities, [&](const Identity* each) { return are_of_one_source(*each, *own); });
    const auto place = static_cast<std::size_t>(known - identities.begin());
    if (known == identities.end()) {
      identities.push_back(own);
      sources.push_back({revisions_of(*own)});
    }
    sources[place].cases.push_back(index);
  }
  if (sources.size() == 1) return sources[0].revisions.empty() ? std::vector<ReportedSource>() : sources;
  for (std::size_t place = 0; place < sources.size(); ++place) {
    std::string& revisions = sources[place].revisions;
    revisions = fmt::format("{}, measured {} UTC", revisions.empty() ? "no commit" : revisions,
                            replace_all(identities[place]->started_at.substr(0, 19), "T", " "));
  }
  return sources;
}

}  // namespace

std::string case_headline(const Record& record) {
  if (record.verdict == Verdict::failed) return "the workload could not be measured";
  if (record.verdict == Verdict::inconclusive && forbids_pass(record.limitations))
    return record.experiment() != nullptr && record.experiment()->min_speedup
               ? "the claimed gain cannot be shown"
               : "the change may be hidden, so the case cannot pass";
  if (is_accepted_slowdown(record)) return comparison_headline(*record.comparison) + " accepted for it";
  if (record.comparison && record.comparison->assessment == record.verdict)
    return comparison_headline(*record.comparison);
  if (record.verdict == Verdict::regression) return "a budget is exceeded";
  if (record.verdict == Verdict::inconclusive)
    return record.budgets.empty() ? "the run was cut short" : "a budget is not decided";
  if (record.verdict == Verdict::pass) return "every budget holds";
  const bool timed = record.experiment() != nullptr && record.main_arm() && record.main_arm()->per_call;
  return timed ? "the median call takes " + format_ns(record.main_arm()->per_call->median_ns)
               : "no call was timed by itself";
}

Overview overview_of(const Report& report) {
  // The suite's own order and verdict. Each row's folder is the index of its case.
  std::vector<SuiteCase> rows;
  rows.reserve(report.cases.size());
  for (const auto& evidence : report.cases)
    rows.push_back(suite_case_of(evidence.record, std::to_string(rows.size())));
  const Suite suite = make_suite(report.listing(), std::move(rows));

  Overview overview{
      .verdict = suite.verdict, .geometric_mean = shown_geometric_mean(suite), .gain = gain_of(suite)};
  for (const auto& row : suite.cases) {
    overview.cases.push_back(&report.cases[std::stoul(row.folder)]);
    overview.compares |= overview.views.emplace_back(view_of(*overview.cases.back())).compares;
  }
  qualify_namesakes(overview.views);
  overview.limitations = shared_limitations(overview.views);
  const Record* worst = overview.cases.empty() ? nullptr : &overview.cases[0]->record;
  if (worst != nullptr || suite.reach)
    overview.identity = worst != nullptr ? worst->identity : identity_of_survey(suite);
  if (worst != nullptr && worst->host) overview.host = &*worst->host;
  overview.headline = report.is_one_case() ? case_headline(report.cases[0].record) : suite_headline(report);
  if (report.is_one_case() && !report.skipped.empty())
    overview.headline += fmt::format("; {} skipped", counted(std::ssize(report.skipped), "other case"));
  if (report.review && !report.review->weakened_gates.empty())
    overview.headline += "; the change weakens the gate";
  overview.families = family_curves(suite.cases);
  add_rankings(report, overview);
  overview.sources = sources_of(overview);
  return overview;
}

std::optional<std::string> issue_url(std::string_view issue) {
  const auto is_plain = [](unsigned char c) {
    return c < 0x80 && (std::isalnum(c) != 0 || contains("-._~:/?#&=%+", std::string(1, c)));
  };
  const bool is_web = issue.starts_with("https://") || issue.starts_with("http://");
  if (!is_web || issue.size() > 500 || !std::all_of(issue.begin(), issue.end(), is_plain))
    return std::nullopt;
  return std::string(issue);
}

std::vector<std::string> issues_of(const Report& report) {
  std::set<std::string> issues;
  for (const auto& evidence : report.cases) {
    if (evidence.record.identity.issue) issues.insert(*evidence.record.identity.issue);
  }
  for (const ReportedRanking& each : report.rankings) {
    if (each.identity.issue) issues.insert(*each.identity.issue);
  }
  return {issues.begin(), issues.end()};
}

std::string revisions_of(const Identity& identity) {
  constexpr std::size_t kShortCommit = 12;
  if (!identity.source_commit) return "";
  std::string text =
      identity.source_commit->substr(0, kShortCommit) + (identity.dirty == true ? " (dirty)" : "");
  if (identity.baseline_commit) text += " against " + identity.baseline_commit->substr(0, kShortCommit);
  return text;
}

std::string verify_command_line(const Report& report) {
  std::vector<std::string> words{"assay", "verify", printable(report.path)};
  if (!report.digest.empty()) words.insert(words.end(), {"--digest", report.digest});
  return quote_shell_words(words);
}

}  // namespace assay
