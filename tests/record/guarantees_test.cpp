// Holds the gate to what docs/gates.md says that a pass guarantees.
#include <gmock/gmock.h>

#include <random>

#include "evidence/gate/undecided.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

using Verdicts = std::map<Verdict, int>;

void scale(Process& process, double factor) {
  process.wall_ns = std::llround(process.wall_ns * factor);
  process.user_ns = std::llround(*process.user_ns * factor);
  for (Turn& turn : process.turns) turn.wall_ns = turn.cpu_ns = std::llround(turn.wall_ns * factor);
}

// Whole processes differ by `scatter`, and the candidate's calls from the 100th on take `late` times as long.
Verdicts gate_loops(int runs, double scatter, double early, double late) {
  Verdicts verdicts;
  std::mt19937_64 random(17);
  for (int run = 0; run < runs; ++run) {
    Simulation simulation(Timing::turns);
    simulation.stores_files = false;
    simulation.noise_seed = run;
    simulation.factor = [=](const SimulatedTurn& turn) {
      return turn.arm == Arm::reference ? 1 : turn.number < 100 ? early : late;
    };
    simulation.amend = [&](Arm, Pairing, Process& process) {
      scale(process, std::exp(std::normal_distribution(0.0, scatter)(random)));
    };
    ++verdicts[simulation.run().verdict];
  }
  return verdicts;
}

TEST(Guarantees, ASlowdownOfFivePercentThatOnlyLateCallsHaveDoesNotPass) {
  for (const double scatter : {0.003, 0.01}) {
    Verdicts verdicts = gate_loops(100, scatter, 1, 1.075);
    EXPECT_LE(verdicts[Verdict::pass], 1) << scatter;
    EXPECT_GE(verdicts[Verdict::regression], 90) << scatter;
  }
}

TEST(Guarantees, AGainThatOnlyLateCallsHaveIsNoRegression) {
  EXPECT_EQ(gate_loops(20, 0.003, 1.2, 0.6)[Verdict::pass], 20);
}

TEST(Guarantees, UnchangedLoopsPass) {
  Verdicts verdicts = gate_loops(100, 0.005, 1, 1);
  EXPECT_EQ(verdicts[Verdict::regression], 0);
  EXPECT_GE(verdicts[Verdict::pass], 97);
}

TEST(Guarantees, AMachineThatSlowsDownJustBeforeTheCheckDoesNotCostTheRestarts) {
  for (const double slowdown : {1.6, 2.2}) {
    Simulation simulation(Timing::turns);
    simulation.factor = [&](const SimulatedTurn&) {
      return simulation.observations.comparison->unbroken_checks ? slowdown : 1;
    };
    EXPECT_EQ(simulation.run().verdict, Verdict::pass);
    EXPECT_EQ(simulation.observations.comparison->loops, Loops::restarted);
  }
}

TEST(Guarantees, OneCheckThatStraysDoesNotCostTheRestarts) {
  Simulation simulation(Timing::turns);
  simulation.factor = [&](const SimulatedTurn& turn) {
    const auto& checks = simulation.observations.comparison->unbroken_checks;
    return turn.arm == Arm::subject && turn.number >= 20 && checks && checks->empty() ? 1.1 : 1;
  };
  EXPECT_EQ(simulation.run().verdict, Verdict::pass);
  EXPECT_EQ(simulation.observations.comparison->loops, Loops::restarted);
}

// Each pair of unbroken loops takes 6 s, and the machine's speed differs by a tenth between pairs.
Record gate_slow_loops(double late, std::uint64_t seed) {
  Simulation simulation(Timing::turns);
  simulation.stores_files = false;
  simulation.call_ns = 10e6;
  simulation.noise_seed = seed;
  std::mt19937_64 random(seed);
  double mood = 1;
  simulation.factor = [=](const SimulatedTurn& turn) {
    return turn.number < 100 ? 1 : turn.arm == Arm::subject ? 2 * late : 2;
  };
  simulation.amend = [&](Arm arm, Pairing, Process& process) {
    if (arm == Arm::reference) mood = std::uniform_real_distribution(1.0, 1.1)(random);
    scale(process, mood);
  };
  return simulation.run();
}

TEST(Guarantees, UnbrokenLoopsThatLieWhollyApartRaiseAnAlarmAfterSixPairs) {
  const Record record = gate_slow_loops(1.5, 1);
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_EQ(record.comparison->pairs, 6);
  EXPECT_LT(record.comparison->ratio->low, 1.4);  // (100 + 200 * 3) / (100 + 200 * 2)
  EXPECT_GT(record.comparison->ratio->high, 1.4);
}

TEST(Guarantees, AGainInUnbrokenLoopsDoesNotPassOnSoFew) {
  const Record record = gate_slow_loops(0.5, 1);
  EXPECT_EQ(record.verdict, Verdict::pass);
  EXPECT_GE(record.comparison->pairs, 10);
}

