#pragma once

// What the experiments between alternatives say of their order. The runner asks this what to measure next, so
// it stops for the very reasons that the ranking gives.

#include "evidence/gate/experiment.hpp"
#include "evidence/observation/ranked_arms.hpp"
#include "evidence/stats/differences.hpp"

namespace assay {

// Their median drops a hiccup, and they end before a benchmark's first unbroken check.
inline constexpr std::int64_t kPairsToPlace = 3;

// One experiment, as far as it has come. The arms are indices of alternatives.
struct Meeting {
  std::size_t baseline = 0;
  std::size_t candidate = 0;
  std::optional<Ratio> ratio;  // absent without a pair
  std::int64_t pairs = 0;
  bool is_borne_out = false;  // its checks hold, so that its bounds count
  bool shows_a_lead = false;  // and they back the side of 1 that its interval lies on
  bool ran_solo = false;      // so that no check can refute it
  double baseline_value = 1;  // puts a ratio on the scale of differences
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

  // These need connected alternatives.

  // By their estimates, and in the given order where those are equal.
  std::vector<std::size_t> best_first(std::vector<std::size_t> alternatives) const;
  Estimate gap(std::size_t from, std::size_t to) const { return fit_.between(from, to); }
  bool is_shown_better(std::size_t one, std::size_t other) const;
  // The value of `to` over that of `from`, or less it.
  Estimate ratio(std::size_t from, std::size_t to) const { return ratio_of_gap(gap(from, to)); }

  // From the baseline to the candidate, by this meeting alone. Needs its ratio. The bounds reach to its
  // totals, and to 0 unless it shows a lead.
  Estimate own_gap(const Meeting& meeting) const;
  Estimate ratio_of_gap(const Estimate& gap) const;

 private:
  std::vector<stats::MeasuredDifference> differences_of(std::span<const Meeting> meetings) const;

  Scale scale_;
  double sign_;
  stats::FittedDifferences fit_;
};

}  // namespace assay
