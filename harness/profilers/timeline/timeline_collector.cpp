#include "harness/profilers/timeline/timeline_collector.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/sections/timeline/repetition.hpp"
#include "harness/guest/wire/journal_format.hpp"
#include "harness/profilers/timeline/timeline_journal.hpp"

namespace assay {
namespace {

// The library makes it, so that its absence says that there is nothing to read.
fs::path timeline_folder(const fs::path& scratch) { return scratch / ".assay-timeline"; }

// Their names start with the time at which each process first recorded.
std::vector<fs::path> journals_in(const fs::path& folder) {
  std::vector<fs::path> journals;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const bool is_journal = entry->path().extension() == timeline::detail::kJournalSuffix;
    if (is_journal) journals.push_back(entry->path());
  }
  std::sort(journals.begin(), journals.end());
  return journals;
}

void read_journals(const std::vector<fs::path>& journals, RepetitionTimeline& repetition) {
  int process = 0;
  for (const fs::path& journal : journals) {
    try {
      read_timeline_journal(journal, ++process, repetition);
    } catch (const Error& error) {
      repetition.counts().unfinished = 1;
      repetition.counts().problem = error.what();
    }
  }
}

constexpr const char* kNothingRecorded =
    "the workload recorded no timeline. It must link Assay::timeline, and leave recording on.";

std::string why_missing(const SeriesMetric& metric, const RepetitionTimeline& repetition) {
  const TimelineCounts& counts = repetition.counts();
  if (counts.problem)
    return fmt::format("a process's timeline is incomplete, since {}.", printable(*counts.problem));
  if (counts.dropped > 0 && metric.kind == SeriesKind::zone) {
    return fmt::format("a process dropped {}. Use fewer, or raise zones_per_thread or max_spill_bytes.",
                       counted(counts.dropped, "zone"));
  }
  std::vector<std::string> names;
  for (const DurationSeries& series : repetition.series().all()) {
    if (!series.counts.empty()) names.push_back(series_metric_name(series.kind, series.name));
  }
  return printable(fmt::format("a process did not record it.{} It recorded {}.",
                               did_you_mean(series_metric_name(metric.kind, metric.name), names),
                               names.empty() ? "no duration" : abbreviate(join(names, ", "), 300)));
}

class JournalCollector final : public TimelineCollector {
 public:
  JournalCollector(const Plan& plan, bool is_comparison)
      : metrics_(plan.series_metrics()), compared_metric_(plan.metric.text), is_comparison_(is_comparison) {}

  void prepare(const fs::path& scratch, Environment& environment) const override {
    std::string& folder = environment[timeline::detail::kFolderVariable];
    if (folder != "off") folder = timeline_folder(fs::absolute(scratch));
  }

  std::optional<std::string> collect(const fs::path& scratch, Arm arm, bool is_pooled,
                                     Process& process) override {
    if (!is_pooled && metrics_.empty()) return std::nullopt;
    const std::vector<fs::path> journals = journals_in(timeline_folder(scratch));
    if (journals.empty() && metrics_.empty()) return std::nullopt;

    const bool is_baseline = is_comparison_ && arm == Arm::reference;
    TimelinePool& pool = pools_[arm];
    RepetitionTimeline repetition(metrics_, is_pooled && pool.empty());
    read_journals(journals, repetition);
    if (is_pooled && !journals.empty()) pool.add(repetition);
    for (const SeriesMetric& metric : metrics_) {
      if (const auto value = repetition.value_of(metric)) {
        process.values[metric.text] = *value;
      } else if (!is_baseline || metric.text == compared_metric_) {  // a budget may be on a new zone
        return fmt::format("{} cannot be measured: {}", printable(metric.text),
                           journals.empty() ? kNothingRecorded : why_missing(metric, repetition));
      }
    }
    return std::nullopt;
  }

  void collect_profiled(const fs::path& scratch, Process& process) const override {
    if (is_comparison_ || metrics_.empty()) return;
    RepetitionTimeline repetition(metrics_, false);
    read_journals(journals_in(timeline_folder(scratch)), repetition);
    for (const SeriesMetric& metric : metrics_) {
      if (const auto value = repetition.value_of(metric)) process.values[metric.text] = *value;
    }
  }

  std::optional<TimelineLog> timeline_of(Arm arm) const override {
    return pools_[arm].empty() ? std::nullopt : std::optional(pools_[arm].log());
  }

 private:
  std::vector<SeriesMetric> metrics_;
  std::string compared_metric_;
  bool is_comparison_;
  PerArm<TimelinePool> pools_;
};

}  // namespace

std::unique_ptr<TimelineCollector> make_timeline_collector(const Plan& plan, bool is_comparison) {
  return std::make_unique<JournalCollector>(plan, is_comparison);
}

}  // namespace assay
