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

}  // namespace assay
