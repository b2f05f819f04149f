#pragma once

// Decides which experiments of a ranking run next. It starts no process and reads no clock. Whatever it
// decides, the bounds hold: each experiment's are valid whenever it stops, and its share of the error rate is
// fixed before it begins.

#include "evidence/base/units.hpp"
#include "evidence/observation/observations.hpp"
#include "evidence/studies/ranking/ranking.hpp"
#include "evidence/studies/ranking/standings.hpp"
#include "harness/runner/pacer.hpp"

namespace assay {

// The `suite_size` of a ranking's comparison that begins after `earlier` others. However many there are, the
// reciprocals add up to at most 1, or to the intervals' part in a knock-out.
std::int64_t suite_size_of_experiment(std::size_t alternatives, std::optional<std::int64_t> top,
                                      std::size_t earlier);

struct Matchup {
  std::size_t baseline = 0;
  std::size_t candidate = 0;

  bool operator==(const Matchup&) const = default;
  bool is_of(std::size_t one, std::size_t other) const {
    return std::minmax(baseline, candidate) == std::minmax(one, other);
  }
};

// An experiment that has begun.
struct Bout : Meeting {
  double scatter = 0;  // of one pair, as a fraction
  Seconds spent{};
  bool has_solo_pair = false;
  bool looks_for_slow_modes = false;  // since it measures whole processes, and they can have one
  bool can_go_on = true;
  bool runs_unbroken_loops = false;
  bool may_borrow_check = false;
  std::optional<bool> restarts_held;  // once its own checks have agreed or refuted
  PerArm<bool> calls_differ;          // so grossly that no change in the machine explains it

  Matchup matchup() const { return {baseline, candidate}; }
};

// `so_far` is a ranked comparison's, and has not failed.
Bout bout_of(const Observations& so_far, bool can_go_on);

// For the next sitting of this experiment, which need not have begun.
Restarts restarts_in(Matchup two, std::span<const Bout> bouts);

// What a ranking is to find out. Widths are those of an interval on each side of its estimate, as log ratios.
struct RankGoals {
  std::vector<std::vector<std::size_t>> contests;  // the alternatives of each are to be put in order
  std::vector<Matchup> neighbours;                 // on a sweep's curves
  std::size_t top = kMostAlternatives;
  bool higher_is_better = false;
  bool has_fixed_pairs = false;
  bool is_knock_out = false;
  bool narrows_rows = true;   // their ratios to the best
  double width_of_tie = 0;    // at which two that are not told apart are left alone
  double width_of_ratio = 0;  // at which a ratio is known well enough
  double part_of_ratio = 0;   // the same as a part of its logarithm, where that is wider
};

RankGoals goals_of(const std::vector<AlternativeFacts>& alternatives, const Plan& plan,
                   std::optional<std::int64_t> top);

// How much is still attempted, as time runs out.
enum class Aim {
  first_pairs,  // of the experiments that have begun
  places,       // a pair for each alternative
  intervals,    // bounds between all of them
  goals
};

// The experiments to take a little further, or to begin. Empty once the aim is met, or out of reach. `bouts`
// are those between the alternatives that are `running`.
std::vector<Matchup> next_round(const RankGoals& goals, Aim aim, const std::vector<bool>& running,
                                std::span<const Bout> bouts);

}  // namespace assay
