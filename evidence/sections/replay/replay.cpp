#include "evidence/sections/replay/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/stats/unpaired.hpp"

namespace assay {
namespace {

bool is_divisible(const std::optional<Figure>& figure) {
  return figure && figure->estimate > 0 && !figure->logs.empty();
}

// The records' own intervals allow for stopping at any moment, and are too wide to tell two of them apart. A
// replay's size is fixed beforehand, so the pairs themselves are compared.
Estimate quotient_of(const Figure& original, const Figure& replayed, double level, const Edition& edition) {
  const Estimate pairs = stats::unpaired_difference(original.logs, replayed.logs, 1 - level);
  Estimate logarithm{std::log(replayed.estimate) - std::log(original.estimate)};
  if (std::min(original.logs.size(), replayed.logs.size()) >= edition.gate.fewest_for_quotient) {
    logarithm.low = std::min(*pairs.low, logarithm.estimate);
    logarithm.high = std::max(*pairs.high, logarithm.estimate);
  }
  return stats::exponential_of(logarithm);
}

Reproduction outcome_of(const Estimate& quotient, double tolerance, double drift) {
  constexpr double kSlack = 1e-12;  // equal counts reproduce at a tolerance of 0, whatever the rounding
  const double limit = 1 + tolerance + kSlack;
  if (quotient.at_least(1 / limit) && quotient.at_most(limit)) return Reproduction::reproduced;
  const double far = std::max(limit, 1 + drift);
  if (quotient.above(far) || quotient.below(1 / far)) return Reproduction::not_reproduced;
  return Reproduction::inconclusive;
}

// Counts that agree end an experiment before it has the pairs for `quotient_of`, and need none.
void judge_by_own_bounds(const BoundedChange& original, const BoundedChange& replayed, Replay& replay) {
  const bool are_counted = original.is_counted && replayed.is_counted;
  if (replay.quotient && original.low > 0 && (are_counted || !replay.quotient->is_bounded())) {
    const Estimate quotient{replay.quotient->estimate, replayed.low / original.high,
                            replayed.high / original.low};
    if (!std::isfinite(*quotient.low) || !std::isfinite(*quotient.high)) return;
    replay.quotient = quotient;
    replay.method = "bounds/1";
    replay.outcome = outcome_of(quotient, replay.tolerance, 0);
  } else if (!replay.quotient && are_counted) {
    const double part = original.estimate == 0 ? 0 : replayed.estimate / original.estimate;
    replay.outcome = original.estimate == replayed.estimate
                         ? Reproduction::reproduced
                         : outcome_of({part, part, part}, replay.tolerance, 0);
    replay.settled_by = ReplayGround::exact_changes;
  }
}

void overrule(Reproduction outcome, ReplayGround ground, Replay& replay) {
  if (replay.quotient && !replay.figure_outcome) replay.figure_outcome = replay.outcome;
  replay.outcome = outcome;
  replay.settled_by = ground;
}

}  // namespace

Replay assess_replay(const ReplayFacts& original, const std::optional<Figure>& figure,
                     const Circumstances& circumstances, const Edition& edition) {
  Replay replay{.original_digest = original.original_digest,
                .original_run_id = original.original_run_id,
                .tolerance = original.tolerance,
                .differences = changed_facts(original.circumstances, circumstances)};
  if (!is_divisible(original.figure) || !is_divisible(figure) || figure->kind != original.figure->kind)
    return replay;
  replay.figure = figure->kind;
  replay.original = original.figure->estimate;
  replay.replayed = figure->estimate;
  replay.quotient = quotient_of(*original.figure, *figure, replay.level, edition);
  // Each ratio cancels the machine's speed at its own moment. Two times do not.
  if (figure->kind == FigureKind::time && !edition.former.replays_judge_overhead)
    replay.drift = edition.gate.replay_drift;
  replay.outcome = outcome_of(*replay.quotient, replay.tolerance, replay.drift.value_or(0));
  return replay;
}

void judge_conclusions(const Concluded& original, const Concluded& replayed, Replay& replay) {
  const auto& then = original.change;
  const auto& now = replayed.change;
  const bool are_comparable = then && now && then->is_difference == now->is_difference;
  if (are_comparable) judge_by_own_bounds(*then, *now, replay);
  if (!original.regressed || !replayed.regressed) return;

  replay.same_verdict = *original.regressed == *replayed.regressed;
  if (!*replay.same_verdict)
    return overrule(Reproduction::not_reproduced, ReplayGround::opposite_verdicts, replay);
  // A gate stops once it has decided, often with bounds wider than the tolerance. It claims no more than
  // those.
  const bool is_as_claimed = are_comparable && then->low <= now->estimate && now->estimate <= then->high;
  if (is_as_claimed && replay.outcome == Reproduction::inconclusive)
    overrule(Reproduction::reproduced, ReplayGround::original_interval, replay);
}

}  // namespace assay
