#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/observation/metric.hpp"
#include "evidence/report/history_report.hpp"
#include "evidence/report/history_sentences.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostHistoryRows = 30;
constexpr std::size_t kMostPointRows = 20;
constexpr std::size_t kMostWorkloadsInDetail = 3;
constexpr std::size_t kMostAcceptedSteps = 3;
constexpr std::size_t kSparklineWidth = 20;

std::string in_bold(std::string_view text, bool is_alarm, const ReportOptions& options) {
  return options.colour ? fmt::format("\x1b[{}m{}\x1b[0m", is_alarm ? "1;31" : "1", text) : std::string(text);
}

std::string wrapped_lines(std::string_view text, std::string_view indent, const ReportOptions& options) {
  std::string lines;
  std::string line;
  for (const auto& word : split(printable(text), ' ')) {
    if (!line.empty() && std::ssize(indent) + std::ssize(line) + std::ssize(word) >= options.width) {
      lines += fmt::format("{}{}\n", indent, line);
      line.clear();
    }
    line += line.empty() ? word : " " + word;
  }
  return line.empty() ? lines : lines + fmt::format("{}{}\n", indent, line);
}

// The totals of the newest chain; without one, the medians from the newest machine.
std::vector<double> trend_of(const WorkloadHistory& workload) {
  const HistoryPoint* latest = workload.latest_step();
  std::vector<double> values;
  for (const HistoryPoint& point : workload.points) {
    if (latest != nullptr && point.origin == latest->origin) values.push_back(point.total->estimate);
    if (latest == nullptr && point.median && point.machine == workload.points.back().machine)
      values.push_back(*point.median);
  }
  return values;
}

// Its height is at least 4%, so that noise looks flat.
std::string sparkline(const std::vector<double>& values) {
  constexpr std::array kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t count = std::min(values.size(), kSparklineWidth);
  std::string bars;
  if (count > 0) {
    const double least = *std::min_element(values.begin(), values.end());
    const double height =
        std::max(*std::max_element(values.begin(), values.end()) - least, 0.04 * std::abs(least));
    for (std::size_t i = 0; i < count; ++i) {
      const double value = values[count == 1 ? 0 : i * (values.size() - 1) / (count - 1)];
      const double share = (value - least) / height;
      bars +=
          kBars[share > 0 ? std::min(static_cast<std::size_t>(share * kBars.size()), kBars.size() - 1) : 0];
    }
  }
  return bars + std::string(kSparklineWidth - count, ' ');
}

std::string workload_title(const WorkloadHistory& workload) {
  const std::string direction = workload.higher_is_better ? ", higher is better" : "";
  return printable(workload.metric == kWallTime
                       ? workload.name
                       : fmt::format("{} ({}{})", workload.name, workload.metric, direction));
}

std::string median_cell(const WorkloadHistory& workload, const HistoryPoint& point) {
  return point.median ? format_value(*point.median, workload.unit) : "";
}

std::string workload_mark(const WorkloadHistory& workload, const ReportOptions& options) {
  const std::string_view mark = workload.has_regressed()   ? "regression"
                                : !workload.drifts.empty() ? "drift"
                                                           : "";
  const std::string cell = fmt::format("{:<10}", mark);
  return mark.empty() ? cell : in_bold(cell, true, options);
}

std::string workload_row(const WorkloadHistory& workload, const ReportOptions& options) {
  const HistoryPoint* latest = workload.latest_step();
  const std::string total = latest != nullptr ? change_with_interval(*latest->total)
                                              : median_cell(workload, workload.points.back());
  return fmt::format("  {}  {:>7}  {}  {:<28}{}\n", workload_mark(workload, options), workload.points.size(),
                     sparkline(trend_of(workload)), total,
                     abbreviate(workload_title(workload), std::max(options.width - 73, 20)));
}

std::string overview_table(const History& history, const ReportOptions& options) {
  std::string text =
      fmt::format("\n  {:>19}  {:<22}{:<28}workload\n", "commits", "trend", "chained change, or median");
  const std::size_t shown = std::min(history.workloads.size(), kMostHistoryRows);
  for (std::size_t i = 0; i < shown; ++i) text += workload_row(history.workloads[i], options);
  if (shown < history.workloads.size())
    text += fmt::format("  and {} more; see --filter, or --format html\n", history.workloads.size() - shown);
  return text;
}

