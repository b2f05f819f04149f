#include "evidence/studies/ranking/ranking_limitations.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/precision.hpp"
#include "evidence/gate/slow_mode.hpp"
#include "evidence/record/catalogue/catalogue.hpp"

namespace assay {
namespace {

using RankingFinding = std::optional<Limitation>;

// As a fraction of the ratio, or of the row's value where there is no ratio. Needs bounds.
double precision_of_row(const Ranking& ranking, const RankingRow& row) {
  return precision_of(ranking.scale == Scale::ratio ? row.ratio : row.value).value_or(1);
}

RankingFinding rows_without_interval(const Ranking& ranking) {
  std::vector<std::string> names;
  for (const RankingRow& row : ranking.ranking) {
    if (!row.has_interval) names.push_back(row.name);
  }
  if (names.empty() || ranking.ranking.size() < 2) return {};
  return Limitation("order_is_rough", {{"names", names}});
}

RankingFinding precision_missed(const Ranking& ranking) {
  const auto rows = imprecise_rows(ranking);
  if (rows.empty()) return {};
  double widest = 0;
  for (const RankingRow* row : rows) widest = std::max(widest, precision_of_row(ranking, *row));
  return Limitation(
      "rows_imprecise",
      {{"rows", rows.size()}, {"asked_percent", *ranking.precision * 100}, {"percent", widest * 100}});
}

Figures names_of_arms(const Ranking& ranking, std::size_t baseline, std::size_t candidate) {
  return {{"baseline", ranking.alternatives[baseline].name},
          {"candidate", ranking.alternatives[candidate].name}};
}

RankingFinding disagreement(const Ranking& ranking, const Standings& standings) {
  const auto arms = standings.contradicted();
  if (!arms) return {};
  return Limitation("experiments_disagree", names_of_arms(ranking, arms->first, arms->second));
}

RankingFinding uneven_times(const Ranking& ranking, std::span<const Meeting> meetings,
                            const Edition& edition) {
  for (const Meeting& meeting : meetings) {
    if (!meeting.is_borne_out || meeting.ratio->scale != Scale::ratio) continue;
    const Ratio& ratio = *meeting.ratio;
    const double totals = ratio.of_totals.value_or(ratio.estimate);
    const double notable = 1 + edition.notable.notable_stalls;
    if (ratio.below(totals / notable) || ratio.above(totals * notable)) {
      return Limitation("totals_differ", names_of_arms(ranking, meeting.baseline, meeting.candidate)
                                             .add({"typical", ratio.estimate})
                                             .add({"totals", totals}));
    }
  }
  return {};
}

// The same between the best row and another, whichever experiments have seen the stalls.
RankingFinding uneven_rows(const Ranking& ranking, const Standings& standings, const Edition& edition) {
  if (ranking.scale != Scale::ratio) return {};
  for (const RankingRow& row : ranking.ranking) {
    const std::int64_t best = ranking.ranking[0].alternative;
    const Estimate gap = standings.gap(best, row.alternative);
    const double totals = standings.gap_of_totals(best, row.alternative);
    const bool sets_bound = gap.is_bounded() && (totals <= *gap.low || totals >= *gap.high);
    if (sets_bound && std::abs(totals - gap.estimate) > std::log1p(edition.notable.notable_stalls)) {
      return Limitation("totals_differ", names_of_arms(ranking, best, row.alternative)
                                             .add({"typical", row.ratio.estimate})
                                             .add({"totals", standings.ratio_of_gap({totals}).estimate}));
    }
  }
  return {};
}

RankingFinding unseen_slow_mode(const Ranking& ranking, const Standings& standings, const Edition& edition) {
  const std::vector<RankingRow>& rows = ranking.ranking;
  if (rows.empty() || rows[0].tied_with.size() + 1 == rows.size() ||
      !can_have_slow_mode(parse_metric(ranking.metric)))
    return {};
  // Exact counts can lead on fewer pairs than it takes to tell a stall.
  const std::int64_t telling = standings.runs_of(rows[0].alternative);
  const std::int64_t runs = telling > 0 ? telling : rows[0].pairs;
  return Limitation("rare_slow_mode", {{"name", rows[0].name},
                                       {"processes", runs},
                                       {"rarest_percent", 100 * rarest_mode_seen(runs, edition)}});
}

// An experiment that only placed an alternative roughly matters only if no other has done better.
bool bears_on_ranking(const Ranking& ranking, const RankingExperiment& experiment, const Record& record,
                      const Standings& standings) {
  if (experiment.verdict == Verdict::failed) return false;
  if (!experiment.baseline || experiment.verdict == Verdict::measured) return true;
  if (!experiment.ratio || standings.gap(*experiment.baseline, experiment.candidate).is_bounded())
    return false;
  const auto& findings = record.comparison->ranked;
  const bool has_winner = !ranking.ranking.empty() && standings.has_won(ranking.ranking[0].alternative);
  return !has_winner || (findings && findings->odds_against_candidate > 1);
}

}  // namespace

std::vector<const RankingRow*> imprecise_rows(const Ranking& ranking) {
  std::vector<const RankingRow*> rows;
  for (const RankingRow& row : ranking.ranking) {
    const bool is_wanted = !ranking.top || row.place <= *ranking.top;
    if (ranking.precision && is_wanted && row.ratio.is_bounded() &&
        precision_of_row(ranking, row) > *ranking.precision)
      rows.push_back(&row);
  }
  return rows;
}

std::vector<RankingLimitation> limitations_of_ranking(const Ranking& ranking,
                                                      const std::vector<const Record*>& records,
                                                      std::span<const Meeting> meetings,
                                                      const Standings& standings, const Edition& edition) {
  std::vector<RankingLimitation> all;
  const Wording wording(edition);
  const RankingFinding uneven = uneven_times(ranking, meetings, edition);
  for (const RankingFinding& own :
       {rows_without_interval(ranking), precision_missed(ranking), disagreement(ranking, standings),
        uneven ? uneven : uneven_rows(ranking, standings, edition),
        unseen_slow_mode(ranking, standings, edition)}) {
    if (own) wording.word(all.emplace_back(RankingLimitation{*own}));
  }
  for (std::int64_t number = 0; number < std::ssize(records); ++number) {
    const bool bears = bears_on_ranking(ranking, ranking.experiments[number], *records[number], standings);
    for (const Limitation& limitation : records[number]->limitations) {
      const LimitationTraits traits = traits_of(limitation.code);
      if (traits.arms_differ || traits.is_about_ratio || !(bears || traits.cuts_short)) continue;
      auto same = std::ranges::find(all, limitation.code, &Limitation::code);
      if (same == all.end()) same = all.insert(same, RankingLimitation{limitation});
      if (same->experiments.empty() || same->experiments.back() != number)
        same->experiments.push_back(number);
    }
  }
  return all;
}

}  // namespace assay
