#include "evidence/sections/change/followed_change.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/sections/cpu/share_interval.hpp"

namespace assay {
namespace {

// FROZEN, for FormerRules::changes_go_by_name.
FunctionMoves moves_of_independent_shares(const PerArm<ArmCharges>& charges, const CallTime& time,
                                          const Edition& edition) {
  FunctionMoves moves;
  for (const std::string& function : charged_functions(charges)) {
    FunctionMove& move = moves[function];
    PerArm<Estimate> shares;
    for (const Arm arm : kArms) {
      const ArmCharges& all = charges[arm];
      move.time_ns[arm] = all.ns(all.of(function).total());
      shares[arm] = share_interval(all.of(function).by_process, all.process_totals, all.samples, edition);
    }
    move.change_ns = change_interval(shares.reference, shares.subject, time);
  }
  return moves;
}

}  // namespace

std::optional<FollowedChange> follow_change(const CpuProfile& baseline, const CpuProfile& candidate,
                                            const CallTime& time,
                                            const std::vector<ComparedFunction>& compared,
                                            const Edition& edition) {
  if (!is_time(candidate.sampler.event) || baseline.sampler.event != candidate.sampler.event)
    return std::nullopt;
  const PerArm<double> call_ns{time.baseline_ns, time.baseline_ns * time.ratio.estimate};
  FollowedChange change{own_calls_of(baseline, candidate)};
  if (!edition.former.changes_go_by_name) change.renames = follow_renames(change.calls, compared);
  change.charges = charge_samples(change.calls, call_ns);
  for (const Arm arm : kArms) {
    if (change.charges[arm].samples == 0 || change.charges[arm].total == 0) return std::nullopt;
  }
  if (edition.former.changes_go_by_name) {
    change.moves = moves_of_independent_shares(change.charges, time, edition);
    return change;
  }
  change.moves = moves_between(change.charges, time);
  change.moved_work = follow_moved_work(change.calls, change.charges, change.moves);
  if (change.moved_work.empty()) return change;
  change.charges = charge_samples(change.calls, call_ns);
  change.moves = moves_between(change.charges, time);
  return change;
}

bool is_explained(const FollowedChange& change, const CallTime& time) {
  constexpr double kFewestSamples = 500;  // of each arm; a share of a half is then known to within 5 points
  constexpr double kWidestPartOfChange = 0.25;
  const double whole = std::abs(time.baseline_ns * (time.ratio.estimate - 1));
  const auto is_known_closely = [&](const auto& entry) {
    const FunctionMove& move = entry.second;
    return !move.stands_out || move.sampling_error_ns <= kWidestPartOfChange * whole;
  };
  return std::min(change.charges.reference.samples, change.charges.subject.samples) >= kFewestSamples &&
         account_for_change(change.moves, time) && std::ranges::all_of(change.moves, is_known_closely);
}

}  // namespace assay