std::string_view verdict_cell(const HistoryPoint& point) {
  if (point.unaffected) return "unaffected";
  if (point.accepted && point.verdict == Verdict::pass) return "accepted";
  return point.verdict ? name_of(*point.verdict) : "";
}

std::string total_cell(const HistoryPoint& point) {
  if (point.baseline) return change_with_interval(*point.total);
  if (point.origin) return "a chain starts";
  return point.unchained ? "not chained" : "";
}

std::string point_remark(const WorkloadHistory& workload, std::int64_t index) {
  const HistoryPoint& point = workload.points[index];
  std::vector<std::string> parts;
  if (point.unchained) parts.push_back(fmt::format("({})", unchained_phrase(*point.unchained)));
  if (point.baseline && *point.baseline != index - 1)
    parts.push_back("(against " + point_label(workload.points[*point.baseline]) + ")");
  if (point.title) parts.push_back(*point.title);
  return printable(join(parts, " "));
}

std::string point_table(const WorkloadHistory& workload, const ReportOptions& options) {
  const bool has_steps = workload.max_slowdown.has_value();
  const auto row = [&](std::string_view commit, std::string_view date, std::string_view median,
                       const std::string& rest) {
    return fmt::format("  {}\n", trim(fmt::format("{:<12}{:<11}{:>10}  {}", commit, date, median, rest)));
  };
  const auto step_cells = [&](std::string_view step, std::string_view verdict, std::string_view total) {
    return has_steps ? fmt::format("{:>7} {:<13}{:<28}", step, verdict, total) : "";
  };
  std::string text = row("commit", "measured", "median", step_cells("step", "", "total"));
  const std::size_t first = workload.points.size() - std::min(workload.points.size(), kMostPointRows);
  if (first > 0)
    text += fmt::format("  {} before these; see --commits, or --format html\n", counted(first, "commit"));
  std::optional<std::string> machine;
  for (std::size_t i = first; i < workload.points.size(); ++i) {
    const HistoryPoint& point = workload.points[i];
    if (!has_steps && point.machine != machine && point.machine)
      text += "  on " + printable(*point.machine) + "\n";
    machine = point.machine;
    const std::string cells = step_cells(point.step ? format_change(point.step->estimate) : "",
                                         verdict_cell(point), total_cell(point));
    const int room = std::max<int>(options.width - 37 - std::ssize(cells), point.unchained ? 38 : 22);
    text += row(printable(point_label(point)), printable(point.measured_at.value_or("").substr(0, 10)),
                median_cell(workload, point), cells + abbreviate(point_remark(workload, i), room));
  }
  return text;
}

std::string workload_detail(const WorkloadHistory& workload, bool with_points, const ReportOptions& options) {
  std::string text = "\n" + in_bold(workload_title(workload), false, options) + "\n";
  if (with_points) text += point_table(workload, options);
  for (const Drift& drift : workload.drifts)
    text += wrapped_lines("Drift: " + drift_sentence(workload, drift), "  ", options);
  const auto accepted = accepted_sentences(workload);
  const std::size_t first = accepted.size() - std::min(accepted.size(), kMostAcceptedSteps);
  if (first > 0)
    text += fmt::format("  Accepted: {} before these; see --format html\n", counted(first, "step"));
  for (std::size_t i = first; i < accepted.size(); ++i)
    text += wrapped_lines("Accepted: " + accepted[i], "  ", options);
  return text;
}

}  // namespace

std::string history_text(const History& history, const ReportOptions& options) {
  std::string text = in_bold(history_headline(history),
                             history.drifted_workloads() + history.regressed_workloads() > 0, options) +
                     "\n" + wrapped_lines(history_scope(history), "", options) +
                     overview_table(history, options);
  const bool are_few = history.workloads.size() <= kMostWorkloadsInDetail;
  for (std::size_t i = 0; i < std::min(history.workloads.size(), kMostHistoryRows); ++i) {
    const WorkloadHistory& workload = history.workloads[i];
    const bool needs_points = are_few || !workload.drifts.empty();
    if (needs_points || !accepted_sentences(workload).empty())
      text += workload_detail(workload, needs_points && i < kMostWorkloadsInDetail, options);
  }
  const std::string advice = advice_without_steps(history);
  return advice.empty() ? text : text + "\n" + wrapped_lines(advice, "", options);
}

}  // namespace assay
