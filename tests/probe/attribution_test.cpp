#include "evidence/sections/cpu/attribution.hpp"

#include <gmock/gmock.h>

#include <random>

#include "evidence/base/error.hpp"
#include "evidence/sections/cpu/profile_limitations.hpp"
#include "evidence/sections/cpu/profiler_summary.hpp"
#include "evidence/sections/cpu/share_interval.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::int64_t kMs = 1'000'000;

// In each of two processes, at 1 kHz: 600 ms in main > walk > walk > visit (inlined), 300 ms in main > walk,
// and 100 ms in main.
CpuProfile faultless_profile() {
  CpuProfile profile;
  profile.sampler.requested_rate_hz = 1000;
  profile.modules = {{"/opt/app", std::nullopt, NameSource::debug_info}};
  profile.frames = {{"main", 0, "a.cpp", 1},
                    {"walk", 0, "a.cpp", 10},
                    {"walk", 0, "a.cpp", 11},
                    {"visit", 0, "a.hpp", 5, true}};
  profile.stacks = {{{3, 2, 1, 0}}, {{1, 0}}, {{0}}};
  const ProcessSamples process{.stacks = {0, 1, 2},
                               .hits = {600, 300, 100},
                               .weights = {600 * kMs, 300 * kMs, 100 * kMs},
                               .wall_ns = 1000 * kMs,
                               .cpu_ns = 1000 * kMs,
                               .kernel_ns = 0,
                               .images = 1,
                               .threads = 1};
  profile.processes = {process, process};
  return profile;
}

TEST(Attribution, CountsRecursionOnceAndRanksByInclusiveShare) {
  const auto rows = attribute(faultless_profile(), kNewestEdition);
  ASSERT_EQ(rows.size(), 3);
  const auto figures = [](const AttributionRow& row) {
    return std::tuple(row.rank, row.symbol, row.source.value_or(""), row.inclusive_hits, row.self_hits,
                      row.inlined);
  };
  EXPECT_EQ(figures(rows[0]), std::tuple(1, "main", "a.cpp:1", 2000, 200, false));
  EXPECT_EQ(figures(rows[1]), std::tuple(2, "walk", "a.cpp:11", 1800, 600, false));
  EXPECT_EQ(figures(rows[2]), std::tuple(3, "visit", "a.hpp:5", 1200, 1200, true));
  EXPECT_DOUBLE_EQ(rows[1].share_percent, 90);
  EXPECT_DOUBLE_EQ(rows[1].self_share_percent.estimate, 30);
  EXPECT_EQ(hottest(rows, 1).at(0).symbol, "visit");
}

TEST(Attribution, WeighsEventsByTheirNumber) {
  CpuProfile profile = faultless_profile();
  profile.sampler.event = SampledEvent::cycles;
  for (ProcessSamples& process : profile.processes) process.weights = {1000, 1000, 2000};
  EXPECT_DOUBLE_EQ(attribute(profile, kNewestEdition).at(2).share_percent, 25);
  EXPECT_EQ(summarise_profiler(profile).basis, ProfileBasis::event);
  EXPECT_EQ(summarise_profiler(profile).trace.events, 8000);
  EXPECT_EQ(summarise_profiler(profile).trace.sampled_cpu_ms, std::nullopt);
}

TEST(Attribution, RefusesAMalformedProfile) {
  const std::vector<void (*)(CpuProfile&)> damages{
      [](CpuProfile& p) { p.frames[0].module = 1; },
      [](CpuProfile& p) { p.stacks[0].frames[0] = -1; },
      [](CpuProfile& p) { p.stacks[0].frames.clear(); },
      [](CpuProfile& p) { p.processes[0].stacks[0] = 3; },
      [](CpuProfile& p) { p.processes[0].hits.pop_back(); },
      [](CpuProfile& p) { p.processes[0].hits[0] = -1; },
      [](CpuProfile& p) { p.processes[0].weights[0] = INT64_MAX; }};
  for (const auto damage : damages) {
    CpuProfile profile = faultless_profile();
    damage(profile);
    EXPECT_THROW(attribute(profile, kNewestEdition), Error);
    EXPECT_THROW(profile_limitations(profile, kNewestEdition), Error);
    EXPECT_THROW(whole_profile(profile), Error);
  }
}

TEST(Weights, AddUpToTheMeasuredCpuTime) {
  CpuProfile profile = faultless_profile();
  profile.processes[0].cpu_ns = 1500 * kMs;
  profile.processes[0].kernel_ns = 400 * kMs;
  const CpuProfile whole = whole_profile(profile);
  EXPECT_THAT(whole.processes.at(0).weights,
              ElementsAre(1200 * kMs, 600 * kMs, 200 * kMs, 400 * kMs, 100 * kMs));
  EXPECT_EQ(whole.frames.at(4).function, "[kernel]");
  EXPECT_EQ(whole.frames.at(5).function, "[unsampled]");
}

TEST(ShareInterval, IsWilsonsForOneProcess) {
  // Newcombe (1998) gives 0.2553 to 0.3662 for 81 of 263.
  const Estimate share = share_interval(std::vector{81.0}, std::vector{263.0}, 263, kNewestEdition);
  EXPECT_NEAR(share.low.value_or(0), 0.2553, 5e-5);
  EXPECT_NEAR(share.high.value_or(0), 0.3662, 5e-5);
}

