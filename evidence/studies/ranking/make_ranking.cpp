#include "evidence/studies/ranking/make_ranking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/studies/ranking/borrowed_checks.hpp"
#include "evidence/studies/ranking/ranking_limitations.hpp"
#include "evidence/studies/sweeps/make_sweeps.hpp"

namespace assay {
namespace {

const RankedArms& ranked_arms_of(const RankedRecord& each) { return *each.record->identity.ranking; }

// The alternative that ran as this arm.
std::optional<std::int64_t> alternative_in(Arm arm, const Record& record) {
  const RankedArms& arms = *record.identity.ranking;
  return arm == record.workload.main_arm() ? arms.candidate : arms.baseline;
}

void require_own_record(const RankedRecord& each, std::int64_t number, std::int64_t alternatives,
                        const std::vector<RankedRecord>& records) {
  const Record& record = *each.record;
  const RankedArms& arms = ranked_arms_of(each);
  const std::string folder = abbreviate(printable(each.folder), 100);
  if (arms.experiments != std::ssize(records) || arms.number != number) {
    throw Error("{} is experiment {} of {}, and comes as number {} of {}", folder, arms.number,
                arms.experiments, number, records.size());
  }
  const auto is_known = [&](std::int64_t index) { return index >= 0 && index < alternatives; };
  if (!is_known(arms.candidate) || !is_known(arms.baseline.value_or(0)) || arms.baseline == arms.candidate ||
      arms.baseline.has_value() != record.workload.is_comparison() || record.imported)
    throw Error("the arms of {} are no alternatives", folder);
  const RankedArms& first = ranked_arms_of(records[0]);
  if (record.identity.run_id != records[0].record->identity.run_id || arms.top != first.top ||
      arms.precision != first.precision || arms.alternatives_sha256 != first.alternatives_sha256)
    throw Error("{} is of another ranking than the rest", folder);
}

// Sorts them by their numbers.
void require_whole_ranking(const std::vector<AlternativeFacts>& alternatives,
                           std::vector<RankedRecord>& records) {
  if (alternatives.size() > kMostAlternatives)
    throw Error("there are over {} alternatives", kMostAlternatives);
  if (records.empty()) throw Error("there is no record");
  for (const RankedRecord& each : records) {
    if (!each.record->identity.ranking)
      throw Error("{} is no experiment of a ranking", abbreviate(printable(each.folder), 100));
  }
  std::sort(records.begin(), records.end(), [](const RankedRecord& a, const RankedRecord& b) {
    return ranked_arms_of(a).number < ranked_arms_of(b).number;
  });
  double shares_of_error = 0;
  for (std::int64_t number = 0; number < std::ssize(records); ++number) {
    require_own_record(records[number], number, std::ssize(alternatives), records);
    const Record& record = *records[number].record;
    if (record.comparison) shares_of_error += 1.0 / std::max<double>(record.identity.suite_size, 1);
  }
  if (ranked_arms_of(records[0]).alternatives_sha256 != sha256_of_alternatives(alternatives))
    throw Error("the alternatives are not those that the records name");
  if (is_knock_out(alternatives.size(), ranked_arms_of(records[0]).top))
    shares_of_error *= kPartsOfErrorInKnockOut;
  if (shares_of_error > 1 + 1e-9)
    throw Error("the records' suite sizes are too small for so many experiments");
}

// An alternative that runs alone is judged by its time, so that says what the metric is only if nothing else
// does.
void take_metric(const std::vector<RankedRecord>& records, Ranking& ranking) {
  const bool has_comparison = std::ranges::any_of(
      records, [](const RankedRecord& each) { return each.record->comparison.has_value(); });
  for (const RankedRecord& each : records) {
    const Experiment* own = each.record->experiment();
    if (own == nullptr || each.record->comparison.has_value() != has_comparison) continue;
    if (!ranking.metric.empty() &&
        (own->metric != ranking.metric || own->higher_is_better != ranking.higher_is_better))
      throw Error("{} has another metric than the rest", abbreviate(printable(each.folder), 100));
    ranking.metric = own->metric;
    ranking.unit = own->unit;
    ranking.higher_is_better = own->higher_is_better;
  }
  if (ranking.metric.empty()) ranking.metric = kWallTime;
}

// An alternative's typical value in the solo processes of one experiment.
struct SoloFigure {
  std::size_t alternative;
  double value;
  std::int64_t processes;
};

// Each figure counts for its processes. Needs one.
double weighted_median(std::vector<SoloFigure> figures) {
  std::sort(figures.begin(), figures.end(), [](const auto& a, const auto& b) { return a.value < b.value; });
  double rest = 0;
  for (const SoloFigure& each : figures) rest += each.processes / 2.0;
  for (const SoloFigure& each : figures) {
    rest -= each.processes;
    if (rest <= 0) return each.value;
  }
  return figures.back().value;
}

class RankingMaker {
 public:
  RankingMaker(std::vector<RankedRecord> records, Ranking& ranking)
      : records_(std::move(records)), ranking_(ranking), pairs_(ranking.alternatives.size()) {
    list_failures();
    for (const RankedRecord& each : records_) read(each);
    lend_loop_checks(meetings_);
    standings_.emplace(ranking_.alternatives.size(), meetings_, ranking_.higher_is_better);
    ranking_.scale = standings_->scale();
    order_ = standings_->best_first(largest_group());
  }

