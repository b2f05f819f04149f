#include "evidence/report/history_sentences.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/review_view.hpp"

namespace assay {
namespace {

std::int64_t workloads_with_steps(const History& history) {
  return std::count_if(history.workloads.begin(), history.workloads.end(),
                       [](const WorkloadHistory& workload) { return workload.latest_step() != nullptr; });
}

std::string drift_headline(const History& history) {
  const std::string all = counted(std::ssize(history.workloads), "workload");
  if (const auto drifted = history.drifted_workloads(); drifted > 0)
    return fmt::format("{} of {} drifted beyond the tolerance, in steps that no gate caught", drifted, all);
  const auto chained = workloads_with_steps(history);
  if (chained == 0) return all + ", with no comparison to chain";
  return "No drift is shown in " + counted(chained, "gated workload");
}

std::string steps_left_out(const Drift& drift) {
  std::vector<std::string> parts;
  if (drift.caught_steps > 0) parts.push_back(counted(drift.caught_steps, "step") + " that a gate caught");
  if (drift.accepted_steps) parts.push_back(counted(*drift.accepted_steps, "accepted step"));
  return parts.empty() ? "" : " That leaves out " + join(parts, " and ") + ".";
}

}  // namespace

std::string history_headline(const History& history) {
  const auto regressed = history.regressed_workloads();
  if (regressed == 0) return drift_headline(history);
  return fmt::format("{}; the last verdict of {} is regression", drift_headline(history),
                     counted(regressed, "workload"));
}

std::vector<std::string> accepted_sentences(const WorkloadHistory& workload) {
  std::vector<std::string> sentences;
  for (const HistoryPoint& point : workload.points) {
    if (!point.accepted) continue;
    sentences.push_back(fmt::format("At {}{}, the tolerance went {}", point_label(point),
                                    point.step ? " (" + format_change(point.step->estimate) + ")" : "",
                                    acceptance_phrase(*point.accepted)));
  }
  return sentences;
}

std::string history_scope(const History& history) {
  std::string text =
      counted(history.records, "record") +
      (history.unaffected ? " and " + counted(*history.unaffected, "unaffected step") : "") +
      ", in the order of " +
      (history.commits ? "the first parents of " + *history.commits : "their baselines and times");
  std::vector<std::string> left_out;
  if (history.records_of_other_commits > 0)
    left_out.push_back(
        fmt::format("{} of other commits (see --all-commits)", history.records_of_other_commits));
  if (history.failed_records > 0) left_out.push_back(fmt::format("{} failed", history.failed_records));
  if (history.unreadable_records > 0)
    left_out.push_back(fmt::format("{} unreadable", history.unreadable_records));
  return text + (left_out.empty() ? "." : ". Left out: " + join(left_out, ", ") + ".");
}

std::string point_label(const HistoryPoint& point) {
  constexpr std::size_t kShortCommit = 10;
  if (!point.commit) return "no commit";
  return valid_utf8(point.commit->substr(0, kShortCommit)) + (point.diff_sha256 ? "+" : "");
}

std::string change_with_interval(const Estimate& change) {
  std::string estimate = format_change(change.estimate);
  if (!change.is_bounded()) return estimate;
  if (change.low == change.high) return estimate + " (exact)";
  return fmt::format("{} ({} to {})", estimate, format_change(*change.low), format_change(*change.high));
}

std::string drift_sentence(const WorkloadHistory& workload, const Drift& drift) {
  const std::string from = point_label(workload.points[drift.from]);
  const std::string to = point_label(workload.points[drift.to]);
  return fmt::format(
      "From {0} to {1}, {2} that no gate called a regression add up to {3}; the tolerance is {4:g}%.{5} To "
      "confirm it, check out {1} and gate it against {0}.",
      from, to, counted(drift.steps, "step"), change_with_interval(drift.change),
      workload.max_slowdown.value_or(0) * 100, steps_left_out(drift));
}

std::string_view unchained_phrase(Unchained reason) {
  constexpr std::array<std::string_view, names_of(Unchained{}).size()> kPhrases{
      "the arms were not paired", "the baseline is of no known commit", "both arms are this commit",
      "the baseline is newer",    "no ratio with an interval",          "a check distrusts the ratio"};
  return kPhrases[static_cast<std::size_t>(reason)];
}

std::string advice_without_steps(const History& history) {
  if (workloads_with_steps(history) > 0) return "";
  return "Medians from different runs or machines cannot be compared closely, so no drift is looked for. "
         "Gate "
         "each commit against the one before it, as with ASSAY_BASELINE=HEAD~1.";
}

}  // namespace assay
