#include "harness/workflow/rank/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "evidence/gate/edition.hpp"
#include "evidence/stats/descriptive.hpp"
#include "evidence/studies/ranking/borrowed_checks.hpp"
#include "harness/workflow/rank/linked_sets.hpp"

namespace assay {
namespace {

constexpr double kFewestPairs = 16;  // about so many give an interval

std::vector<Meeting> meetings_in(std::span<const Bout> bouts) { return {bouts.begin(), bouts.end()}; }

class RoundPlanner {
 public:
  RoundPlanner(const RankGoals& goals, const std::vector<bool>& running, std::span<const Bout> bouts)
      : goals_(goals),
        running_(running),
        standings_(running.size(), meetings_in(bouts), goals.higher_is_better),
        bout_between_(running.size() * running.size()) {
    stats::Values scatters;
    for (const Bout& bout : bouts) {
      bouts_.push_back(&bout);
      bout_between_[index_of(bout.baseline, bout.candidate)] = &bout;
      if (bout.pairs >= kPairsToPlace) scatters.push_back(bout.scatter);
      if (standings_.scale() == Scale::difference && bout.ratio)
        unit_ = std::max({unit_, std::abs(bout.baseline_value), std::abs(standings_.own_gap(bout).estimate)});
    }
    if (unit_ == 0) unit_ = 1;
    if (!scatters.empty()) scatter_ = stats::median(scatters);
  }

  std::vector<Matchup> plan(Aim aim) {
    place_next(aim);
    if (!round_.empty() || (aim <= Aim::places && !goals_.has_fixed_pairs)) return round_;
    for (const Bout* bout : bouts_) {
      // Exact counts have bounds before they have the pairs that a replay needs to be judged.
      const std::int64_t fewest = bout->is_borne_out    ? kNewestEdition.gate.fewest_for_quotient
                                  : goals_.is_knock_out ? 1
                                                        : kPairsToPlace;
      if (goals_.has_fixed_pairs || bout->pairs < fewest) add(bout->matchup());
    }
    if (!round_.empty() || goals_.has_fixed_pairs) return round_;

    // From here on, an experiment that has come far is preferred to one that has not.
    std::stable_sort(bouts_.begin(), bouts_.end(),
                     [](const Bout* a, const Bout* b) { return a->pairs > b->pairs; });
    if (goals_.is_knock_out && knock_out(aim)) return round_;
    if (aim == Aim::goals) pursue_goals();
    bound_everything();
    return round_;
  }

 private:
  std::size_t index_of(std::size_t one, std::size_t other) const {
    return std::min(one, other) * running_.size() + std::max(one, other);
  }
  const Bout* bout_between(std::size_t one, std::size_t other) const {
    return bout_between_[index_of(one, other)];
  }
  bool may_meet(std::size_t one, std::size_t other) const {
    const Bout* bout = bout_between(one, other);
    return bout == nullptr || bout->can_go_on;
  }

  void add(Matchup two) {
    const auto is_it = [&](Matchup each) { return each.is_of(two.baseline, two.candidate); };
    if (!may_meet(two.baseline, two.candidate) || std::ranges::any_of(round_, is_it)) return;
    const Bout* begun = bout_between(two.baseline, two.candidate);
    round_.push_back(begun != nullptr ? begun->matchup() : two);
  }

  double gap(std::size_t from, std::size_t to) const { return standings_.gap(from, to).estimate / unit_; }

  double width_of(const Estimate& value) const {
    if (!value.is_bounded()) return std::numeric_limits<double>::infinity();
    return std::max(*value.high - value.estimate, value.estimate - *value.low) / unit_;
  }
  double width(std::size_t one, std::size_t other) const { return width_of(standings_.gap(one, other)); }

  bool are_told_apart(std::size_t one, std::size_t other) const {
    return standings_.is_shown_better(one, other) || standings_.is_shown_better(other, one);
  }

  // Whether it leads by more than the usual noise of a pair.
  bool candidate_stands_out(const Bout& bout) const {
    return bout.ratio && standings_.own_gap(bout).estimate / unit_ < -bout.ratio->clip.value_or(0) / 2;
  }

