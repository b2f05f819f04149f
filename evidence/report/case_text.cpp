#include "evidence/report/case_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/precision.hpp"
#include "evidence/observation/metric.hpp"
#include "evidence/report/causal_lines.hpp"
#include "evidence/report/explanation_text.hpp"
#include "evidence/report/heap_text.hpp"
#include "evidence/report/limitation_text.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/own_frames.hpp"
#include "evidence/report/tables.hpp"
#include "evidence/report/timeline_text.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

void add_failure(const Failure& failure, Detail detail, Sheet& sheet) {
  const bool is_one_of_two = failure.arm == "baseline" || failure.arm == "candidate";
  sheet.paragraph("cause", (is_one_of_two ? "In the " + *failure.arm + ": " : "") + failure.message);
  const auto lines = split_lines(failure.stderr_tail);
  const std::size_t shown = std::min(lines.size(), by_detail(detail, 4, 12, lines.size()));
  for (std::size_t i = lines.size() - shown; i < lines.size(); ++i) {
    const std::string line = printable(replace_all(lines[i], "\t", "  "));
    sheet.line("stderr", detail == Detail::glance ? abbreviate(line, sheet.room()) : line);
  }
}

// Only where a process is one call does its CPU time belong beside a call's time.
std::string solo_figures(const Record& record, const ArmSummary& arm) {
  const Experiment& experiment = *record.experiment();
  std::vector<std::string> parts;
  if (!experiment.is_of_wall_time() && arm.metric_median)
    parts.push_back(format_value(*arm.metric_median, experiment.unit) + " " + experiment.metric);
  if (const auto& calls = arm.per_call) {
    parts.push_back(fmt::format("{} median of {} ({} to {})", format_ns(calls->median_ns),
                                counted(calls->n, "call"), format_ns(calls->min_ns),
                                format_ns(calls->max_ns)));
  }
  if (arm.cpu_ms && record.workload.kind == WorkloadKind::command)
    parts.push_back("CPU " + format_ns(*arm.cpu_ms * 1e6));
  if (arm.peak_rss_bytes) parts.push_back("peak " + format_bytes(*arm.peak_rss_bytes));
  return join(parts, ", ");
}

// For an import without samples.
std::string reported_mean(const ImportedResults& results) {
  if (!results.mean_ns) return "";
  std::string mean = format_ns(*results.mean_ns) + " mean";
  if (!results.spread) return mean;
  return fmt::format("{} of {}, deviation {}", mean, counted(results.spread->samples, "sample"),
                     format_ns(results.spread->deviation_ns));
}

