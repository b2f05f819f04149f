#include "evidence/report/text_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/precision.hpp"
#include "evidence/observation/metric.hpp"
#include "evidence/report/causal_lines.hpp"
#include "evidence/report/change_text.hpp"
#include "evidence/report/family_view.hpp"
#include "evidence/report/heap_text.hpp"
#include "evidence/report/ranking_text.hpp"
#include "evidence/report/reach_text.hpp"
#include "evidence/report/timeline_text.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

void add_failure(const Failure& failure, Detail detail, Sheet& sheet) {
  const bool is_one_of_two = failure.arm == "baseline" || failure.arm == "candidate";
  sheet.paragraph("cause", (is_one_of_two ? "In the " + *failure.arm + ": " : "") + failure.message);
  const auto lines = split_lines(failure.stderr_tail);
  const std::size_t shown = std::min(lines.size(), by_detail(detail, 4, 12, lines.size()));
  for (std::size_t i = lines.size() - shown; i < lines.size(); ++i)
    sheet.line("stderr", replace_all(lines[i], "\t", "  "));
}

void add_arm(std::string_view label, const Experiment& experiment, const std::optional<ArmSummary>& arm,
             Sheet& sheet) {
  if (!arm) return;
  std::vector<std::string> parts;
  if (!experiment.is_of_wall_time() && arm->metric_median) {
    parts.push_back(format_value(*arm->metric_median, experiment.unit) + " " + experiment.metric);
  }
  if (const auto& calls = arm->per_call) {
    parts.push_back(fmt::format("{} median of {} ({} to {})", format_ns(calls->median_ns),
                                counted(calls->n, "call"), format_ns(calls->min_ns),
                                format_ns(calls->max_ns)));
  }
  if (arm->cpu_ms && !arm->setup_ms) parts.push_back("CPU " + format_ns(*arm->cpu_ms * 1e6));
  if (arm->peak_rss_bytes) parts.push_back("peak " + format_bytes(*arm->peak_rss_bytes));
  if (!parts.empty()) sheet.paragraph(label, join(parts, ", "));
}

// For an import without samples.
void add_reported_mean(std::string_view label, const ImportedResults& results, Sheet& sheet) {
  if (!results.mean_ns) return;
  std::string text = format_ns(*results.mean_ns) + " mean";
  if (const auto& spread = results.spread) {
    text += fmt::format(" of {}, deviation {}", counted(spread->samples, "sample"),
                        format_ns(spread->deviation_ns));
  }
  sheet.paragraph(label, text);
}

void add_counters(const ArmSummary& arm, Sheet& sheet) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : arm.values) {
    if (name.starts_with(kCounterPrefix))
      parts.push_back(name.substr(kCounterPrefix.size()) + " " + format_count(value));
  }
  if (arm.label) parts.push_back("label: " + *arm.label);
  sheet.paragraph("counters", join(parts, ", "));
}

std::string ratio_text(const Experiment& experiment) {
  return fmt::format("{} ({})", format_ratio(experiment, experiment.ratio->estimate),
                     format_interval(experiment));
}

void add_gain(const Record& record, Sheet& sheet) {
  constexpr double kWidestWithoutHint = 0.02;
  const std::string factor = speed_factor_text(record);
  if (factor.empty()) return;
  const Experiment& comparison = *record.comparison;
  const bool is_rough = !comparison.precision && precision_of(*comparison.ratio) > kWidestWithoutHint;
  sheet.paragraph("gain", factor + (is_rough ? "; --precision 1% narrows that" : ""));
}

void add_claim(const Experiment& comparison, Sheet& sheet) {
  if (!comparison.min_speedup) return;
  const char* outcome = comparison.assessment == Verdict::pass         ? "shown"
                        : comparison.assessment == Verdict::regression ? "shown not to hold"
                                                                       : "not shown";
  sheet.paragraph("claim", fmt::format("{}: {}", claim_text(comparison), outcome));
}

void add_precision(const Record& record, Sheet& sheet) {
  const Experiment& experiment = *record.experiment();
  if (!experiment.precision) return;
  const auto reached = experiment.reached_precision;
  sheet.paragraph("precision",
                  fmt::format("{}{}; {} {:g}% that was asked for", record.comparison ? "" : "median process ",
                              reached ? fmt::format("±{:.2f}%", *reached * 100) : "without an interval",
                              lacks_precision(experiment) ? "time ran out before the" : "within the",
                              *experiment.precision * 100));
}