  // Alternatives that are alike all meet the best of them, so that their noise does not add up. Otherwise,
  // and unless only the winner matters, each meets the one before it, which is likely to be its neighbour.
  std::size_t first_partner_after(std::size_t previous) const {
    constexpr double kFar = 0.25;
    for (const Bout* bout : bouts_) {
      if (bout->candidate != previous || !bout->ratio) continue;
      const bool is_far = !goals_.is_knock_out && standings_.own_gap(*bout).estimate / unit_ >= kFar;
      return candidate_stands_out(*bout) || is_far ? previous : bout->baseline;
    }
    return previous;
  }

  // Every alternative needs a pair with another, and every experiment a solo pair. Given time, a newcomer's
  // lead is confirmed before the later ones meet it.
  void place_next(Aim aim) {
    LinkedSets linked(running_.size());
    for (const Bout* bout : bouts_) {
      linked.link(bout->matchup());
      const bool lead_is_new =
          aim == Aim::goals && bout->pairs < kPairsToPlace && candidate_stands_out(*bout);
      if (bout->pairs == 0 || !bout->has_solo_pair || lead_is_new) add(bout->matchup());
    }
    if (aim == Aim::first_pairs && !bouts_.empty()) return;
    std::optional<std::size_t> previous;
    for (std::size_t each = 0; each < running_.size() && round_.empty(); ++each) {
      if (!running_[each]) continue;
      if (previous && !linked.are_linked(*previous, each)) add({first_partner_after(*previous), each});
      previous = each;
    }
  }

  void bound_everything() {
    LinkedSets bounded(running_.size());
    for (const Matchup planned : round_) bounded.link(planned);
    for (const Bout* bout : bouts_) {
      if (bout->is_borne_out) bounded.link(bout->matchup());
    }
    // Unbroken loops take many times as long, so they are the last resort.
    for (const bool are_unbroken : {false, true}) {
      for (const Bout* bout : bouts_) {
        if (bout->runs_unbroken_loops == are_unbroken && bout->can_go_on && bounded.link(bout->matchup()))
          add(bout->matchup());
      }
    }
  }

  // Best first: those that run and have a place, unless `top` of them are shown to be better.
  std::vector<std::size_t> contenders_in(std::vector<std::size_t> contest) const {
    std::erase_if(contest, [&](std::size_t each) { return !running_[each]; });
    if (contest.empty()) return {};
    std::erase_if(contest, [&, first = contest[0]](std::size_t each) {
      return !standings_.are_connected(first, each);
    });
    std::vector<std::size_t> contenders;
    for (const std::size_t each : standings_.best_first(contest)) {
      const auto is_better = [&](std::size_t other) { return standings_.is_shown_better(other, each); };
      if (std::cmp_less(std::ranges::count_if(contest, is_better), goals_.top)) contenders.push_back(each);
    }
    return contenders;
  }

  // Its `high` between two alternatives is the variance of their gap, along the best path.
  stats::FittedDifferences variances() const {
    constexpr std::int64_t kPairsForOwnScatter = 8;
    std::vector<stats::MeasuredDifference> each;
    for (const Bout* bout : bouts_) {
      if (!bout->ratio) continue;
      const double scatter =
          bout->pairs < kPairsForOwnScatter ? std::max(bout->scatter, scatter_) : bout->scatter;
      const double variance = scatter * scatter / std::max<double>(bout->pairs, 1);
      each.push_back({bout->baseline, bout->candidate, {0, -variance, variance}, 1});
    }
    return {running_.size(), each};
  }

  // About how many more pairs would tell two apart, in an experiment between them.
  double pairs_to_tell_apart(std::size_t better, std::size_t worse) const {
    constexpr double kStandardErrors = 5;
    const Bout* begun = bout_between(better, worse);
    const double needed = kFewestPairs + std::pow(kStandardErrors * scatter_ / gap(better, worse), 2);
    return std::max(needed - (begun != nullptr ? begun->pairs : 0), 1.0);
  }

