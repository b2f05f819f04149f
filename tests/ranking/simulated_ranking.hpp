#pragma once

// Runs the real planning of rounds, the real records and the real ranking over made-up commands that
// alternate, so that no clock is involved.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <list>

#include "evidence/gate/schedule.hpp"
#include "evidence/studies/ranking/make_ranking.hpp"
#include "harness/workflow/rank/rounds.hpp"
#include "tests/stats/draws.hpp"

namespace assay {

class SimulatedRanking {
 public:
  // Each alternative is called by its index, and takes that many times `process_ns`.
  SimulatedRanking(std::vector<double> times, std::uint64_t seed) : draws(seed), times_(std::move(times)) {
    for (std::size_t each = 0; each < times_.size(); ++each) alternatives.push_back({std::to_string(each)});
    plan.max_slowdown = 0;
  }

  Draws draws;
  std::vector<AlternativeFacts> alternatives;
  Plan plan;
  std::optional<std::int64_t> top;
  double process_ns = 50e6;
  double noise = 0.01;  // of one process
  // What a process's time is multiplied by, besides the noise. A metric that is no time reads the product.
  std::function<double(std::size_t own, std::size_t partner)> factor = [](auto, auto) { return 1.0; };

  std::int64_t pairs() const { return pairs_; }
  const std::list<Record>& records() const { return records_; }
  const std::vector<Observations>& experiments() const { return experiments_; }

  Ranking run(std::int64_t most_pairs) {
    const RankGoals goals = goals_of(alternatives, plan, top);
    const std::vector<bool> running(times_.size(), true);
    for (;;) {
      const auto round = next_round(goals, pairs_ < most_pairs ? Aim::goals : Aim::places, running, bouts_);
      if (round.empty()) return finish();
      for (const Matchup matchup : round) take_further(matchup);
    }
  }

  // The same with these experiments, whatever they show.
  Ranking run_only(const std::vector<Matchup>& matchups, std::int64_t pairs_each) {
    for (const Matchup matchup : matchups) {
      do {
        take_further(matchup);
      } while (bouts_.back().pairs < pairs_each);
    }
    return finish();
  }

 private:
  Process make_process(std::size_t own, std::size_t partner) {
    const double value = times_[own] * factor(own, partner) * std::exp(noise * draws.normal());
    Process process{.wall_ns = static_cast<std::int64_t>(process_ns * (plan.metric.is_time() ? value : 1)),
                    .exit_code = 0};
    if (!plan.metric.is_time()) process.values[plan.metric.name] = value;
    return process;
  }

  Pair make_pair(Matchup two, Arm first, ExperimentLog& log) {
    Pair pair{Pairing::alternate, first, make_process(two.baseline, two.candidate),
              make_process(two.candidate, two.baseline)};
    log.duration_ns += pair.reference->wall_ns + pair.subject->wall_ns;
    ++pairs_;
    return pair;
  }

  void begin(Matchup two) {
    Observations& begun = experiments_.emplace_back();
    begun.workload = {.name = fmt::format("{} against {}", two.candidate, two.baseline),
                      .main = {{"candidate"}}};
    begun.workload.baseline.command = Command{"baseline"};
    begun.plan = plan;
    begun.plan.precision.reset();
    begun.identity.suite_size = suite_size_of_experiment(times_.size(), top, bouts_.size());
    begun.identity.ranking = {sha256_of_alternatives(alternatives),
                              static_cast<std::int64_t>(two.candidate),
                              static_cast<std::int64_t>(two.baseline),
                              std::ssize(bouts_),
                              0,
                              top,
                              plan.precision};
    ExperimentLog& log = begun.comparison.emplace();
    log.warmups.push_back(make_pair(two, Arm::reference, log));
    bouts_.emplace_back();
  }

  void take_further(Matchup two) {
    const auto index = std::ranges::find(bouts_, two, &Bout::matchup) - bouts_.begin();
    if (index == std::ssize(bouts_)) begin(two);
    ExperimentLog& log = *experiments_[index].comparison;
    for (std::size_t count = 1 + log.pairs.size() / 16; count > 0; --count)
      log.pairs.push_back(
          make_pair(two, first_in_pair(plan.seed, Pairing::alternate, log.pairs.size()), log));
    bouts_[index] = bout_of(experiments_[index], true);
  }

  Ranking finish() {
    std::vector<RankedRecord> ranked;
    for (Observations& each : experiments_) {
      each.identity.ranking->experiments = std::ssize(experiments_);
      ranked.push_back(
          {&records_.emplace_back(make_record(each, kNewestEdition, {})), each.workload.name, &each});
    }
    return make_ranking(alternatives, std::move(ranked));
  }

  std::vector<double> times_;
  std::vector<Observations> experiments_;
  std::vector<Bout> bouts_;
  std::list<Record> records_;
  std::int64_t pairs_ = 0;
};

inline std::vector<std::int64_t> order_of(const Ranking& ranking) {
  std::vector<std::int64_t> order;
  order.reserve(ranking.ranking.size());
  for (const RankingRow& row : ranking.ranking) order.push_back(row.alternative);
  return order;
}

inline bool tells_any_apart(const Ranking& ranking) {
  return std::ranges::any_of(ranking.ranking, [](const RankingRow& row) { return row.place > 1; });
}

// Whether every place and every ratio's interval agrees with the true times.
inline bool is_true_to(const std::vector<double>& times, const Ranking& ranking) {
  const std::vector<RankingRow>& rows = ranking.ranking;
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
    const double ratio = times[rows[i].alternative] / times[rows[0].alternative];
    if (rows[i].ratio.above(ratio) || rows[i].ratio.below(ratio)) return false;
    for (std::int64_t ahead = 0; ahead < i; ++ahead) {
      const bool is_shown = std::ranges::count(rows[i].tied_with, ahead) == 0;
      if (is_shown && times[rows[ahead].alternative] >= times[rows[i].alternative]) return false;
    }
  }
  return true;
}

}  // namespace assay
