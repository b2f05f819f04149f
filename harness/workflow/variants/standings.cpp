#include "harness/workflow/variants/standings.hpp"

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

ContenderStanding standing_in(const std::vector<ContestRows>& contests, const std::string& contender) {
  ContenderStanding standing{contender};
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
    standing.wins += leads_all ? 1 : 0;
    standing.ties += !leads_all && !trails_one ? 1 : 0;
  }
  standing.worsening = std::exp(sum_of_logs / contests.size());
  return standing;
}

}  // namespace

Standings standings_of(std::span<const Heat> heats, std::span<const Ranking> rankings) {
  std::vector<ContestRows> contests;
  for (std::size_t i = 0; i < rankings.size(); ++i)
    std::ranges::move(contests_in(heats[i], rankings[i]), std::back_inserter(contests));
  std::set<std::string> contenders;
  for (const ContestRows& contest : contests) {
    for (const auto& [name, row] : contest.row_of) contenders.insert(name);
  }
  Standings standings;
  standings.left_out = static_cast<int>(std::erase_if(
      contests, [&](const ContestRows& contest) { return contest.row_of.size() < contenders.size(); }));
  standings.contests = static_cast<int>(contests.size());
  if (contests.empty()) return standings;
  for (const std::string& contender : contenders) standings.rows.push_back(standing_in(contests, contender));
  std::stable_sort(standings.rows.begin(), standings.rows.end(),
                   [](const auto& one, const auto& other) { return one.worsening < other.worsening; });
  const double best = standings.rows.empty() ? 1 : standings.rows.front().worsening;
  for (ContenderStanding& row : standings.rows) row.worsening /= best;
  return standings;
}

std::string standings_text(const Standings& standings) {
  if (standings.rows.size() < 2 || standings.contests < 2) return "";
  std::string text = fmt::format(
      "Over {}{}\n  {:>8}  {:>4}  {:>4}\n", counted(standings.contests, "case"),
      standings.left_out > 0 ? fmt::format(", without {} in which one has no figure", standings.left_out)
                             : "",
      "mean", "wins", "ties");
  for (const ContenderStanding& row : standings.rows) {
    text += fmt::format("  {:>7.3f}x  {:>4}  {:>4}  {}\n", row.worsening, row.wins, row.ties,
                        printable(row.contender));
  }
  return text + "  The geometric means have no interval. A win is shown, and a tie is for the first place.\n";
}

}  // namespace assay