void add_comparison(const Record& record, Detail detail, Sheet& sheet) {
  const Experiment& comparison = *record.comparison;
  if (comparison.ratio) {
    const std::string tolerance = fmt::format("; tolerance {:g}%", comparison.max_slowdown.value_or(0) * 100);
    sheet.paragraph("change", fmt::format("{} in {}{}{}", ratio_text(comparison), comparison.metric,
                                          comparison.higher_is_better ? ", where higher is better" : "",
                                          comparison.min_speedup ? "" : tolerance));
  }
  add_gain(record, sheet);
  add_claim(comparison, sheet);
  add_precision(record, sheet);
  if (record.change_attribution) {
    for (const auto& line : change_lines(*record.change_attribution, by_detail(detail, 2, 4, 15)))
      sheet.line("where", line);
  }
  if (detail == Detail::glance) return;
  add_arm("baseline", comparison, comparison.reference, sheet);
  if (!comparison.reference && record.imported && record.imported->baseline)
    add_reported_mean("baseline", *record.imported->baseline, sheet);
  add_arm("candidate", comparison, comparison.subject, sheet);
  if (!comparison.subject && record.imported) add_reported_mean("candidate", record.imported->main, sheet);
  if (record.imported) return;
  const bool explains = detail == Detail::full || comparison.pairing == Pairing::alternate;
  sheet.paragraph(
      "pairing",
      fmt::format("{}, {} in {}. {}", name_of(comparison.pairing), counted(comparison.pairs, "pair"),
                  format_ns(comparison.duration_s * 1e9), explains ? comparison.pairing_reason.text : ""));
}

void add_run(const Experiment& run, Sheet& sheet) {
  add_arm("time", run, run.reference, sheet);
  if (!run.ratio) return;
  const std::string reading =
      fmt::format("{}{} over {}", ratio_text(run), run.is_of_wall_time() ? "" : " in " + run.metric,
                  counted(run.pairs, "pair"));
  sheet.paragraph("overhead",
                  run.assessment == Verdict::measured ? reading : "inconclusive: profiling read " + reading);
}

void add_hotspots(const Record& record, Detail detail, Sheet& sheet) {
  const auto rows = hottest(*record.sampled_cpu_attribution, by_detail(detail, 3, 8, 25));
  if (rows.empty()) return;
  const ProfilerSummary& profiler = *record.profiler;
  sheet.line("hotspots", fmt::format("{:<19}{:>6}  {} of {}, {} engine", "  self (95% range)", "total",
                                     counted(profiler.trace.samples, "sample"), name_of(profiler.event),
                                     name_of(profiler.engine)));
  for (const AttributionRow& row : rows) {
    const Estimate& self = row.self_share_percent;
    const std::string range = fmt::format("({:.1f}-{:.1f})", self.low.value_or(0), self.high.value_or(100));
    const std::string figures =
        fmt::format("{:5.1f}% {:<12}{:5.1f}%  ", self.estimate, range, row.share_percent);
    const std::string place =
        abbreviate(fs::path(row.source.value_or(row.module.value_or(""))).filename().string(), 30);
    const std::size_t room = std::max<int>(sheet.room() - figures.size() - place.size() - 2, 16);
    sheet.line("hotspots", fmt::format("{}{}  {}", figures, abbreviate(row.symbol, room), place));
  }
}

void add_timeline(const Record& record, Detail detail, Sheet& sheet) {
  if (!record.main().timeline || record.failure) return;
  for (const auto& line :
       timeline_lines(*record.main().timeline, record.baseline().timeline, by_detail(detail, 0, 9, 200)))
    sheet.line("timeline", line);
}

void add_causal(const CausalSummary& causal, Detail detail, Sheet& sheet) {
  if (causal.experiments > 0) sheet.paragraph("causal", causal_heading(causal));
  for (const auto& line : causal_target_lines(causal, by_detail(detail, 3, 6, 40), sheet.room()))
    sheet.line("causal", line);
  for (const auto& line : causal_curve_lines(causal, by_detail(detail, 0, 1, 10), sheet.room()))
    sheet.line("curves", line);
  sheet.paragraph("decoys", causal_decoys_text(causal, by_detail(detail, 2, 3, 20)));
  for (const auto& line : causal_wait_lines(causal, by_detail(detail, 0, 2, 20)))
    sheet.paragraph("waits", line);
}

