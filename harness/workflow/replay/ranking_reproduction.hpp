#pragma once

// Whether a ranking that was measured again has the order and the ratios of its original.

#include "evidence/sections/replay/replay.hpp"
#include "evidence/studies/ranking/ranking.hpp"

namespace assay {

// That one alternative was shown to be better than another.
struct RankedLead {
  std::string better;
  std::string worse;
};

// An alternative's ratio to the original's best, then and now; or its difference.
struct RepeatedRatio {
  std::string name;
  double original = 0;
  std::optional<double> replayed;
  bool is_within_tolerance = false;
};

struct RankingReproduction {
  // Reproduced if every lead of the original is shown again, and not if one is shown the other way round.
  Reproduction order = Reproduction::inconclusive;
  std::int64_t leads = 0;
  std::vector<RankedLead> reversed;
  std::vector<RankedLead> unconfirmed;

  // The worst outcome of the experiments. Small shifts add up along a chain of them, so every row's estimate
  // has to be within the tolerance as well.
  Reproduction ratios = Reproduction::inconclusive;
  std::vector<RepeatedRatio> rows;  // in the original's order

  Reproduction outcome() const { return std::max(order, ratios); }
};

// Alternatives are known by their names. `experiments` has the outcome of each that gave the original bounds.
RankingReproduction judge_reproduction(const Ranking& original, const Ranking& replayed,
                                       const std::vector<Reproduction>& experiments, double tolerance);

// An original stops as soon as it shows a lead, so as many pairs again would often just miss it. These are
// enough to halve an interval that only just left out 1.
std::int64_t pairs_to_show_again(const Estimate& ratio, std::int64_t pairs);

std::string reproduction_text(const RankingReproduction& reproduction, Scale scale);

}  // namespace assay
