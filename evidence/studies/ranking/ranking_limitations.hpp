#pragma once

#include "evidence/record/record.hpp"
#include "evidence/studies/ranking/ranking.hpp"
#include "evidence/studies/ranking/standings.hpp"

namespace assay {

// The rows that were to be narrowed to `precision`, and have a wider interval.
std::vector<const RankingRow*> imprecise_rows(const Ranking& ranking);

// The ranking's own, and then those of its records that bear on it, in words. Needs its rows and experiments;
// `records` are in the order of the latter.
std::vector<RankingLimitation> limitations_of_ranking(const Ranking& ranking,
                                                      const std::vector<const Record*>& records,
                                                      std::span<const Meeting> meetings,
                                                      const Standings& standings, const Edition& edition);

}  // namespace assay