void add_limitations(const Record& record, Detail detail, Sheet& sheet) {
  std::size_t room =
      by_detail(detail, record.verdict == Verdict::inconclusive ? 1 : 0, 3, record.limitations.size());
  std::vector<std::string> only_named;
  // No other remedy helps while one of these holds.
  Limitations limitations = shown_limitations(record);
  std::stable_partition(limitations.begin(), limitations.end(),
                        [](const Limitation& each) { return traits_of(each.code).forbids_pass; });
  for (const Limitation& limitation : limitations) {
    // The screen goes to those that are news. The line on the overhead has said those of its ratio.
    const LimitationTraits traits = traits_of(limitation.code);
    const bool is_routine = traits.is_routine || (record.paired_execution && traits.is_about_ratio);
    if (room == 0 || (is_routine && detail != Detail::full)) {
      only_named.push_back(limitation.code);
    } else {
      sheet.paragraph("limits",
                      fmt::format("{}: {} {}", limitation.code, limitation.text, limitation.remedy));
      --room;
    }
  }
  if (!only_named.empty()) sheet.paragraph("limits", join(only_named, ", ") + " (see `assay report`)");
}

std::string suite_row(const SuiteCase& row, const ReportOptions& options) {
  Experiment experiment{.unit = Unit::count, .ratio = row.ratio};
  const std::string change = row.ratio
                                 ? fmt::format("{:>8} {:<21} ", format_ratio(experiment, row.ratio->estimate),
                                               "(" + format_interval(experiment) + ")")
                                 : "";
  const std::string figures =
      fmt::format("{:>9}  {}", row.median_ns ? format_ns(*row.median_ns) : "", change);
  return fmt::format("  {}{}{}\n", verdict_text(row.verdict, row.gain, 13, options), figures,
                     abbreviate(printable(row.name), std::max<int>(options.width - 15 - figures.size(), 20)));
}

// The worst and, below them, the largest gains.
std::string suite_rows(const std::vector<SuiteCase>& rows, std::size_t most_worst,
                       const ReportOptions& options) {
  constexpr std::size_t kMostGains = 5;
  const std::size_t worst = std::min(rows.size(), most_worst);
  std::vector<std::string> gains;
  for (std::size_t i = rows.size(); i-- > worst && gains.size() < kMostGains;) {
    if (rows[i].gain) gains.insert(gains.begin(), suite_row(rows[i], options));
  }
  std::string text;
  for (std::size_t i = 0; i < worst; ++i) text += suite_row(rows[i], options);
  if (const std::size_t rest = rows.size() - worst - gains.size(); rest > 0)
    text += fmt::format("  and {} more, none of them worse\n", rest);
  return text + join(gains, "");
}

void add_claim_of_suite(const Suite& suite, Sheet& sheet) {
  const bool is_missed = std::ranges::any_of(suite.cases, [](const SuiteCase& row) {
    return row.min_speedup && row.verdict == Verdict::regression;
  });
  if (is_missed) sheet.paragraph("claim", "Where a gain is claimed, falling short of it is a regression.");
}

void add_names(std::string_view label, std::vector<std::string> names, Detail detail, Sheet& sheet) {
  const std::size_t most = by_detail(detail, 5, 5, names.size());
  const std::string rest = names.size() > most ? fmt::format(" and {} more", names.size() - most) : "";
  names.resize(std::min(names.size(), most));
  sheet.paragraph(label, join(names, ", ") + rest);
}

void add_reach_lines(const Suite& suite, Detail detail, Sheet& sheet) {
  const ReachSummary& reach = *suite.reach;
  sheet.paragraph("reach", unaffected_sentence(suite.unaffected_rows().size()));
  sheet.paragraph("reach", doubts_sentence(reach));
  if (suite.is_partial()) return;  // another shard may run the edits
  const auto& edits = reach.unrun_edits;
  const std::size_t shown = std::min(edits.size(), by_detail(detail, 5, 5, 200));
  sheet.paragraph("not run", unrun_sentence(reach));
  for (std::size_t i = 0; i < shown; ++i) {
    const std::string place = abbreviate(place_of(edits[i]), 60);
    const std::size_t room = std::max<int>(sheet.room() - place.size() - 4, 24);
    sheet.line("not run", "  " + abbreviate(edits[i].name, room) + (place.empty() ? "" : "  " + place));
  }
  if (shown < edits.size())
    sheet.line("not run", fmt::format("  and {} more, in suite.json", edits.size() - shown));
}

}  // namespace