TEST(Guarantees, RestartedLoopsAloneGiveNoVerdict) {
  Simulation simulation(Timing::turns);
  ASSERT_EQ(simulation.run().verdict, Verdict::pass);
  ASSERT_EQ(simulation.observations.comparison->loops, Loops::restarted);
  simulation.observations.comparison->unbroken_checks.reset();
  const Record record = make_record(simulation.observations, kNewestEdition, {});
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "restarted_loops"));
  EXPECT_TRUE(is_worrying_undecided(simulation.observations, kNewestEdition, &*record.comparison, {}));
}

TEST(Guarantees, TimesAreThoseOfUnbrokenLoopsEvenIfBothArmsChangeAlike) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) { return turn.number < 100 ? 1 : 1.6; };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::pass);
  EXPECT_NEAR(record.comparison->subject->per_call->mean_ns, 1.4e6, 1e4);
}

// One candidate process in ten takes twice as long.
Simulation& with_slow_mode(Simulation& simulation, std::mt19937_64& random) {
  simulation.stores_files = false;
  simulation.call_ns = 20e6;
  simulation.amend = [&](Arm arm, Pairing, Process& process) {
    if (arm == Arm::subject && random() % 10 == 0) scale(process, 2);
  };
  return simulation;
}

TEST(Guarantees, ASlowModeOfOneProcessInTenIsShown) {
  Verdicts verdicts;
  std::mt19937_64 random(3);
  for (int run = 0; run < 30; ++run) {
    Simulation simulation(Timing::process);
    ++verdicts[with_slow_mode(simulation, random).run().verdict];
  }
  EXPECT_LE(verdicts[Verdict::pass], 1);
  EXPECT_GE(verdicts[Verdict::regression], 25);
}

// One process in five is slow, in either arm.
Verdicts gate_shared_mode(double in_baseline, double in_candidate, int runs = 100) {
  Verdicts verdicts;
  std::mt19937_64 random(5);
  for (int run = 0; run < runs; ++run) {
    Simulation simulation(Timing::process);
    simulation.stores_files = false;
    simulation.call_ns = 50e6;
    simulation.amend = [&](Arm arm, Pairing, Process& process) {
      if (random() % 5 == 0) scale(process, arm == Arm::subject ? in_candidate : in_baseline);
    };
    ++verdicts[simulation.run().verdict];
  }
  return verdicts;
}

TEST(Guarantees, ASlowModeOfBothArmsThatHasGrownDoesNotPass) {
  EXPECT_LE(gate_shared_mode(1.3, 1.6)[Verdict::pass], 2);    // 1.12 / 1.06 in all
  EXPECT_LE(gate_shared_mode(1.6, 2, 20)[Verdict::pass], 1);  // 1.2 / 1.12 in all
  Verdicts unchanged = gate_shared_mode(1.3, 1.3);
  EXPECT_EQ(unchanged[Verdict::regression], 0);
  EXPECT_GE(unchanged[Verdict::pass], 50);
}

TEST(Guarantees, ASoloProcessThatWasAsSlowAsTheFinePairBeforeItIsNoSlowMode) {
  const auto pairs_to_pass = [](bool fine_pair_is_slow_too) {
    Simulation simulation(Timing::turns);
    simulation.factor = [&](const SimulatedTurn& turn) {
      const std::size_t index = simulation.observations.comparison->pairs.size();
      const bool is_first_solo = index == 4 && turn.pairing == Pairing::alternate;
      return (is_first_solo && turn.arm == Arm::subject) || (index == 3 && fine_pair_is_slow_too) ? 1.6 : 1;
    };
    const Record record = simulation.run();
    EXPECT_EQ(record.verdict, Verdict::pass);
    return record.comparison->pairs;
  };
  EXPECT_LT(pairs_to_pass(true), 30);
  EXPECT_GT(pairs_to_pass(false), 100);
}

TEST(Guarantees, OneSlowProcessForbidsAPassThoughTheTotalsAreWithinTheTolerance) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.pairs = 80;
  simulation.amend = [count = 0](Arm arm, Pairing, Process& process) mutable {
    if (arm == Arm::subject && ++count == 5) scale(process, 2);
  };
  const Record record = simulation.run();
  ASSERT_LT(record.comparison->ratio->of_totals, 1.02);
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  ASSERT_TRUE(is_limited_by(record, "slow_mode"));
  EXPECT_TRUE(std::ranges::find(record.limitations, "slow_mode", &Limitation::code)
                  ->text.starts_with("1 of the candidate's 80 processes"));
}

// A process that takes twice as long is shown to be rare enough after about 400 pairs, which take 20 s.
TEST(Guarantees, OneHiccupCostsTimeButNotTheAnswer) {
  const auto gate = [](std::optional<Seconds> time) {
    Simulation simulation(Timing::process);
    simulation.call_ns = 25e6;
    simulation.amend = [count = 0](Arm arm, Pairing, Process& process) mutable {
      if (arm == Arm::subject && ++count == 5) scale(process, 2);
    };
    return simulation.run(time).verdict;
  };
  EXPECT_EQ(gate(kUsualTime), Verdict::inconclusive);
  EXPECT_EQ(gate(std::nullopt), Verdict::pass);
}

