#pragma once

// Conclusions from many records, as HTML.

#include "evidence/studies/history/history.hpp"
#include "evidence/studies/ranking/ranking.hpp"
#include "evidence/studies/sweeps/family_curves.hpp"

namespace assay {

// One part of a report. It needs no script.
std::string ranking_html(const Ranking& ranking);

// A card with a plot for each. Empty without families.
std::string families_html(const std::vector<FamilyCurve>& families);

// A self-contained page with a chart for each workload.
std::string history_html(const History& history);

}  // namespace assay
