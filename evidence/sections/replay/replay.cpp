#include "evidence/sections/replay/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/stats/unpaired.hpp"

namespace assay {
namespace {

// Timings that happen to agree in two or three pairs say little about their scatter.
constexpr std::size_t kFewestForQuotient = 4;

bool is_divisible(const std::optional<Figure>& figure) {
  return figure && figure->estimate > 0 && !figure->logs.empty();
}

// The records' own intervals allow for stopping at any moment, and are too wide to tell two of them apart. A
// replay's size is fixed beforehand, so the pairs themselves are compared.
Estimate quotient_of(const Figure& original, const Figure& replayed, double level) {
  const Estimate pairs = stats::unpaired_difference(original.logs, replayed.logs, 1 - level);
  Estimate logarithm{std::log(replayed.estimate) - std::log(original.estimate)};
  if (std::min(original.logs.size(), replayed.logs.size()) >= kFewestForQuotient) {
    logarithm.low = std::min(*pairs.low, logarithm.estimate);
    logarithm.high = std::max(*pairs.high, logarithm.estimate);
  }
  return stats::exponential_of(logarithm);
}

Reproduction outcome_of(const Estimate& quotient, double tolerance) {
  constexpr double kSlack = 1e-12;  // equal counts reproduce at a tolerance of 0, whatever the rounding
  const double limit = 1 + tolerance + kSlack;
  if (quotient.at_least(1 / limit) && quotient.at_most(limit)) return Reproduction::reproduced;
  if (quotient.above(limit) || quotient.below(1 / limit)) return Reproduction::not_reproduced;
  return Reproduction::inconclusive;
}

std::string both_readings(const Replay& replay) {
  const auto shown = replay.figure == FigureKind::time ? format_ns : format_change;
  const char* name = replay.figure == FigureKind::change     ? "The change"
                     : replay.figure == FigureKind::overhead ? "The profiler's overhead"
                                                             : "The median call";
  return fmt::format("{} read {} then and {} now", name, shown(*replay.original), shown(*replay.replayed));
}

std::string quotient_against_tolerance(const Replay& replay) {
  const Estimate& quotient = *replay.quotient;
  if (!quotient.is_bounded()) {
    return fmt::format("an interval for their quotient needs {} pairs in each", kFewestForQuotient);
  }
  const char* place = replay.outcome == Reproduction::reproduced       ? "within"
                      : replay.outcome == Reproduction::not_reproduced ? "wholly outside"
                                                                       : "partly outside";
  return fmt::format("their quotient is {:.3f} ({:.3f} to {:.3f}), {} the tolerance of {:g}%",
                     quotient.estimate, *quotient.low, *quotient.high, place, replay.tolerance * 100);
}

}  // namespace

Replay assess_replay(const ReplayFacts& original, const std::optional<Figure>& figure,
                     const Circumstances& circumstances) {
  Replay replay{.original_digest = original.original_digest,
                .original_run_id = original.original_run_id,
                .tolerance = original.tolerance,
                .differences = changed_facts(original.circumstances, circumstances)};
  if (!is_divisible(original.figure) || !is_divisible(figure) || figure->kind != original.figure->kind)
    return replay;
  replay.figure = figure->kind;
  replay.original = original.figure->estimate;
  replay.replayed = figure->estimate;
  replay.quotient = quotient_of(*original.figure, *figure, replay.level);
  replay.outcome = outcome_of(*replay.quotient, replay.tolerance);
  return replay;
}

std::string conclude_replay(const Replay& replay) {
  constexpr std::array kOutcomes{"reproduces it", "is inconclusive", "does not reproduce it"};
  const std::string opening =
      fmt::format("This replay of the record {} {}.", abbreviate(replay.original_digest, 13),
                  kOutcomes[static_cast<std::size_t>(replay.outcome)]);
  if (!replay.quotient) return opening + " The two have no figure in common that can be divided.";
  const std::string differences =
      replay.differences.empty()
          ? "Host, build and inputs are the same"
          : "Host, build and inputs show " + counted(std::ssize(replay.differences), "difference");
  return fmt::format("{} {}; {}. {}.", opening, both_readings(replay), quotient_against_tolerance(replay),
                     differences);
}

}  // namespace assay