TEST(ShareInterval, CoversTheTruthHoweverMuchProcessesDiffer) {
  std::mt19937_64 random(1);
  constexpr int kTrials = 1000;
  for (const std::size_t processes : {2, 5, 30}) {
    for (const double spread : {0.0, 0.02, 0.08}) {
      int covered = 0;
      for (int trial = 0; trial < kTrials; ++trial) {
        std::vector<double> parts(processes);
        for (double& part : parts) {
          const double own = std::clamp(0.3 + spread * std::normal_distribution<>()(random), 0.0, 1.0);
          part = std::binomial_distribution<>(1000, own)(random);
        }
        const Estimate share =
            share_interval(parts, std::vector(processes, 1000.0), 1000.0 * processes, kNewestEdition);
        covered += !share.above(0.3) && !share.below(0.3);
      }
      EXPECT_GE(covered, 0.93 * kTrials) << processes << " processes, spread " << spread;
      EXPECT_LT(covered, kTrials + (processes < 30 ? 1 : 0)) << "needlessly wide at spread " << spread;
    }
  }
}

std::vector<std::string> codes_after(void (*change)(CpuProfile&)) {
  CpuProfile profile = faultless_profile();
  change(profile);
  std::vector<std::string> codes;
  for (const Limitation& limitation : profile_limitations(profile, kNewestEdition))
    codes.push_back(limitation.code);
  return codes;
}

TEST(ProfileLimitations, EachFollowsFromItsFactAlone) {
  using P = CpuProfile;
  EXPECT_THAT(codes_after([](P&) {}), IsEmpty());
  EXPECT_THAT(codes_after([](P& p) { p.sampler.attachment = Attachment::setuid_program; }),
              ElementsAre("probe_not_attached"));
  EXPECT_THAT(codes_after([](P& p) { p.processes = {ProcessSamples{}}; }), ElementsAre("probe_not_attached"));
  EXPECT_THAT(codes_after([](P& p) { p.processes[0].calls = p.processes[1].calls = 0; }),
              ElementsAre("timed_part_not_seen"));
  EXPECT_THAT(codes_after([](P& p) { p.processes.pop_back(); }), ElementsAre("one_profiled_process"));
  EXPECT_THAT(codes_after([](P& p) { p.processes.resize(500); }), ElementsAre("too_short_to_sample"));
  EXPECT_THAT(codes_after([](P& p) {
                p.sampler.requested_rate_hz = 10;
                p.processes[0].hits = p.processes[1].hits = {6, 3, 1};
              }),
              ElementsAre("few_samples"));
  EXPECT_THAT(codes_after([](P& p) { p.sampler.engine = SamplerEngine::timer; }),
              ElementsAre("aliasing_possible"));
  EXPECT_THAT(codes_after([](P& p) { p.processes[0].timer_threads = 1; }),
              ElementsAre("fallback_engine", "aliasing_possible"));
  EXPECT_THAT(codes_after([](P& p) { p.sampler.requested_rate_hz = 4000; }), ElementsAre("rate_not_reached"));
  EXPECT_THAT(codes_after([](P& p) { p.processes[1].lost_in_kernel = 1; }), ElementsAre("lost_samples"));
  EXPECT_THAT(codes_after([](P& p) { p.stacks[2].complete = false; }), ElementsAre("truncated_stacks"));
  EXPECT_THAT(codes_after([](P& p) { p.processes[0].cpu_ns = 1200 * kMs; }),
              ElementsAre("unsampled_cpu_time"));
  EXPECT_THAT(codes_after([](P& p) { p.processes[0].missed_threads = 1; }), ElementsAre("missed_threads"));
  EXPECT_THAT(codes_after([](P& p) { p.sampler.event = SampledEvent::cycles; }),
              ElementsAre("aliasing_possible", "sample_skid"));
  EXPECT_THAT(codes_after([](P& p) { p.frames[3].named = false; }), ElementsAre("missing_symbols"));
  EXPECT_THAT(codes_after([](P& p) { p.frames[3].line.reset(); }), ElementsAre("missing_debug_info"));
}

TEST(ProfilerSummary, StatesThePrecisionOfAddressAndStackApart) {
  CpuProfile profile = faultless_profile();
  const auto precision = [&profile](SampledEvent event, std::optional<int> precise_ip) {
    profile.sampler.event = event;
    profile.sampler.precise_ip = precise_ip;
    const SamplePrecision stated = summarise_profiler(profile).precision;
    return std::pair(stated.address, stated.stack);
  };
  EXPECT_EQ(precision(SampledEvent::cpu_time, {}), std::pair(Skid::may_skid, Skid::precise));
  EXPECT_EQ(precision(SampledEvent::page_faults, {}), std::pair(Skid::precise, Skid::precise));
  EXPECT_EQ(precision(SampledEvent::cycles, 1), std::pair(Skid::may_skid, Skid::may_skid));
  EXPECT_EQ(precision(SampledEvent::cycles, 2), std::pair(Skid::precise, Skid::may_skid));
}

}  // namespace
}  // namespace assay