void add_arms_apart(const Record& record, Sheet& sheet) {
  const Experiment& comparison = *record.comparison;
  const auto& imported = record.imported;
  const std::string baseline = comparison.reference             ? solo_figures(record, *comparison.reference)
                               : imported && imported->baseline ? reported_mean(*imported->baseline)
                                                                : "";
  const std::string candidate = comparison.subject ? solo_figures(record, *comparison.subject)
                                : imported         ? reported_mean(imported->main)
                                                   : "";
  if (baseline.empty() && candidate.empty()) return;
  sheet.paragraph("apart", arms_apart_note(record));
  if (!baseline.empty()) sheet.paragraph("apart", "baseline   " + baseline);
  if (!candidate.empty()) sheet.paragraph("apart", "candidate  " + candidate);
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

void add_change_line(const Experiment& comparison, const CaseView& view, Sheet& sheet) {
  const std::string values = view.both_values();
  if (view.change.empty()) {
    if (!values.empty())
      sheet.paragraph("change", fmt::format("not known; apart, {} in {}", values, comparison.metric));
    return;
  }
  const std::string tolerance = fmt::format("; tolerance {:g}%", comparison.max_slowdown.value_or(0) * 100);
  sheet.paragraph("change", fmt::format("{}{}{} ({}) in {}{}{}", values, values.empty() ? "" : ", ",
                                        view.change, view.interval, comparison.metric,
                                        comparison.higher_is_better ? ", where higher is better" : "",
                                        comparison.min_speedup ? "" : tolerance));
}

void add_comparison(const Record& record, const CaseView& view, Detail detail, Sheet& sheet) {
  add_change_line(*record.comparison, view, sheet);
  add_gain(record, sheet);
  add_claim(*record.comparison, sheet);
  add_precision(record, sheet);
  add_moves(record, detail, sheet);
}

void add_method(const Record& record, const CaseView& view, Detail detail, Sheet& sheet) {
  const Experiment& comparison = *record.comparison;
  std::vector<std::string> sentences;
  if (!record.imported) {
    sentences.push_back(fmt::format("{}, {} in {}.", name_of(comparison.pairing),
                                    counted(comparison.pairs, "pair"),
                                    format_ns(comparison.duration_s * 1e9)));
    if (detail == Detail::full) sentences.push_back(comparison.pairing_reason.text);
  }
  if (!view.basis.empty()) sentences.push_back(view.basis);
  sheet.paragraph(record.imported ? "basis" : "pairing", join(sentences, " "));
  if (detail == Detail::full) add_arms_apart(record, sheet);
}

void add_run(const Record& record, const CaseView& view, Detail detail, Sheet& sheet) {
  const Experiment& run = *record.paired_execution;
  if (run.reference) sheet.paragraph("time", solo_figures(record, *run.reference));
  if (!run.reference && record.imported) sheet.paragraph("time", reported_mean(record.imported->main));
  if (!run.ratio) return;
  std::string text = view.interval.empty()
                         ? fmt::format("{}, after only {}.", view.change, counted(run.pairs, "pair"))
                         : fmt::format("{} ({}){} over {}.", view.change, view.interval,
                                       run.is_of_wall_time() ? "" : " in " + run.metric,
                                       counted(run.pairs, fmt::format("{} pair", name_of(run.pairing))));
  for (const Limitation& each : view.other_limitations) {
    if (detail == Detail::screen && traits_of(each.code).is_about_ratio) text += " " + each.remedy;
  }
  sheet.paragraph("overhead", text);
}

void add_hotspots(const Record& record, Detail detail, Sheet& sheet) {
  constexpr int kFiguresWidth = 27;
  const auto rows = shown_hotspots(*record.sampled_cpu_attribution, by_detail(detail, 3, 8, 25));
  if (rows.empty()) return;
  std::vector<PlacedName> functions;
  functions.reserve(rows.size());
  for (const AttributionRow& row : rows)
    functions.push_back({row.symbol, row.source ? row.source : row.module});
  const auto names = placed_names(functions, static_cast<int>(sheet.room()) - kFiguresWidth, sheet.options());
  sheet.line("hotspots", "  self (95% range)  total  function");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Estimate& self = rows[i].self_share_percent;
    const std::string range = fmt::format("({:.1f}-{:.1f})", self.low.value_or(0), self.high.value_or(100));
    sheet.line("hotspots", fmt::format("{:5.1f}% {:<12}{:5.1f}%  {}", self.estimate, range,
                                       rows[i].share_percent, names[i]));
  }
  sheet.paragraph("hotspots", profile_basis(record));
}

void add_timeline(const Record& record, Detail detail, Sheet& sheet) {
  if (!record.main().timeline || record.failure) return;
  for (const auto& line :
       timeline_lines(*record.main().timeline, record.baseline().timeline, by_detail(detail, 0, 9, 200)))
    sheet.line("timeline", line);
}

void add_causal(const CausalSummary& causal, Detail detail, Sheet& sheet) {
  const ReportOptions& options = sheet.options();
  if (causal.experiments > 0) sheet.paragraph("causal", causal_heading(causal));
  for (const auto& line : causal_target_lines(causal, by_detail(detail, 3, 6, 40), sheet.room(), options))
    sheet.line("causal", line);
  for (const auto& line : causal_curve_lines(causal, by_detail(detail, 0, 1, 10), sheet.room(), options))
    sheet.line("curves", line);
  sheet.paragraph("decoys", causal_decoys_text(causal, by_detail(detail, 2, 3, 20), options));
  for (const auto& line : causal_wait_lines(causal, by_detail(detail, 0, 2, 20), options))
    sheet.paragraph("waits", line);
}

