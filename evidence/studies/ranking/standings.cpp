#include "evidence/studies/ranking/standings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "evidence/gate/edition.hpp"
#include "evidence/gate/pairing.hpp"

namespace assay {
namespace {

// Equal counts must stay equal through logarithms and sums.
constexpr double kLeastGap = 1e-11;
// A stranger's records may hold any number, and a ranking only finite ones.
constexpr double kLargestLog = 600;
constexpr double kLargestDifference = 1e100;
// Times this, an error is so large that its difference only places what no other does.
constexpr double kDistrust = 1000;

Scale common_scale(std::span<const Meeting> meetings) {
  const bool has_no_logarithm = std::ranges::any_of(meetings, [](const Meeting& each) {
    return each.ratio && (each.ratio->scale == Scale::difference || each.ratio->estimate <= 0);
  });
  return has_no_logarithm ? Scale::difference : Scale::ratio;
}

// `function` rises if `sign` is positive, and falls if not.
Estimate through(const Estimate& value, double sign, auto function) {
  Estimate result{function(value.estimate)};
  if (value.low) (sign > 0 ? result.low : result.high) = function(*value.low);
  if (value.high) (sign > 0 ? result.high : result.low) = function(*value.high);
  return result;
}

void reach_to(double value, Estimate& interval) {
  interval.low = std::min(*interval.low, value);
  interval.high = std::max(*interval.high, value);
}

// The errors of rough ratios add up along a chain, and those of the arms' own values do not.
void add_own_values(std::span<const Meeting> meetings, double sign,
                    std::vector<stats::MeasuredDifference>& differences) {
  constexpr double kDriftOfMachine = 0.1;
  const Meeting* first = nullptr;
  for (const Meeting& each : meetings) {
    if (!each.ratio || each.baseline_value <= 0) continue;
    if (first == nullptr) first = &each;
    if (each.baseline == first->baseline) continue;
    const double gap = sign * (std::log(each.baseline_value) - std::log(first->baseline_value));
    differences.push_back({first->baseline, each.baseline, {gap}, kDistrust * kDriftOfMachine});
  }
}

}  // namespace

Meeting meeting_of(const RankedArms& arms, const Experiment& comparison,
                   std::optional<double> baseline_value) {
  if (!baseline_value && comparison.reference) baseline_value = comparison.reference->metric_median;
  return {comparison.ranked.value_or(RankedFindings{}),
          static_cast<std::size_t>(arms.baseline.value()),
          static_cast<std::size_t>(arms.candidate),
          comparison.ratio,
          comparison.pairs,
          comparison.assessment == Verdict::measured && comparison.ratio && comparison.ratio->is_bounded(),
          comparison.change != Change::none_shown,
          is_solo(comparison.pairing),
          baseline_value.value_or(0)};
}

Standings::Standings(std::size_t alternatives, std::span<const Meeting> meetings, bool higher_is_better)
    : scale_(common_scale(meetings)),
      sign_(higher_is_better ? -1 : 1),
      fit_(alternatives, differences_of(meetings)),
      log_odds_against_(alternatives),
      stalls_(alternatives),
      has_won_(alternatives) {
  for (const Meeting& each : meetings) {
    if (alternatives >= kFewestForKnockOut)
      log_odds_against_[each.candidate] += std::log(each.odds_against_candidate.value_or(1));
    stalls_[each.baseline].add(each.stalls.reference);
    stalls_[each.candidate].add(each.stalls.subject);
  }
  for (const Stalls& own : stalls_) {
    const double runs = std::max<double>(own.runs, 1);
    const double cost = scale_ == Scale::ratio
                            ? std::max(std::log1p(own.as_fraction.sum / runs), -kLargestLog)
                            : own.in_unit.sum / runs;
    cost_of_stalls_.push_back(sign_ * cost);
  }
  if (!contradicted()) find_winners();
}

// If two are the best alike, the knock-out of either is an error.
bool Standings::has_long_odds(std::size_t alternative) const {
  constexpr double kOdds = 2 * kPartsOfErrorInKnockOut / kNewestEdition.gate.error_rate;
  return log_odds_against_[alternative] >= std::log(kOdds);
}

bool Standings::is_knocked_out(std::size_t alternative) const {
  if (!has_long_odds(alternative)) return false;
  bool is_first = true;
  for (std::size_t other = 0; other < has_won_.size(); ++other) {
    if (!are_connected(other, alternative) || fit_.position(other) >= fit_.position(alternative)) continue;
    if (gap_of_totals(other, alternative) > 0) return true;
    is_first = false;
  }
  return is_first;
}

double Standings::doubt_of_total(std::size_t alternative, bool to_the_worse) const {
  constexpr double kStandardErrors = 3;
  const Stalls& own = stalls_[alternative];
  const Excess& excess = scale_ == Scale::ratio ? own.as_fraction : own.in_unit;
  const double runs = std::max<double>(own.runs, 1);
  const double doubt =
      kStandardErrors * std::sqrt(to_the_worse == (sign_ > 0) ? excess.squares_above : excess.squares_below);
  return scale_ == Scale::ratio ? std::log1p(doubt / (runs + excess.sum)) : doubt / runs;
}

void Standings::find_winners() {
  std::map<std::size_t, std::vector<std::size_t>> groups;
  for (std::size_t each = 0; each < has_won_.size(); ++each) groups[fit_.group_of(each)].push_back(each);
  for (const auto& entry : groups) {
    const std::vector<std::size_t> order = best_first(entry.second);
    const auto is_out = [&](std::size_t each) {
      return is_knocked_out(each) ||
             std::ranges::any_of(order, [&](std::size_t other) { return is_shown_better(other, each); });
    };
    has_won_[order[0]] =
        order.size() > 1 && !is_out(order[0]) && std::all_of(order.begin() + 1, order.end(), is_out);
  }
}

Estimate Standings::gap(std::size_t from, std::size_t to) const {
  Estimate gap = fit_.between(from, to);
  if (gap.is_bounded()) reach_to(gap_of_totals(from, to), gap);
  if (has_won_[from]) gap.low = std::max(gap.low.value_or(0), 0.0);
  if (has_won_[to]) gap.high = std::min(gap.high.value_or(0), 0.0);
  return gap;
}

Estimate Standings::own_gap(const Meeting& meeting) const {
  const Ratio& ratio = *meeting.ratio;
  const auto gap_of = [&](double value) {
    if (scale_ == Scale::ratio)
      return sign_ * (value > 0 ? std::clamp(std::log(value), -kLargestLog, kLargestLog) : -kLargestLog);
    const double difference = ratio.scale == Scale::ratio ? (value - 1) * meeting.baseline_value : value;
    return sign_ * std::clamp(difference, -kLargestDifference, kLargestDifference);
  };
  if (!meeting.is_borne_out) return {gap_of(ratio.estimate)};
  Estimate own = through(ratio, sign_, gap_of);
  // The interval is for the typical pair. One that leads there, and trails in all, is not the better one.
  reach_to(gap_of(ratio.of_totals.value_or(ratio.estimate)), own);
  if (meeting.borrowed_check) reach_to(gap_of(meeting.borrowed_check->estimate), own);
  if (!meeting.shows_a_lead) reach_to(0, own);
  return own;
}

// The clip is about twice the noise of a pair. Where the bounds are wider than that explains, as with
// layouts, they count. Without bounds a meeting may rest on a hiccup, or on a pairing that misleads, and then
// it only places what no other does.
std::vector<stats::MeasuredDifference> Standings::differences_of(std::span<const Meeting> meetings) const {
  constexpr double kErrorsInInterval = 8;
  std::vector<stats::MeasuredDifference> differences;
  for (const Meeting& meeting : meetings) {
    if (!meeting.ratio) continue;
    const Estimate own = own_gap(meeting);
    const bool is_in_own_unit = meeting.ratio->scale == scale_;
    const double clip = meeting.ratio->clip.value_or(own.is_bounded() ? 0 : 1) *
                        (is_in_own_unit ? 1 : std::abs(meeting.baseline_value));
    double error = clip / std::sqrt(std::max<double>(meeting.pairs, 1));
    if (own.is_bounded()) {
      error = std::max(error, (*own.high - *own.low) / kErrorsInInterval);
    } else if ((!meeting.ran_solo && !meeting.is_checked()) || meeting.pairs < kPairsToPlace) {
      error *= kDistrust;
    }
    differences.push_back({meeting.baseline, meeting.candidate, own, error});
  }
  if (scale_ == Scale::ratio) add_own_values(meetings, sign_, differences);
  return differences;
}

std::vector<std::size_t> Standings::best_first(std::vector<std::size_t> alternatives) const {
  const auto key = [&](std::size_t each) {
    return std::pair(std::round(fit_.position(each) / kLeastGap * 2), each);
  };
  std::sort(alternatives.begin(), alternatives.end(), [&](auto a, auto b) { return key(a) < key(b); });
  return alternatives;
}

bool Standings::is_shown_better(std::size_t one, std::size_t other) const {
  const double size = std::max({1.0, std::abs(fit_.position(one)), std::abs(fit_.position(other))});
  return (has_won_[one] && one != other) || gap(one, other).above(kLeastGap * size);
}

Estimate Standings::ratio_of_gap(const Estimate& gap) const {
  return through(gap, sign_, [&](double value) {
    // Adding 0 turns -0 into 0.
    return scale_ == Scale::ratio ? std::exp(std::clamp(sign_ * value, -kLargestLog, kLargestLog))
                                  : sign_ * value + 0.0;
  });
}

}  // namespace assay
