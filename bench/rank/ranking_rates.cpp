// ranking_rates [RUNS]: simulates rankings of commands that alternate, and prints how often they err and how
// many pairs they take. 300 pairs of 50 ms commands are 30 s.

#include <cstdlib>

#include "evidence/stats/descriptive.hpp"
#include "tests/ranking/simulated_ranking.hpp"

namespace assay {
namespace {

constexpr std::int64_t kPairs = 300;

struct NoiseModel {
  std::string_view name;
  double deviation;
  double hiccups = 0;  // the share of processes that take up to twice as long
};

SimulatedRanking simulate(const std::vector<double>& times, const NoiseModel& model, std::uint64_t seed) {
  SimulatedRanking simulation(times, seed);
  simulation.noise = model.deviation;
  simulation.plan.time_s = 30;
  simulation.factor = [draws = Draws(~seed), model](auto, auto) mutable {
    return draws.uniform() < model.hiccups ? 1 + draws.uniform() : 1;
  };
  return simulation;
}

std::vector<double> shuffled(std::vector<double> times, std::uint64_t seed) {
  Draws draws(stats::splitmix64(seed, 0));
  for (std::size_t last = times.size(); last > 1; --last)
    std::swap(times[last - 1], times[draws.below(last)]);
  return times;
}

void print_rates_of_eight(const NoiseModel& model, int runs) {
  int alarms = 0;
  int in_order = 0;
  int shown = 0;
  int wrong = 0;
  stats::Values experiments;
  for (int seed = 0; seed < runs; ++seed) {
    alarms += tells_any_apart(simulate(std::vector<double>(8, 1), model, seed).run(kPairs)) ? 1 : 0;
    const auto times = shuffled({1, 1.02, 1.0404, 1.0612, 1.0824, 1.1041, 1.1262, 1.1487}, seed);
    const Ranking ranking = simulate(times, model, seed).run(kPairs);
    in_order +=
        std::ranges::is_sorted(order_of(ranking), {}, [&](std::int64_t each) { return times[each]; }) ? 1 : 0;
    shown += std::ranges::all_of(ranking.ranking, [](const RankingRow& row) { return row.tied_with.empty(); })
                 ? 1
                 : 0;
    experiments.push_back(static_cast<double>(ranking.experiments.size()));
    wrong += is_true_to(times, ranking) ? 0 : 1;
  }
  fmt::print("{:<22}{:>12}{:>10}{:>10}{:>14}{:>13}\n", model.name, alarms, in_order, shown, wrong,
             stats::median(experiments));
}

// The runner-up is 5% behind, and each further one by `step` more.
double pairs_to_find_winner(std::size_t count, double step, const NoiseModel& model) {
  constexpr int kRuns = 11;
  std::vector<double> times{1};
  while (times.size() < count) times.push_back(1.05 + step * static_cast<double>(times.size() - 1));
  stats::Values pairs;
  for (int seed = 0; seed < kRuns; ++seed) {
    SimulatedRanking simulation = simulate(shuffled(times, seed), model, seed);
    simulation.top = 1;
    simulation.run(100'000);
    pairs.push_back(static_cast<double>(simulation.pairs()));
  }
  return stats::median(pairs);
}

// How often asking only for the winner gives a wrong claim, where there is no winner.
int wrong_knock_outs(const std::vector<double>& times, const NoiseModel& model, int runs) {
  int wrong = 0;
  for (int seed = 0; seed < runs; ++seed) {
    const auto given = shuffled(times, seed);
    SimulatedRanking simulation = simulate(given, model, seed);
    simulation.top = 1;
    wrong += is_true_to(given, simulation.run(kPairs)) ? 0 : 1;
  }
  return wrong;
}

void print_rates(int runs) {
  const std::array models{NoiseModel{"0.4%", 0.004}, NoiseModel{"1%", 0.01},
                          NoiseModel{"1%, 5% hiccups", 0.01, 0.05}, NoiseModel{"3%", 0.03}};
  fmt::print("Eight alternatives, of {} runs: identical   2% apart\n{:<22}{:>12}{:>10}{:>10}{:>14}{:>13}\n",
             runs, "noise of a process", "told apart", "in order", "no tie", "a wrong claim", "experiments");
  for (const NoiseModel& model : models) print_rates_of_eight(model, runs);
  fmt::print(
      "\nWrong claims with --top 1, of {} runs: among eight identical, and where two of four are best\n",
      runs);
  for (const NoiseModel& model : models) {
    fmt::print("{:<22}{:>12}{:>10}\n", model.name, wrong_knock_outs(std::vector<double>(8, 1), model, runs),
               wrong_knock_outs({1, 1, 1.2, 1.2}, model, runs));
  }
  fmt::print("\nMedian pairs to show a winner that leads by 5%, among 4 and 40\n");
  for (const NoiseModel& model : models) {
    for (const double step : {0.0, 0.02}) {
      const double few = pairs_to_find_winner(4, step, model);
      const double many = pairs_to_find_winner(40, step, model);
      fmt::print("{:<22}{:<22}{:>6}{:>8}{:>8.1f}x\n", model.name,
                 step > 0 ? "the rest 2% apart" : "the rest alike", few, many, many / few);
    }
  }
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) try {
  assay::print_rates(argc > 1 ? std::atoi(argv[1]) : 1000);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