void add_findings(const Record& record, const CaseView& view, Detail detail, Sheet& sheet) {
  if (record.failure) {
    add_failure(*record.failure, detail, sheet);
  } else if (record.comparison) {
    add_comparison(record, view, detail, sheet);
  } else if (record.paired_execution) {
    add_run(record, view, detail, sheet);
    add_precision(record, sheet);
  }
  if (!record.failure) {
    for (const BudgetResult& budget : record.budgets)
      sheet.paragraph("budget",
                      budget_text(budget) + (record.comparison && budget.value ? ", in solo runs" : ""));
    if (record.comparison && detail != Detail::glance) add_method(record, view, detail, sheet);
    const bool shows_counters = detail == Detail::full || (detail == Detail::screen && !record.comparison);
    if (shows_counters && record.experiment() != nullptr && record.main_arm())
      add_counters(*record.main_arm(), sheet);
  }
  add_timeline(record, detail, sheet);
  if (record.sampled_cpu_attribution && record.profiler && !record.change_attribution &&
      (!record.comparison || detail == Detail::full))
    add_hotspots(record, detail, sheet);
  if (record.causal) add_causal(*record.causal, detail, sheet);
  if (record.heap) add_heap_summary(*record.heap, by_detail(detail, 2, 5, 10), sheet);
}

// A profile or a replay that was asked for is an answer of its own.
bool is_plain_pass(const Record& record, const CaseView& view) {
  if (!record.comparison || view.verdict != Verdict::pass || view.gain || view.change.empty()) return false;
  const bool has_heap_profile =
      record.heap && !heap_metric_named(record.comparison->metric) && record.budgets.empty();
  return !has_heap_profile && !record.causal && !record.replay;
}

// `rest` follows the name.
std::string title_line(const CaseView& view, const std::string& rest, const ReportOptions& options) {
  const std::string heading = verdict_text(view.verdict, view.gain, 10, options);
  const std::size_t taken =
      std::max<std::size_t>(heading_of(view.verdict, view.gain).size(), 10) + 2 + columns_of(rest);
  const std::string title =
      short_titles({view}, options.name_width(options.width - static_cast<int>(taken)))[0];
  return fmt::format("{}  {}{}\n", heading, styled(title, "1", options), rest);
}

std::string figures_of_pass(const Record& record, const CaseView& view) {
  const std::string values = view.both_values();
  std::string text =
      fmt::format("{}{}  {} ({})", values.empty() ? "" : "  ", values, view.change, view.interval);
  if (!view.metric.empty()) text += " in " + abbreviate(printable(view.metric), kWidestMetric);
  return record.budgets.empty() ? text : text + "; within budget";
}

}  // namespace

std::string case_text(const Record& record, const CaseView& view, Detail detail,
                      const ReportOptions& options) {
  Sheet sheet(options);
  if (detail != Detail::full && is_plain_pass(record, view)) {
    add_bearing_limitations({view}, by_detail(detail, 1, 2, 0), sheet);
    return title_line(view, figures_of_pass(record, view), options) + sheet.text();
  }
  add_findings(record, view, detail, sheet);
  if (detail == Detail::full) {
    add_all_limitations(view, sheet);
  } else {
    add_bearing_limitations({view}, by_detail(detail, 1, 2, 0), sheet);
  }
  if (detail == Detail::screen && !record.failure && !view.other_limitations.empty())
    sheet.line("more",
               "`assay report` adds " + counted(std::ssize(view.other_limitations), "lesser limitation"));
  if (detail == Detail::full || record.replay)
    sheet.paragraph("in short", shown_conclusion(record, options.whole_names));
  add_next_step(record, sheet);
  return title_line(view, "", options) + sheet.text();
}

std::string case_text(const Record& record, Detail detail, const ReportOptions& options) {
  return case_text(record, view_of(record), detail, options);
}

}  // namespace assay
