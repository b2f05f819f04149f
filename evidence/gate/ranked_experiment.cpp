#include "evidence/gate/ranked_experiment.hpp"

#include <algorithm>
#include <utility>

#include "evidence/gate/assessment.hpp"
#include "evidence/gate/loop_check.hpp"
#include "evidence/gate/pairing.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/solo_witness.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

bool solo_pairs_clear(const Observations& observations, const Edition& edition, Pairing pairing) {
  return has_enough_solo_pairs(observations, edition, pairing) &&
         !solo_ratio_is_in_doubt(observations, edition, pairing);
}

// Odds that nothing backs may still lower the product that they go into.
std::optional<double> odds_against_candidate(const Observations& observations, const Edition& edition,
                                             const Experiment& comparison, bool is_backed) {
  const auto odds =
      odds_against_subject(*observations.comparison, observations.plan.metric, comparison.pairing, edition);
  if (!odds) return std::nullopt;
  const double own = *odds * choose_pairing(observations, edition).share_of_error;
  const Worsening worsening = worsening_of(comparison);
  const bool trails = std::min(worsening.value.estimate, worsening.of_totals) > worsening.none;
  return is_backed && trails ? own : std::min(own, 1.0);
}

}  // namespace

void assess_for_ranking(const Observations& observations, const Edition& edition, Experiment& comparison) {
  comparison.max_slowdown.reset();
  comparison.more_time_to_decide_s.reset();
  comparison.assessment = Verdict::inconclusive;
  const Change shown = std::exchange(comparison.change, Change::none_shown);
  if (!comparison.ratio) return;

  const Pairing pairing = comparison.pairing;
  const bool is_valid = !validity_problem(observations, edition, pairing);
  const LoopCheck loops = check_loops(observations, edition, comparison);
  const SoloWitness witness = hear_solo_pairs(observations, edition, pairing);
  const bool pairing_holds =
      is_valid && solo_pairs_clear(observations, edition, pairing) && !witness.disputes;
  const auto is_backed = [&](Verdict direction) {
    return pairing_holds && loops.backs(direction) && witness.backs(direction);
  };
  RankedFindings& findings = comparison.ranked.emplace();
  if (is_valid && loops.agrees) findings.unbroken_ratio = loops.unbroken_ratio;
  if (observations.identity.ranking->top == 1) {
    findings.odds_against_candidate =
        odds_against_candidate(observations, edition, comparison, is_backed(Verdict::regression));
  }
  if (!comparison.ratio->is_bounded() || !pairing_holds) return;
  findings.lacks_only_loop_check = may_borrow_loop_check(observations, pairing);
  if (!loops.agrees) return;

  comparison.assessment = Verdict::measured;
  if (observations.comparison->loops == Loops::unbroken && comparison.ratio->scale == Scale::ratio)
    findings.unbroken_ratio = *comparison.ratio;
  if (is_backed(shown == Change::faster ? Verdict::pass : Verdict::regression)) comparison.change = shown;
}

bool may_borrow_loop_check(const Observations& observations, Pairing pairing) {
  const ExperimentLog& log = *observations.comparison;
  return log.loops == Loops::restarted && !log.unbroken_checks && !needs_solo_witness(observations, pairing);
}

bool ranking_needs_solo_pair(const Observations& observations, const Edition& edition, Pairing pairing) {
  constexpr std::size_t kFinePairsBetween = 3;
  if (!is_ranked_comparison(observations) || is_solo(pairing)) return false;
  const std::vector<Pair>& pairs = observations.comparison->pairs;
  // The checks compare a solo pair with the fine one before it.
  if (pairs.empty() || pairs.back().pairing != pairing) return false;
  const auto fine = static_cast<std::size_t>(std::ranges::count(pairs, pairing, &Pair::pairing));
  const std::size_t solo = pairs.size() - fine;
  if (solo < edition.checks.solo_pairs_to_clear) return fine > solo * kFinePairsBetween;
  return solo <= edition.checks.solo_pairs_to_condemn && !solo_pairs_clear(observations, edition, pairing);
}

}  // namespace assay