  struct Rival {
    std::size_t alternative;
    double cost;              // in pairs
    bool is_nearest;          // of all that are not yet shown to lead
    std::int64_t pairs_sunk;  // in an experiment with it that has no bounds yet
  };

  // Those that seem to lead a contender, and are not shown to. The nearest comes first.
  std::vector<Rival> rivals_of(std::size_t position, const std::vector<std::size_t>& contenders,
                               const stats::FittedDifferences& variance) const {
    const std::size_t own = contenders[position];
    // Among many that are alike, the luckiest leads by about so many standard errors.
    const double by_chance = std::sqrt(2 * std::log(std::max<double>(contenders.size(), 8)));
    std::vector<Rival> rivals;
    bool is_first = true;
    for (std::size_t ahead = std::min(position, goals_.top); ahead-- > 0;) {
      const std::size_t other = contenders[ahead];
      if (standings_.is_shown_better(other, own)) continue;
      const bool is_nearest = std::exchange(is_first, false);
      if (!may_meet(other, own) || width(other, own) <= goals_.width_of_tie / 2 ||
          gap(other, own) <= by_chance * std::sqrt(variance.between(other, own).high.value_or(0)))
        continue;
      const Bout* begun = bout_between(other, own);
      rivals.push_back({other, pairs_to_tell_apart(other, own), is_nearest,
                        begun != nullptr && !begun->is_borne_out ? begun->pairs : 0});
    }
    return rivals;
  }

  // The nearest is worth most, since whoever is shown to lead it then leads the contender too. But each new
  // experiment has to warm up and be checked, and its pairs count for little until it has bounds.
  static std::size_t choose_rival(const std::vector<Rival>& rivals) {
    const Rival furthest_along = std::ranges::max(rivals, {}, &Rival::pairs_sunk);
    if (furthest_along.pairs_sunk > kPairsToPlace) return furthest_along.alternative;
    const double least = std::ranges::min(rivals, {}, &Rival::cost).cost;
    if (rivals[0].is_nearest && rivals[0].cost <= 3 * std::max(least, kFewestPairs))
      return rivals[0].alternative;
    if (furthest_along.pairs_sunk > 0) return furthest_along.alternative;
    return std::ranges::find_if(rivals, [&](const Rival& each) { return each.cost <= 1.5 * least; })
        ->alternative;
  }

  // Ties are narrowed along one tree, which keeps its experiments while chance reorders the estimates.
  void narrow_ties(const std::vector<std::size_t>& contenders, const std::vector<bool>& has_rival) {
    LinkedSets tied(running_.size());
    const auto narrow = [&](Matchup two) {
      if (are_told_apart(two.baseline, two.candidate) || !tied.link(two)) return;
      const std::size_t worse = gap(two.baseline, two.candidate) > 0 ? two.candidate : two.baseline;
      if (!has_rival[worse] && width(two.baseline, two.candidate) > goals_.width_of_tie) add(two);
    };
    const auto contends = [&](std::size_t each) { return std::ranges::count(contenders, each) > 0; };
    for (const Bout* bout : bouts_) {
      if (contends(bout->baseline) && contends(bout->candidate)) narrow(bout->matchup());
    }
    for (std::size_t i = 1; i < contenders.size(); ++i) narrow({contenders[i - 1], contenders[i]});
  }

  // A slow mode would undo any lead, so a contender that leads runs as often as a gate's candidate.
  void look_for_slow_modes(const std::vector<std::size_t>& contenders) {
    std::vector<std::int64_t> processes(running_.size());
    std::vector<Seconds> spent(running_.size());
    for (const Bout* bout : bouts_) {
      for (const std::size_t arm : {bout->baseline, bout->candidate}) {
        processes[arm] += bout->pairs;
        spent[arm] += bout->spent;
      }
    }
    for (const Bout* bout : bouts_) {
      if (!bout->is_checked() || !bout->looks_for_slow_modes) continue;
      const double behind = gap(bout->baseline, bout->candidate);
      const std::size_t leader = behind > 0 ? bout->baseline : bout->candidate;
      if (behind != 0 && std::ranges::count(contenders, leader) > 0 &&
          !has_run_often_enough(processes[leader], spent[leader]))
        add(bout->matchup());
    }
  }