  void add_rows() {
    if (order_.empty()) return;
    const double best = best_value();
    for (const std::size_t alternative : order_) ranking_.ranking.push_back(row_of(alternative, best));
  }

  void add_unmeasured() {
    for (std::size_t each = 0; each < ranking_.alternatives.size(); ++each) {
      if (!has_failed(each) && std::ranges::count(order_, each) == 0)
        ranking_.unmeasured.push_back(ranking_.alternatives[each].name);
    }
  }

  void add_experiments() {
    auto next_meeting = meetings_.begin();
    for (const RankedRecord& each : records_) {
      const Record& record = *each.record;
      const RankedArms& arms = ranked_arms_of(each);
      RankingExperiment& row = ranking_.experiments.emplace_back(
          RankingExperiment{each.folder, suite_case_of(record, "").observations_sha256, arms.candidate,
                            arms.baseline, record.verdict});
      if (record.experiment() != nullptr) ranking_.duration_s += record.experiment()->duration_s;
      if (!record.comparison) continue;
      row.verdict = record.comparison->assessment;
      row.pairing = record.comparison->pairing;
      row.pairs = record.comparison->pairs;
      if (!counts(each)) continue;
      const Meeting& meeting = *next_meeting++;
      if (meeting.ratio) row.ratio = standings_->ratio_of_gap(standings_->own_gap(meeting));
      row.borrowed_check = meeting.borrowed_check;
    }
  }

  void add_sweeps() {
    std::vector<SweptAlternative> swept;
    for (SweepMember& member : sweep_members_of(ranking_.alternatives))
      swept.push_back({ranking_.alternatives[swept.size()].name, std::move(member)});
    for (const RankingRow& row : ranking_.ranking) swept[row.alternative].value = row.value;
    const PairRatio paired = [&](std::size_t one, std::size_t other) -> std::optional<Estimate> {
      if (!swept.at(one).value || !swept.at(other).value) return std::nullopt;
      return standings_->ratio(other, one);
    };
    Metric metric = parse_metric(ranking_.metric);
    metric.stated_higher_is_better = ranking_.higher_is_better;
    auto sweeps = ranking_.scale == Scale::ratio ? make_sweeps(swept, metric, paired)
                                                 : make_sweeps(swept, metric, {}, paired);
    if (!sweeps.empty()) ranking_.sweeps = std::move(sweeps);
  }

  void add_limitations(const Edition& edition) {
    std::vector<const Record*> records;
    records.reserve(records_.size());
    for (const RankedRecord& each : records_) records.push_back(each.record);
    ranking_.limitations = limitations_of_ranking(ranking_, records, meetings_, *standings_, edition);
  }

 private:
  bool has_failed(std::size_t alternative) const {
    return std::ranges::count(ranking_.failed, static_cast<std::int64_t>(alternative),
                              &FailedAlternative::alternative) > 0;
  }

  // What an alternative did before it failed is not to be trusted either.
  bool counts(const RankedRecord& each) const {
    const RankedArms& arms = ranked_arms_of(each);
    return !has_failed(arms.candidate) && !has_failed(arms.baseline.value_or(arms.candidate));
  }

  void list_failures() {
    for (const RankedRecord& each : records_) {
      if (!each.record->failure) continue;
      Failure failure = *each.record->failure;
      const RankedArms& arms = ranked_arms_of(each);
      const std::int64_t culprit = alternative_at_fault(arms, each.record->workload, failure);
      failure.arm.reset();
      if (!has_failed(culprit)) ranking_.failed.push_back({ranking_.alternatives[culprit], culprit, failure});
    }
    std::sort(ranking_.failed.begin(), ranking_.failed.end(),
              [](const auto& a, const auto& b) { return a.alternative < b.alternative; });
  }

  void read(const RankedRecord& each) {
    const Record& record = *each.record;
    const Experiment* experiment = record.experiment();
    if (!counts(each) || experiment == nullptr) return;
    if (record.comparison) {
      Meeting& meeting = meetings_.emplace_back(meeting_of(ranked_arms_of(each), *experiment));
      if (each.observations != nullptr) meeting.stalls = stalls_in(*each.observations, experiment->pairing);
    }
    for (const Arm arm : kArms) {
      const auto alternative = alternative_in(arm, record);
      const auto& summary = arm == Arm::reference ? experiment->reference : experiment->subject;
      if (!alternative || !summary) continue;
      pairs_[*alternative] += std::clamp<std::int64_t>(experiment->pairs, 0, std::numeric_limits<int>::max());
      const bool is_only_timed = !record.comparison && ranking_.metric == kWallTime && summary->per_call;
      const auto value = is_only_timed ? summary->per_call->median_ns : summary->metric_median;
      if (value) solo_.push_back({static_cast<std::size_t>(*alternative), *value, summary->processes});
    }
  }

