#pragma once

// A ranking as one part of a Markdown or HTML report.

#include "evidence/studies/ranking/ranking.hpp"

namespace assay {

// No list in it has more than `extent` entries.
std::string ranking_markdown(const Ranking& ranking, std::size_t extent);

// What the table's figures are. It holds no user's text.
std::string ranking_note(const Ranking& ranking);

}  // namespace assay