  // A few stalls say little about how frequent they are. While a few more would undo a lead, their
  // alternative goes on.
  void weigh_stalls(const std::vector<std::size_t>& contenders, const std::vector<std::size_t>& contest) {
    std::vector<bool> is_in_doubt(running_.size());
    for (const std::size_t better : contenders) {
      const double own = standings_.doubt_of_total(better, true);
      for (const std::size_t worse : contest) {
        if (!standings_.are_connected(better, worse) || !standings_.is_shown_better(better, worse)) continue;
        const double other = standings_.doubt_of_total(worse, false);
        if (std::hypot(own, other) >
            std::max(standings_.gap_of_totals(better, worse), goals_.width_of_tie * unit_))
          is_in_doubt[own > other ? better : worse] = true;
      }
    }
    for (const Bout* bout : bouts_) {
      if (!bout->can_go_on || !bout->looks_for_slow_modes) continue;
      if (is_in_doubt[bout->baseline] || is_in_doubt[bout->candidate]) add(bout->matchup());
      is_in_doubt[bout->baseline] = is_in_doubt[bout->candidate] = false;
    }
  }

  // A process of a far slower alternative says little about the quicker one, so those in between are asked.
  Matchup way_to_narrow(std::size_t better, std::size_t worse) const {
    Matchup way{better, worse};
    if (gap(better, worse) < std::log(4) && may_meet(better, worse)) return way;
    const auto lies_between = [&](std::size_t each) {
      return gap(better, each) >= 0 && gap(each, worse) >= 0;
    };
    double widest = 0;
    for (const Bout* bout : bouts_) {
      if (!bout->is_borne_out || !bout->can_go_on || !lies_between(bout->baseline) ||
          !lies_between(bout->candidate))
        continue;
      const double own = width_of(standings_.own_gap(*bout));
      if (own > widest) way = bout->matchup();
      widest = std::max(widest, own);
    }
    return way;
  }

