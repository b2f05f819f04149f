#pragma once

#include "evidence/report/text_sheet.hpp"
#include "evidence/studies/ranking/ranking.hpp"

namespace assay {

// The heading, the table, best first, what failed, the sweeps and the limitations.
std::string ranking_text(const Ranking& ranking, Detail detail, const ReportOptions& options);

// The parts of it that other formats share. Names in them are users' text, as it is.

// "gzip -1 is the fastest of 3", "3 of 8 are tied for the fastest".
std::string ranking_heading(const Ranking& ranking);

// "1.234x", or "+3" on the scale of differences.
std::string ranking_ratio(const Ranking& ranking, const RankingRow& row);

// "1.220 to 1.248", "exact" or "no interval". Empty for the first row.
std::string ranking_interval(const Ranking& ranking, const RankingRow& row);

// "tied with 2-4, 6", by rows counted from 1. Empty if it is tied with none, or has no interval.
std::string ranking_ties(const RankingRow& row);

// "baseline a, candidate b, and 2 more experiments": whom its text is about. Empty for the ranking's own.
std::string ranking_limitation_source(const Ranking& ranking, const RankingLimitation& limitation);

}  // namespace assay
