#include "evidence/gate/ranked_experiment.hpp"

#include <algorithm>
#include <utility>

#include "evidence/gate/assessment.hpp"
#include "evidence/gate/loop_check.hpp"
#include "evidence/gate/pairing.hpp"
#include "evidence/gate/solo_witness.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

bool solo_pairs_clear(const Observations& observations, const Edition& edition, Pairing pairing) {
  return has_enough_solo_pairs(observations, edition, pairing) &&
         !solo_ratio_is_in_doubt(observations, edition, pairing);
}

}  // namespace

void assess_for_ranking(const Observations& observations, const Edition& edition, Experiment& comparison) {
  comparison.max_slowdown.reset();
  comparison.more_time_to_decide_s.reset();
  comparison.assessment = Verdict::inconclusive;
  const Change shown = std::exchange(comparison.change, Change::none_shown);
  if (!comparison.ratio || !comparison.ratio->is_bounded()) return;

  const Pairing pairing = comparison.pairing;
  if (validity_problem(observations, edition, pairing) || !solo_pairs_clear(observations, edition, pairing))
    return;
  const LoopCheck loops = check_loops(observations, edition, comparison);
  const SoloWitness witness = hear_solo_pairs(observations, edition, pairing);
  if (!loops.agrees || witness.disputes) return;
  comparison.assessment = Verdict::measured;
  const Verdict direction = shown == Change::faster ? Verdict::pass : Verdict::regression;
  if (loops.backs(direction) && witness.backs(direction)) comparison.change = shown;
}

bool ranking_needs_solo_pair(const Observations& observations, const Edition& edition, Pairing pairing) {
  constexpr std::size_t kFinePairsBetween = 4;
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
