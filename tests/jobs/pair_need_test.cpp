#include "harness/runner/pairings/pair_need.hpp"

#include <gtest/gtest.h>

namespace assay {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

// A comparison of callables after its warm-up, on a machine whose last cache has 32 MiB.
Observations warmed_up(std::int64_t peak_bytes = 4 * kMebibyte, std::int64_t other_threads_ns = 0) {
  Observations facts;
  facts.workload = {.name = "case", .main = {{"candidate"}}};
  facts.workload.kind = WorkloadKind::callable;
  facts.workload.baseline.command = Command{"baseline"};
  facts.host.emplace().cache_bytes = {{"L2", kMebibyte}, {"L3", 32 * kMebibyte}};
  Process small{
      .wall_ns = 20'000'000, .peak_rss_bytes = 4 * kMebibyte, .exit_code = 0, .other_threads_cpu_ns = 0};
  small.turns = {{.calls = 10, .wall_ns = 10'000'000, .cpu_ns = 10'000'000, .waits = 0}};
  Process candidate = small;
  candidate.peak_rss_bytes = peak_bytes;
  candidate.other_threads_cpu_ns = other_threads_ns;
  facts.comparison.emplace().timing = Timing::turns;
  facts.comparison->warmups = {{.reference = small, .subject = candidate}};
  return facts;
}

TEST(PairNeed, IsOneCoreOnlyForAFinePair) {
  EXPECT_EQ(need_of_pair(warmed_up(), Pairing::lockstep, Length::brief, 2), Need::core);
  EXPECT_EQ(need_of_pair(warmed_up(), Pairing::relay, Length::normal, 2), Need::core);
  EXPECT_EQ(need_of_pair(warmed_up(), Pairing::duet, Length::unbroken, 2), Need::core_for_long);
  EXPECT_EQ(need_of_pair(warmed_up(), Pairing::alternate, Length::brief, 2), Need::machine);
}

TEST(PairNeed, IsTheMachineForThreadsEvenInAPairingThatWasAskedFor) {
  Observations threaded = warmed_up(4 * kMebibyte, 9'000'000);
  EXPECT_EQ(need_of_pair(threaded, Pairing::relay, Length::normal, 2), Need::machine);
  threaded.plan.pairing = Pairing::duet;
  EXPECT_EQ(need_of_pair(threaded, Pairing::duet, Length::normal, 2), Need::machine);
  Observations plain = warmed_up();
  plain.plan.pairing = Pairing::duet;
  EXPECT_EQ(need_of_pair(plain, Pairing::duet, Length::normal, 2), Need::core);
}

TEST(PairNeed, IsTheMachineUnlessAllJobsAreKnownToFitIntoTheCache) {
  EXPECT_EQ(need_of_pair(warmed_up(8 * kMebibyte), Pairing::lockstep, Length::brief, 2), Need::core);
  EXPECT_EQ(need_of_pair(warmed_up(8 * kMebibyte), Pairing::lockstep, Length::brief, 4), Need::machine);
  EXPECT_EQ(need_of_pair(warmed_up(10 * kMebibyte), Pairing::lockstep, Length::brief, 2), Need::machine);
  Observations unseen = warmed_up();
  unseen.comparison->warmups.clear();
  EXPECT_EQ(need_of_pair(unseen, Pairing::lockstep, Length::brief, 2), Need::machine);
}

TEST(PairNeed, KeepsApartWhatMayNotBeAliveBesideOthers) {
  const auto may_share_if = [](const std::function<void(WorkloadFacts&, Plan&)>& change) {
    Observations facts = warmed_up();
    facts.workload.kind = WorkloadKind::command;
    facts.plan.concurrent = true;
    change(facts.workload, facts.plan);
    return may_run_beside_others(facts.workload, facts.plan);
  };
  EXPECT_TRUE(may_share_if([](WorkloadFacts&, Plan&) {}));
  EXPECT_TRUE(may_share_if(
      [](WorkloadFacts& workload, Plan&) { workload.outputs = {std::string(kScratchMark) + "/out"}; }));
  EXPECT_FALSE(may_share_if([](WorkloadFacts& workload, Plan&) { workload.outputs = {std::string("out")}; }));
  EXPECT_FALSE(may_share_if([](WorkloadFacts&, Plan& plan) { plan.concurrent = false; }));
  EXPECT_FALSE(may_share_if([](WorkloadFacts&, Plan& plan) { plan.exclusive = true; }));
  EXPECT_FALSE(may_share_if([](WorkloadFacts& workload, Plan&) { workload.setup = Command{"serve"}; }));
  EXPECT_FALSE(
      may_share_if([](WorkloadFacts& workload, Plan&) { workload.test.emplace().setup.emplace_back(); }));
}

}  // namespace
}  // namespace assay
