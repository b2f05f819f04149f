#pragma once

// How contenders did over the rankings of all their cases.

#include "harness/workflow/variants/contenders.hpp"

namespace assay {

struct Score {
  std::string contender;
  double worsening = 1;  // the geometric mean over the contests, relative to the first row's
  int wins = 0;          // contests in which it is shown to lead all others
  int ties = 0;  // contests that it did not win, in which it has an interval and no other is shown to lead it
};

struct Scoreboard {
  std::vector<Score> rows;  // best first; a contender that has no figure at all is left out
  int contests = 0;         // those in which every row has a figure
  int left_out = 0;         // the others
};

// `rankings` has one for each heat. A ranking by differences has no ratios, and so is left out.
Scoreboard scoreboard_of(std::span<const Heat> heats, std::span<const Ranking> rankings);

// Empty unless there are several rows and contests.
std::string scoreboard_text(const Scoreboard& scoreboard);

}  // namespace assay