TEST(Guarantees, AnIntervalThatIsAboutToDecideGetsTheTime) {
  const auto passes = [](std::optional<Seconds> time) {
    int count = 0;
    for (int run = 0; run < 20; ++run) {
      Simulation simulation(Timing::process);
      simulation.stores_files = false;
      simulation.noise = 0.07;
      simulation.noise_seed = run;
      count += simulation.run(time).verdict == Verdict::pass ? 1 : 0;
    }
    return count;
  };
  EXPECT_LE(passes(kUsualTime), 14);
  EXPECT_GE(passes(std::nullopt), 18);
}

TEST(Guarantees, APassSaysHowRareAModeItCanHaveMissed) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.pairs = 44;  // 0.9 to the 44th is just under 1%
  const Record record = simulation.run();
  ASSERT_EQ(record.verdict, Verdict::pass);
  const auto stalls = std::ranges::find(record.limitations, "rare_stalls", &Limitation::code);
  EXPECT_THAT(stalls->text, testing::HasSubstr("under 10% of processes"));
}

TEST(Guarantees, TotalsThatAreClearlyBeyondTheToleranceWorry) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.pairs = 100;
  simulation.amend = [count = 0](Arm arm, Pairing, Process& process) mutable {
    if (arm == Arm::subject && ++count % 6 == 0) scale(process, 1.4);
  };
  const Record record = simulation.run();
  ASSERT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_worrying_undecided(simulation.observations, kNewestEdition, &*record.comparison, {}));
}

TEST(Guarantees, InstructionsThatNearlyAgreePassAtOnce) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.metric = parse_metric("instructions");
  simulation.amend = [count = 0](Arm, Pairing, Process& process) mutable {
    ++count;
    process.values["instructions"] = 1e6 + count % 3 + (count == 4 ? 4000 : 0);
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::pass);
  EXPECT_EQ(record.comparison->pairs, 3);
}

Record check_budget(Timing timing, const char* budget, const std::function<void(int, Process&)>& amend) {
  Simulation simulation(timing, false);
  simulation.call_ns = timing == Timing::process ? 6e6 : 30e3;
  simulation.observations.plan.budgets = {parse_budget(budget, {})};
  simulation.amend = [&, count = 0](Arm arm, Pairing, Process& process) mutable {
    if (arm == Arm::reference) amend(++count, process);
  };
  return simulation.run();
}

TEST(Budgets, AMeanIsTheMean) {
  const auto slow_tenth = [](int count, Process& process) {
    scale(process, count % 10 == 0 ? 200.0 / 6 : 1);
  };
  const Record record = check_budget(Timing::process, "mean<12ms", slow_tenth);
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_NEAR(record.budgets[0].value->estimate, 25.4e6, 1.5e6);
  EXPECT_EQ(check_budget(Timing::process, "median<12ms", slow_tenth).verdict, Verdict::pass);
}

TEST(Budgets, APeakIsTheLargest) {
  const auto large_fourth = [](int count, Process& process) {
    process.peak_rss_bytes = (count % 4 == 0 ? 120 : 2) << 20;
  };
  EXPECT_EQ(check_budget(Timing::process, "peak_rss<50MiB", large_fourth).verdict, Verdict::regression);
  EXPECT_EQ(check_budget(Timing::process, "peak_rss<121MiB", large_fourth).verdict, Verdict::pass);
}

TEST(Budgets, APercentileIsOfAllSingleCalls) {
  const auto slow_fourth = [](int count, Process& process) { scale(process, count % 4 == 0 ? 10 : 1); };
  EXPECT_EQ(check_budget(Timing::turns, "p90<100us", slow_fourth).verdict, Verdict::regression);
  EXPECT_EQ(check_budget(Timing::turns, "p90<400us", slow_fourth).verdict, Verdict::pass);
}

// Each turn is a batch of 100 calls whose mean is 30 µs.
TEST(Budgets, BatchMeansDecideOnlyWhatFollowsFromThem) {
  const auto verdict_of = [](const char* budget) {
    const Record record = check_budget(Timing::turns, budget, [](int, Process& process) {
      scale(process, 100);
      for (Turn& turn : process.turns) turn.calls = 100;
    });
    EXPECT_EQ(is_limited_by(record, "budget_needs_single_calls"), record.verdict == Verdict::inconclusive);
    return record.verdict;
  };
  EXPECT_EQ(verdict_of("max<200us"), Verdict::inconclusive);
  EXPECT_EQ(verdict_of("p99<100us"), Verdict::inconclusive);
  EXPECT_EQ(verdict_of("max<20us"), Verdict::regression);
  EXPECT_EQ(verdict_of("max<4ms"), Verdict::pass);
  EXPECT_EQ(verdict_of("p90<1ms"), Verdict::pass);
  EXPECT_EQ(verdict_of("median<40us"), Verdict::pass);
}

}  // namespace
}  // namespace assay