  // Only the widest few at a time, so that the experiments that they begin also get their bounds.
  void narrow_ratios() {
    constexpr double kWidthOnCurve = 0.05;
    constexpr double kWidestOfFarRatio = 0.075;
    constexpr std::size_t kAlternativesForEach = 8;
    std::vector<std::pair<double, Matchup>> too_wide;
    const auto consider = [&](std::size_t better, std::size_t worse, double wanted, bool is_direct) {
      const double own = width(better, worse);
      if (own <= wanted || std::isinf(own)) return;
      const Matchup way = is_direct ? Matchup{better, worse} : way_to_narrow(better, worse);
      if (may_meet(way.baseline, way.candidate)) too_wide.emplace_back(own, way);
    };
    const auto wanted_for = [&](std::size_t better, std::size_t worse) {
      return std::max(goals_.width_of_ratio,
                      std::min(goals_.part_of_ratio * std::abs(gap(better, worse)), kWidestOfFarRatio));
    };
    std::vector<std::size_t> all(goals_.narrows_rows ? running_.size() : 0);
    std::iota(all.begin(), all.end(), 0);
    const std::vector<std::size_t> rows = contenders_in(std::move(all));
    for (std::size_t i = 1; i < rows.size(); ++i)
      consider(rows[0], rows[i], wanted_for(rows[0], rows[i]), false);
    for (const auto& [smaller, larger] : goals_.neighbours) {
      if (running_[smaller] && running_[larger] && standings_.are_connected(smaller, larger))
        consider(smaller, larger, std::max(wanted_for(smaller, larger), kWidthOnCurve), true);
    }
    std::stable_sort(too_wide.begin(), too_wide.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    too_wide.resize(std::min(too_wide.size(), 1 + running_.size() / kAlternativesForEach));
    for (const auto& each : too_wide) add(each.second);
  }

  // A begun experiment that it is clearly losing knocks it out sooner than a new one would.
  const Bout* bout_lost_by(std::size_t contender) const {
    const auto lost = std::ranges::find_if(bouts_, [&](const Bout* bout) {
      return bout->candidate == contender && bout->can_go_on && bout->odds_against_candidate &&
             bout->ratio->clip && standings_.own_gap(*bout).estimate / unit_ > 2 * *bout->ratio->clip;
    });
    return lost == bouts_.end() ? nullptr : *lost;
  }

  // Returns whether some seem to trail, and are not yet shown to.
  bool put_in_order(const std::vector<std::size_t>& contenders, const stats::FittedDifferences& variance,
                    bool by_odds = false) {
    std::vector<bool> has_rival(running_.size());
    for (std::size_t position = 1; position < contenders.size(); ++position) {
      const std::size_t own = contenders[position];
      const Bout* lost = by_odds ? bout_lost_by(own) : nullptr;
      const std::vector<Rival> rivals = rivals_of(position, contenders, variance);
      if (lost == nullptr && rivals.empty()) continue;
      add(lost != nullptr ? lost->matchup() : Matchup{choose_rival(rivals), own});
      has_rival[own] = true;
    }
    narrow_ties(contenders, has_rival);
    return std::ranges::count(has_rival, true) > 0;
  }

  // Returns false if intervals have to be pursued too: a knock-out that ends in a tie shows nothing at all.
  bool knock_out(Aim aim) {
    std::vector<std::size_t> left = contenders_in(goals_.contests.at(0));
    if (!left.empty() && standings_.has_won(left[0])) {
      if (aim != Aim::goals) return true;
      look_for_slow_modes({left[0]});
      weigh_stalls({left[0]}, goals_.contests[0]);
      return true;
    }
    const auto out = std::erase_if(left, [&](std::size_t each) { return standings_.is_knocked_out(each); });
    put_in_order(left, variances(), true);

    constexpr double kTimesTheUsual = 3;
    double usual_pairs = 0;  // to knock one out
    for (const Bout* bout : bouts_) {
      if (out > 0 && standings_.is_knocked_out(bout->candidate))
        usual_pairs += static_cast<double>(bout->pairs) / out;
    }
    const double patience =
        aim == Aim::goals ? kTimesTheUsual * std::max(usual_pairs, kFewestPairs) : kFewestPairs;
    const bool has_stalled = round_.empty() || std::ranges::any_of(round_, [&](Matchup two) {
                               const Bout* begun = bout_between(two.baseline, two.candidate);
                               return begun != nullptr && begun->pairs > patience;
                             });
    if (has_stalled && aim != Aim::goals) round_.clear();
    return !has_stalled;
  }

  void pursue_goals() {
    const stats::FittedDifferences variance = variances();
    bool has_open_leads = false;
    for (const std::vector<std::size_t>& contest : goals_.contests)
      has_open_leads |= put_in_order(contenders_in(contest), variance);
    if (has_open_leads) return;
    for (const std::vector<std::size_t>& contest : goals_.contests) {
      const std::vector<std::size_t> contenders = contenders_in(contest);
      look_for_slow_modes(contenders);
      weigh_stalls(contenders, contest);
    }
    narrow_ratios();
  }

  const RankGoals& goals_;
  const std::vector<bool>& running_;
  Standings standings_;
  std::vector<const Bout*> bouts_;
  std::vector<const Bout*> bout_between_;
  double unit_ = 0;     // what makes a gap a fraction
  double scatter_ = 0;  // of a typical experiment
  std::vector<Matchup> round_;
};

}  // namespace

std::vector<Matchup> next_round(const RankGoals& goals, Aim aim, const std::vector<bool>& running,
                                std::span<const Bout> bouts) {
  std::vector<Meeting> meetings = meetings_in(bouts);
  lend_loop_checks(meetings);
  std::vector<Bout> checked(bouts.begin(), bouts.end());
  for (std::size_t i = 0; i < checked.size(); ++i) static_cast<Meeting&>(checked[i]) = std::move(meetings[i]);
  return RoundPlanner(goals, running, checked).plan(aim);
}

}  // namespace assay
