#include "evidence/report/history_sentences.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {
namespace {

std::int64_t workloads_with_steps(const History& history) {
  return std::count_if(history.workloads.begin(), history.workloads.end(),
                       [](const WorkloadHistory& workload) { return workload.latest_step() != nullptr; });
}

}  // namespace

std::string history_headline(const History& history) {
  const std::string all = counted(std::ssize(history.workloads), "workload");
  if (const auto drifted = history.drifted_workloads(); drifted > 0)
    return fmt::format("{} of {} drifted beyond the tolerance, in steps that no gate caught", drifted, all);
  const auto chained = workloads_with_steps(history);
  if (chained == 0) return all + ", with no comparison to chain";
  return "No drift is shown in " + counted(chained, "gated workload");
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
  const std::string caught = drift.caught_steps > 0 ? fmt::format(" That leaves out {} that a gate caught.",
                                                                  counted(drift.caught_steps, "step"))
                                                    : "";
  return fmt::format(
      "From {0} to {1}, {2} that no gate called a regression add up to {3}; the tolerance is {4:g}%.{5} To "
      "confirm it, check out {1} and gate it against {0}.",
      from, to, counted(drift.steps, "step"), change_with_interval(drift.change),
      workload.max_slowdown.value_or(0) * 100, caught);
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