std::string case_text(const Record& record, Detail detail, const ReportOptions& options) {
  Sheet sheet(options);
  if (record.failure) {
    add_failure(*record.failure, detail, sheet);
  } else if (record.comparison) {
    add_comparison(record, detail, sheet);
  } else if (record.paired_execution) {
    add_run(*record.paired_execution, sheet);
    if (!record.main_arm() && record.imported) add_reported_mean("time", record.imported->main, sheet);
    add_precision(record, sheet);
  }
  if (!record.failure) {
    if (record.experiment() != nullptr && record.main_arm() && detail != Detail::glance)
      add_counters(*record.main_arm(), sheet);
    for (const BudgetResult& budget : record.budgets) sheet.paragraph("budget", budget_text(budget));
  }
  add_timeline(record, detail, sheet);
  const bool shows_profile =
      record.sampled_cpu_attribution && record.profiler && (!record.comparison || detail == Detail::full);
  if (shows_profile) add_hotspots(record, detail, sheet);
  if (record.causal) add_causal(*record.causal, detail, sheet);
  if (record.heap) {
    for (const auto& line : heap_summary_lines(*record.heap, by_detail(detail, 2, 5, 10)))
      sheet.paragraph("heap", line);
  }
  if (!record.failure || detail == Detail::full) add_limitations(record, detail, sheet);
  if (detail == Detail::full || record.replay) sheet.paragraph("in short", shown_conclusion(record));
  return fmt::format("{}  {}\n{}", verdict_text(record.verdict, gain_of(record), 10, options),
                     styled(printable(record.workload.name), "1", options), sheet.text());
}

std::string suite_text(const Suite& suite, Detail detail, const ReportOptions& options) {
  std::map<std::pair<Verdict, std::optional<Gain>>, std::int64_t, std::greater<>> counts;
  for (const SuiteCase& row : suite.cases) ++counts[{row.verdict, row.gain}];
  std::vector<std::string> tally;
  for (const auto& [outcome, count] : counts)
    tally.push_back(fmt::format("{} {}", count, heading_of(outcome.first, outcome.second)));
  const auto unaffected = std::ssize(suite.unaffected_rows());
  if (unaffected > 0) tally.push_back(fmt::format("{} unaffected", unaffected));
  std::string text =
      fmt::format("{}  suite of {}: {}", verdict_text(suite.verdict, gain_of(suite), 10, options),
                  counted(std::ssize(suite.cases) + unaffected, "case"),
                  tally.empty() ? "nothing was measured" : join(tally, ", "));
  if (!suite.skipped.empty()) text += fmt::format("; {} more skipped", suite.skipped.size());
  if (suite.is_open()) text += "; the suite is incomplete";
  if (suite.geometric_mean) text += "; geometric mean " + format_change(*suite.geometric_mean);
  text += "\n";

  text += suite_rows(suite.cases, by_detail(detail, 12, 12, suite.cases.size()), options);
  text += families_text(family_curves(suite.cases), detail, options);
  Sheet sheet(options);
  add_claim_of_suite(suite, sheet);
  if (suite.reach) add_reach_lines(suite, detail, sheet);
  add_names("removed", suite.removed, detail, sheet);
  add_names("added", suite.added, detail, sheet);
  add_names("skipped", suite.skipped, detail, sheet);
  add_names("left out", suite.unmeasured, detail, sheet);
  return text + sheet.text();
}

std::string location_line(const std::string& path, const ReportOptions& options) {
  Sheet sheet(options);
  sheet.line("evidence", path);
  return sheet.text();
}

void write_text_report(const Report& report, const ReportOptions& options, std::ostream& out) {
  if (options.heap.is_asked_for()) {
    out << heap_views_text(report, options);
    return;
  }
  // The newest comes last, so that it stays on the screen.
  for (std::size_t i = report.rankings.size(); i-- > 0;) {
    out << ranking_text(report.rankings[i].ranking, Detail::full, options);
    if (i > 0 || !report.is_of_rankings_alone()) out << "\n";
  }
  if (report.is_of_rankings_alone()) return;
  std::vector<SuiteCase> rows;
  for (const Evidence& evidence : report.cases) {
    if (!rows.empty()) out << "\n";
    out << case_text(evidence.record, Detail::full, options);
    if (const auto note = corrected_faults_limitation(evidence)) {
      Sheet sheet(options);
      sheet.paragraph("note", fmt::format("{} {}", note->text, note->remedy));
      out << sheet.text();
    }
    rows.push_back(suite_case_of(evidence.record, ""));
  }
  if (report.is_one_case() && report.skipped.empty() && !report.reach) return;
  out << (rows.empty() ? "" : "\n") << suite_text(make_suite(report.listing(), rows), Detail::full, options);
}

}  // namespace assay
