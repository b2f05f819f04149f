#pragma once

// What the experiments between alternatives say of their order. The runner asks this what to measure next, so
// it stops for the very reasons that the ranking gives.

#include "evidence/gate/experiment.hpp"
#include "evidence/observation/ranked_arms.hpp"
#include "evidence/stats/descriptive.hpp"
#include "evidence/stats/differences.hpp"
#include "evidence/studies/ranking/stalls.hpp"

namespace assay {

// Their median drops a hiccup, and they end before a benchmark's first unbroken check.
inline constexpr std::int64_t kPairsToPlace = 3;

// To find only the winner, no two losers need be told apart, and only the true best can be knocked out
// wrongly. So that has half of the error rate, however many there are, and the intervals share the other
// half.
inline constexpr std::size_t kFewestForKnockOut = 3;
inline constexpr std::int64_t kPartsOfErrorInKnockOut = 2;
inline bool is_knock_out(std::size_t alternatives, std::optional<std::int64_t> top) {
  return top == 1 && alternatives >= kFewestForKnockOut;
}

// One experiment, as far as it has come. The arms are indices of alternatives.
struct Meeting : RankedFindings {
  std::size_t baseline = 0;
  std::size_t candidate = 0;
  std::optional<Ratio> ratio;  // absent without a pair
  std::int64_t pairs = 0;
  bool is_borne_out = false;  // its checks hold, so that its bounds count
  bool shows_a_lead = false;  // and they back the side of 1 that its interval lies on
  bool ran_solo = false;      // so that no check can refute it
  double baseline_value = 1;  // puts a ratio on the scale of differences
  std::optional<Estimate> borrowed_check;
  PerArm<Stalls> stalls;

  // Whether all checks hold, even if it has too few pairs for bounds.
  bool is_checked() const { return is_borne_out || odds_against_candidate > 1; }
};

// `comparison` is a ranked one. Without `baseline_value` it needs its arms' summaries.
Meeting meeting_of(const RankedArms& arms, const Experiment& comparison,
                   std::optional<double> baseline_value = {});

// A gap is a log ratio, or a difference if that is the scale, turned so that more is worse.
class Standings {
 public:
  // Meetings without a ratio are passed over.
  Standings(std::size_t alternatives, std::span<const Meeting> meetings, bool higher_is_better);

  Scale scale() const { return scale_; }
  bool are_connected(std::size_t one, std::size_t other) const {
    return fit_.group_of(one) == fit_.group_of(other);
  }

  // The baseline and the candidate of a meeting that the others contradict, if there is one.
  std::optional<std::pair<std::size_t, std::size_t>> contradicted() const { return fit_.contradicted(); }

  // Whether the odds against it, over all its meetings as the candidate, rule it out as the best. Among many
  // that are alike some are ruled out by chance, so this is no claim until only one is left. It is spared if
  // stalls put all that are ahead of it behind it in total.
  bool is_knocked_out(std::size_t alternative) const;
  // Whether it is shown to lead all that it is connected with.
  bool has_won(std::size_t alternative) const { return has_won_[alternative]; }

  // Its runs in which a stall would have been seen.
  std::int64_t runs_of(std::size_t alternative) const { return stalls_[alternative].runs; }
  // How much worse, or better, its total may be than it seems, if chance has kept the like of its stalls
  // rare.
  double doubt_of_total(std::size_t alternative, bool to_the_worse) const;

  // These need connected alternatives.

  // By their estimates, and in the given order where those are equal.
  std::vector<std::size_t> best_first(std::vector<std::size_t> alternatives) const;
  // Its bounds reach to the gap of the totals. Between a winner and another, it may have no bound but 0.
  Estimate gap(std::size_t from, std::size_t to) const;
  // With the stalls that each has had in any meeting.
  double gap_of_totals(std::size_t from, std::size_t to) const { return total_of(to) - total_of(from); }
  bool is_shown_better(std::size_t one, std::size_t other) const;
  // The value of `to` over that of `from`, or less it.
  Estimate ratio(std::size_t from, std::size_t to) const { return ratio_of_gap(gap(from, to)); }

  // From the baseline to the candidate, by this meeting alone. Needs its ratio. The bounds reach to its
  // totals and a borrowed check, and to 0 unless it shows a lead.
  Estimate own_gap(const Meeting& meeting) const;
  Estimate ratio_of_gap(const Estimate& gap) const;

 private:
  std::vector<stats::MeasuredDifference> differences_of(std::span<const Meeting> meetings) const;
  double total_of(std::size_t alternative) const {
    return fit_.position(alternative) + cost_of_stalls_[alternative];
  }
  bool has_long_odds(std::size_t alternative) const;
  void find_winners();

  Scale scale_;
  double sign_;
  stats::FittedDifferences fit_;
  stats::Values log_odds_against_;  // by alternative
  std::vector<Stalls> stalls_;
  stats::Values cost_of_stalls_;  // as a gap
  std::vector<bool> has_won_;
};

}  // namespace assay
