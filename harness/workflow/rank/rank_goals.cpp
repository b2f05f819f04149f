// What the rounds of a ranking are planned from.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "evidence/gate/assessment.hpp"
#include "evidence/gate/ranked_experiment.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/studies/ranking/borrowed_checks.hpp"
#include "evidence/studies/ranking/make_ranking.hpp"
#include "harness/workflow/rank/rounds.hpp"

namespace assay {
namespace {

// From the steps between successive pairs, since three pairs give too low a deviation from their median.
double scatter_of(const stats::Values& values) {
  constexpr double kMedianStepOfNormal = 0.954;
  stats::Values steps;
  for (std::size_t i = 1; i < values.size(); ++i) steps.push_back(std::abs(values[i] - values[i - 1]));
  return steps.empty() ? 0 : stats::median(steps) / kMedianStepOfNormal;
}

stats::Values relative_changes(const Observations& so_far, const PairedValues& values, Pairing pairing) {
  const auto [least_reference, most_reference] = std::ranges::minmax(values.reference);
  const auto [least_subject, most_subject] = std::ranges::minmax(values.subject);
  if (least_reference > 0 && least_subject > 0)
    return pair_log_ratios(*so_far.comparison, values, so_far.plan.metric, pairing, kNewestEdition);
  const double size = std::max({most_reference, most_subject, -least_reference, -least_subject, 1e-100});
  stats::Values changes;
  for (std::size_t i = 0; i < values.pairs.size(); ++i)
    changes.push_back((values.subject[i] - values.reference[i]) / size);
  return changes;
}

std::optional<bool> have_restarts_held(const ExperimentLog& log, const Experiment& comparison) {
  if (log.abandoned_restarts) return false;
  const bool has_agreed =
      log.loops == Loops::restarted && comparison.ranked && comparison.ranked->unbroken_ratio;
  return has_agreed ? std::optional(true) : std::nullopt;
}

// One check that fails may be the partner's fault, or the machine's, and unbroken loops are dear.
bool restarts_mislead_about(std::size_t alternative, std::span<const Bout> bouts) {
  int failed = 0;
  int held = 0;
  for (const Bout& bout : bouts) {
    if (bout.baseline != alternative && bout.candidate != alternative) continue;
    if (bout.calls_differ[bout.baseline == alternative ? Arm::reference : Arm::subject]) return true;
    if (bout.restarts_held) ++(*bout.restarts_held ? held : failed);
  }
  return failed >= 2 && held == 0;
}

// Unless there are few alternatives, most pairs of them never meet. Three experiments for each get four
// fifths of the error rate, and any later ones ever less of the rest.
std::int64_t parts_of_intervals_error(std::int64_t alternatives, std::int64_t earlier) {
  const std::int64_t usual = 3 * alternatives;
  const std::int64_t usual_size = (5 * usual + 3) / 4;
  if (const std::int64_t all = alternatives * (alternatives - 1) / 2; all <= usual_size)
    return std::max<std::int64_t>(all, 1);
  return earlier < usual ? usual_size : (5 * earlier * (earlier + 1) + usual - 1) / usual;
}

}  // namespace

std::int64_t suite_size_of_experiment(std::size_t alternatives, std::optional<std::int64_t> top,
                                      std::size_t earlier) {
  return parts_of_intervals_error(static_cast<std::int64_t>(alternatives),
                                  static_cast<std::int64_t>(earlier)) *
         (is_knock_out(alternatives, top) ? kPartsOfErrorInKnockOut : 1);
}

Bout bout_of(const Observations& so_far, bool can_go_on) {
  const ExperimentLog& log = *so_far.comparison;
  const Experiment comparison = assess_experiment(so_far, kNewestEdition);
  const PairedValues values = paired_values(log.pairs, so_far.plan.metric, comparison.pairing);
  const bool has_pairs = !values.pairs.empty();
  Meeting meeting =
      meeting_of(*so_far.identity.ranking, comparison, has_pairs ? stats::median(values.reference) : 1);
  meeting.stalls = stalls_in(so_far, comparison.pairing);
  return {std::move(meeting),
          has_pairs ? scatter_of(relative_changes(so_far, values, comparison.pairing)) : 0,
          Seconds(comparison.duration_s),
          comparison.solo_pairs > 0,
          log.timing == Timing::process && can_have_slow_mode(so_far.plan.metric),
          can_go_on,
          log.loops == Loops::unbroken,
          may_borrow_loop_check(so_far, comparison.pairing),
          have_restarts_held(log, comparison)};
}

Restarts restarts_in(Matchup two, std::span<const Bout> bouts) {
  if (restarts_mislead_about(two.baseline, bouts) || restarts_mislead_about(two.candidate, bouts))
    return Restarts::refuted;
  const auto own = std::ranges::find(bouts, two, &Bout::matchup);
  if (own == bouts.end() || !own->may_borrow_check) return Restarts::unchecked;
  const auto check = borrow_loop_check(*own, std::vector<Meeting>(bouts.begin(), bouts.end()));
  if (!check) return Restarts::unchecked;
  // Its interval has to reach the borrowed ratio, so from then on more pairs would not narrow it.
  const bool check_sets_bound = own->lacks_only_loop_check &&
                                (own->ratio->above(check->estimate) || own->ratio->below(check->estimate));
  return check_sets_bound ? Restarts::unchecked : Restarts::vouched_for;
}

RankGoals goals_of(const std::vector<AlternativeFacts>& alternatives, const Plan& plan,
                   std::optional<std::int64_t> top) {
  RankGoals goals{.top = static_cast<std::size_t>(top.value_or(kMostAlternatives)),
                  .higher_is_better = plan.metric.higher_is_better(),
                  .has_fixed_pairs = plan.pairs.has_value(),
                  .is_knock_out = is_knock_out(alternatives.size(), top),
                  .width_of_tie = plan.time_s ? 0.0025 : 0.01,
                  .width_of_ratio = plan.time_s ? 0.005 : 0.03,
                  .part_of_ratio = plan.time_s ? 0.02 : 0.15};
  if (plan.precision) {
    goals.width_of_tie = goals.width_of_ratio = std::log1p(*plan.precision);
    goals.part_of_ratio = 0;
  }
  // Whoever asks for the best few means the best of all.
  const std::vector<SweepMember> members = top ? std::vector<SweepMember>{} : sweep_members_of(alternatives);
  goals.contests = contests_of(members);
  for (const SweepLayout& sweep : lay_out_sweeps(members)) {
    for (const CurveLayout& curve : sweep.curves) {
      for (std::size_t i = 1; i < curve.points.size() && !curve.is_level(); ++i)
        goals.neighbours.push_back({curve.points[i - 1].member, curve.points[i].member});
    }
  }
  goals.narrows_rows = goals.contests.empty() || plan.precision;
  if (goals.contests.empty()) {
    std::vector<std::size_t>& all = goals.contests.emplace_back(alternatives.size());
    std::iota(all.begin(), all.end(), 0);
  }
  return goals;
}

}  // namespace assay