  // Only a failure or an interruption leaves several. It takes a solo process to give a group its values.
  std::vector<std::size_t> largest_group() const {
    std::vector<std::size_t> largest;
    for (const SoloFigure& figure : solo_) {
      std::vector<std::size_t> group;
      for (std::size_t each = 0; each < ranking_.alternatives.size(); ++each) {
        if (standings_->are_connected(figure.alternative, each)) group.push_back(each);
      }
      if (group.size() > largest.size()) largest = std::move(group);
    }
    return largest;
  }

  // Each alternative's own figure holds the machine's speed at the time, so all of them vote on the best
  // one's.
  double best_value() const {
    std::vector<SoloFigure> votes;
    for (SoloFigure figure : solo_) {
      if (!standings_->are_connected(order_[0], figure.alternative)) continue;
      const double ratio = standings_->ratio(order_[0], figure.alternative).estimate;
      // A small value drowns in the noise of a large one's difference.
      if (ranking_.scale == Scale::difference && figure.alternative != order_[0] && solo_median(order_[0]))
        continue;
      figure.value = ranking_.scale == Scale::ratio ? figure.value / ratio : figure.value - ratio;
      votes.push_back(figure);
    }
    return weighted_median(std::move(votes));
  }

  std::optional<double> solo_median(std::size_t alternative) const {
    std::vector<SoloFigure> own;
    std::ranges::copy_if(solo_, std::back_inserter(own),
                         [&](const SoloFigure& each) { return each.alternative == alternative; });
    return own.empty() ? std::nullopt : std::optional(weighted_median(std::move(own)));
  }

  RankingRow row_of(std::size_t alternative, double best) const {
    RankingRow row{ranking_.alternatives[alternative], static_cast<std::int64_t>(alternative)};
    row.ratio = standings_->ratio(order_[0], alternative);
    const bool is_ratio = ranking_.scale == Scale::ratio;
    const double turned = is_ratio ? 1 / row.ratio.estimate : 0 - row.ratio.estimate;
    row.worsening = ranking_.higher_is_better ? turned : row.ratio.estimate;
    const auto value_at = [&](double ratio) { return is_ratio ? best * ratio : best + ratio; };
    row.value = {value_at(row.ratio.estimate)};
    if (row.ratio.is_bounded())
      row.value = {row.value.estimate, value_at(*row.ratio.low), value_at(*row.ratio.high)};
    row.solo_median = solo_median(alternative);
    row.pairs = pairs_[alternative];
    row.has_interval = standings_->has_won(order_[0]);
    for (std::int64_t index = 0; index < std::ssize(order_); ++index) {
      const std::size_t other = order_[index];
      if (other == alternative) continue;
      if (alternative == order_[0] || index == 0)
        row.has_interval |= standings_->gap(other, alternative).is_bounded();
      if (standings_->is_shown_better(other, alternative)) {
        ++row.place;
      } else if (!standings_->is_shown_better(alternative, other)) {
        row.tied_with.push_back(index);
      }
    }
    return row;
  }

  std::vector<RankedRecord> records_;
  Ranking& ranking_;
  std::vector<std::int64_t> pairs_;  // by alternative
  std::vector<Meeting> meetings_;
  std::vector<SoloFigure> solo_;
  std::optional<Standings> standings_;
  std::vector<std::size_t> order_;  // of the rows
};

Verdict verdict_of_ranking(const Ranking& ranking) {
  if (!ranking.failed.empty()) return Verdict::failed;
  const bool is_whole = ranking.unmeasured.empty() &&
                        std::ranges::all_of(ranking.ranking, &RankingRow::has_interval) &&
                        imprecise_rows(ranking).empty();
  return is_whole ? Verdict::measured : Verdict::inconclusive;
}

}  // namespace

std::int64_t alternative_at_fault(const RankedArms& arms, const WorkloadFacts& workload,
                                  const Failure& failure) {
  return arms.baseline && failure.arm == workload.arm_name(Arm::reference) ? *arms.baseline : arms.candidate;
}

std::vector<SweepMember> sweep_members_of(const std::vector<AlternativeFacts>& alternatives) {
  std::vector<SweepMember> members;
  members.reserve(alternatives.size());
  for (const AlternativeFacts& each : alternatives)
    members.push_back({each.series.value_or(each.name), each.parameters.value_or(ParameterValues{})});
  return members;
}

Ranking make_ranking(std::vector<AlternativeFacts> alternatives, std::vector<RankedRecord> records,
                     const Edition& edition) {
  require_whole_ranking(alternatives, records);
  Ranking ranking;
  ranking.run_id = records[0].record->identity.run_id;
  ranking.level = 1 - edition.gate.error_rate;
  ranking.top = ranked_arms_of(records[0]).top;
  ranking.precision = ranked_arms_of(records[0]).precision;
  ranking.alternatives = std::move(alternatives);
  ranking.methods = edition.methods();
  take_metric(records, ranking);

  RankingMaker maker(std::move(records), ranking);
  maker.add_rows();
  maker.add_unmeasured();
  maker.add_experiments();
  maker.add_sweeps();
  maker.add_limitations(edition);
  ranking.verdict = verdict_of_ranking(ranking);
  return ranking;
}

}  // namespace assay
