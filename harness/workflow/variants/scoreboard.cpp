#include "harness/workflow/variants/scoreboard.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// The rows of one ranking that are about the same work.
struct ContestRows {
  const Ranking* ranking = nullptr;
  std::map<std::string, std::int64_t> row_of;  // by contender

  bool is_shown_ahead(std::int64_t one, std::int64_t other) const {
    return one < other && std::ranges::count(ranking->ranking.at(one).tied_with, other) == 0;
  }
};

std::vector<ContestRows> contests_in(const Heat& heat, const Ranking& ranking) {
  std::map<std::string, ContestRows> by_name;
  for (const Entrant& entrant : heat.entrants) {
    if (!entrant.alternative.failure) by_name[entrant.contest].ranking = &ranking;
  }
  for (std::int64_t row = 0; row < std::ssize(ranking.ranking) && ranking.scale == Scale::ratio; ++row) {
    const Entrant& entrant = heat.entrants.at(ranking.ranking[row].alternative);
    if (ranking.ranking[row].worsening > 0) by_name[entrant.contest].row_of.emplace(entrant.contender, row);
  }
  std::vector<ContestRows> contests;
  contests.reserve(by_name.size());
  for (auto& [name, contest] : by_name) contests.push_back(std::move(contest));
  return contests;
}

Score score_in(const std::vector<ContestRows>& contests, const std::string& contender) {
  Score score{contender};
  double sum_of_logs = 0;
  for (const ContestRows& contest : contests) {
    const std::int64_t own = contest.row_of.at(contender);
    sum_of_logs += std::log(contest.ranking->ranking[own].worsening);
    bool leads_all = true;
    bool trails_one = false;
    for (const auto& [name, row] : contest.row_of) {
      leads_all &= row == own || contest.is_shown_ahead(own, row);
      trails_one |= contest.is_shown_ahead(row, own);
    }
    score.wins += leads_all ? 1 : 0;
    score.ties += !leads_all && !trails_one && contest.ranking->ranking[own].has_interval ? 1 : 0;
  }
  score.worsening = std::exp(sum_of_logs / contests.size());
  return score;
}

}  // namespace

Scoreboard scoreboard_of(std::span<const Heat> heats, std::span<const Ranking> rankings) {
  std::vector<ContestRows> contests;
  for (std::size_t i = 0; i < rankings.size(); ++i)
    std::ranges::move(contests_in(heats[i], rankings[i]), std::back_inserter(contests));
  std::set<std::string> contenders;
  for (const ContestRows& contest : contests) {
    for (const auto& [name, row] : contest.row_of) contenders.insert(name);
  }
  Scoreboard scoreboard;
  scoreboard.left_out = static_cast<int>(std::erase_if(
      contests, [&](const ContestRows& contest) { return contest.row_of.size() < contenders.size(); }));
  scoreboard.contests = static_cast<int>(contests.size());
  if (contests.empty()) return scoreboard;
  for (const std::string& contender : contenders) scoreboard.rows.push_back(score_in(contests, contender));
  std::stable_sort(scoreboard.rows.begin(), scoreboard.rows.end(),
                   [](const auto& one, const auto& other) { return one.worsening < other.worsening; });
  const double best = scoreboard.rows.empty() ? 1 : scoreboard.rows.front().worsening;
  for (Score& row : scoreboard.rows) row.worsening /= best;
  return scoreboard;
}

std::string scoreboard_text(const Scoreboard& scoreboard) {
  if (scoreboard.rows.size() < 2 || scoreboard.contests < 2) return "";
  std::string text = fmt::format(
      "Over {}{}\n  {:>8}  {:>4}  {:>4}\n", counted(scoreboard.contests, "case"),
      scoreboard.left_out > 0 ? fmt::format(", without {} in which one has no figure", scoreboard.left_out)
                              : "",
      "mean", "wins", "ties");
  for (const Score& row : scoreboard.rows) {
    text += fmt::format("  {:>7.3f}x  {:>4}  {:>4}  {}\n", row.worsening, row.wins, row.ties,
                        printable(row.contender));
  }
  return text + "  The geometric means have no interval. A win is shown, and a tie is for the first place.\n";
}

}  // namespace assay
