#include "evidence/sections/replay/hotspots.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/sections/cpu/attribution.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostHotspots = 20;
constexpr double kLeastHotPercent = 2;

// Offsets move with every build, and an overload shows its parameters only if another was sampled too.
CpuProfile with_lasting_names(CpuProfile profile) {
  for (ProfileFrame& frame : profile.frames) {
    if (!frame.named) frame.function = "[unnamed]";
    frame.parameters.reset();
    frame.module.reset();
  }
  return profile;
}

std::vector<Hotspot> hotspots_of(const CpuProfile& profile, const Edition& edition) {
  check_profile(profile);
  std::vector<Hotspot> hotspots;
  for (const AttributionRow& row : hottest(attribute(with_lasting_names(profile), edition), kMostHotspots)) {
    const Estimate& share = row.self_share_percent;
    hotspots.push_back({row.symbol, share.estimate, share.low.value_or(0), share.high.value_or(100)});
  }
  return hotspots;
}

// A function that is not listed has no more than the least that is, nor than the listed ones leave.
Estimate share_among(const std::vector<Hotspot>& hotspots, const std::string& function) {
  double least = 100;
  double left = 100;
  for (const Hotspot& each : hotspots) {
    if (each.function == function) return {each.percent, each.low_percent, each.high_percent};
    least = std::min(least, each.high_percent);
    left -= each.low_percent;
  }
  return {0, 0, std::max(std::min(least, left), 0.0)};
}

// The original claims no more than its interval, and no replay can narrow that.
ReplayedHotspot replayed_hotspot(const std::string& function, const Estimate& then, const Estimate& now,
                                 double tolerance) {
  const double least = *then.low - 100 * tolerance;
  const double most = *then.high + 100 * tolerance;
  Reproduction outcome = Reproduction::inconclusive;
  if (now.estimate >= least && now.estimate <= most) outcome = Reproduction::reproduced;
  if (now.below(least) || now.above(most)) outcome = Reproduction::not_reproduced;
  return {function, then, now, outcome};
}

// Of those that agree the hottest says most, and of the others the one that moved furthest.
auto importance_of(const ReplayedHotspot& row) {
  const double then = row.original_percent.estimate;
  const double moved = std::abs(row.replayed_percent.estimate - then);
  return std::pair(row.outcome, row.outcome == Reproduction::reproduced ? then : moved);
}

}  // namespace

std::optional<std::vector<Hotspot>> hotspots_to_replay(const Observations& original, const Edition& edition) {
  constexpr std::int64_t kFewestSamples = 100;
  const std::optional<CpuProfile>& profile = original.arms.subject.cpu_profile;
  if (original.comparison || !profile) return std::nullopt;
  std::int64_t samples = 0;
  for (const StackTotal& total : stack_totals(*profile)) samples += total.hits;
  return samples >= kFewestSamples ? std::optional(hotspots_of(*profile, edition)) : std::nullopt;
}

void judge_hotspots(const std::vector<Hotspot>& original, const std::optional<CpuProfile>& replayed,
                    const Edition& edition, Replay& replay) {
  const std::vector<Hotspot> own = replayed ? hotspots_of(*replayed, edition) : std::vector<Hotspot>{};
  std::vector<ReplayedHotspot>& rows = replay.hotspots.emplace();
  for (const auto* hotspots : {&original, &own}) {
    for (const Hotspot& each : *hotspots) {
      if (own.empty() || each.percent < kLeastHotPercent ||
          std::ranges::count(rows, each.function, &ReplayedHotspot::function) > 0)
        continue;
      rows.push_back(replayed_hotspot(each.function, share_among(original, each.function),
                                      share_among(own, each.function), replay.tolerance));
    }
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto& a, const auto& b) { return importance_of(a) > importance_of(b); });
  replay.figure_outcome = replay.outcome;
  replay.hotspots_outcome = own.empty()    ? Reproduction::inconclusive
                            : rows.empty() ? Reproduction::reproduced
                                           : rows.front().outcome;
  replay.outcome = std::max(replay.outcome, *replay.hotspots_outcome);
}

}  // namespace assay
