#include <gmock/gmock.h>

#include "evidence/report/change_text.hpp"
#include "evidence/report/wording.hpp"
#include "evidence/sections/change/change_limitations.hpp"
#include "evidence/sections/change/followed_change.hpp"
#include "evidence/stats/random.hpp"
#include "tests/provenance/made_up_profiles.hpp"

namespace assay {
namespace {

CpuProfile profile_of_two(std::int64_t first_hits, std::int64_t second_hits) {
  return profile_of_stacks(
      {{{project_frame("first")}, first_hits}, {{project_frame("second")}, second_hits}});
}

TEST(ChangeAttribution, GoesByTimeEvenWhereTheShareMovesTheOtherWay) {
  // `first` falls from 168 to 87 of a call that falls from 400 to 116: its share rises from 42% to 75%.
  const auto where = attribute_change(profile_of_two(4200, 5800), profile_of_two(7500, 2500),
                                      exact_time(400, 116.0 / 400), {}, kNewestEdition);
  ASSERT_EQ(where->functions.size(), 2);
  EXPECT_EQ(where->functions[0].symbol, "second");
  const FunctionChange& first = where->functions[1];
  EXPECT_DOUBLE_EQ(first.baseline_ns, 168);
  EXPECT_DOUBLE_EQ(first.candidate_ns, 87);
  EXPECT_TRUE(first.change_ns.below(0));
}

TEST(ChangeAttribution, ChargesLibraryCallsToTheInlinedFunctionThatMakesThem) {
  const ProfileFrame malloc_frame{.function = "malloc", .module = 1, .file = "./malloc/malloc.c", .line = 1};
  const std::vector helper{project_frame("helper", true), project_frame("main")};
  const auto where =
      attribute_change(profile_of_stacks({{helper, 1000}}),
                       profile_of_stacks({{helper, 1000}, {{malloc_frame, helper[0], helper[1]}, 500}}),
                       exact_time(1000, 1.5), {{.symbol = "helper", .source_touched = true}}, kNewestEdition);
  EXPECT_DOUBLE_EQ(where->functions.at(0).change_ns.estimate, 500);
  EXPECT_EQ(where->functions[0].symbol, "helper");
  EXPECT_EQ(where->functions[0].source, "${SOURCE}/a.cpp:7");
  EXPECT_EQ(change_notes(where->functions[0]), "edited, inlined, mostly in malloc");
}

TEST(ChangeAttribution, DebugInformationInOneArmAloneMovesNoTime) {
  const ProfileFrame bare_main{.function = "main", .module = 0};
  const auto where =
      attribute_change(profile_of_stacks({{{project_frame("helper", true), project_frame("main")}, 1000}}),
                       profile_of_stacks({{{bare_main}, 1000}}), exact_time(1000, 1.1), {}, kNewestEdition);
  ASSERT_EQ(where->functions.size(), 1);
  EXPECT_NEAR(where->functions[0].change_ns.estimate, 100, 1e-9);
}

// Two functions, sampled in pairs of processes. `mood` scales the first one's time in both processes of a
// pair.
class PairSampler {
 public:
  PerArm<CpuProfile> sample(PerArm<double> first_ns, double second_ns, double mood) {
    constexpr int kPairs = 30;
    constexpr int kSamples = 100;
    PerArm<CpuProfile> profiles;
    for (int pair = 0; pair < kPairs; ++pair) {
      const double factor = 1 + mood * (2 * uniform() - 1);
      for (const Arm arm : kArms) {
        const double share = factor * first_ns[arm] / (factor * first_ns[arm] + second_ns);
        int hits = 0;
        for (int i = 0; i < kSamples; ++i) hits += uniform() < share ? 1 : 0;
        if (pair == 0) profiles[arm] = profile_of_two(0, 0);
        profiles[arm].processes.push_back(
            {.stacks = {0, 1}, .hits = {hits, kSamples - hits}, .weights = {hits, kSamples - hits}});
      }
    }
    return profiles;
  }

 private:
  double uniform() { return static_cast<double>(stats::splitmix64(1, draws_++)) * 0x1p-64; }

  std::uint64_t draws_ = 0;
};

TEST(ChangeAttribution, IntervalsCoverTheTrueChangeAndAnUnchangedFunctionSeldomStandsOut) {
  constexpr int kRuns = 300;
  PairSampler sampler;
  int covered = 0;
  int stood_out = 0;
  for (int run = 0; run < kRuns; ++run) {
    const auto [before, after] = sampler.sample({5, 10}, 95, 0);
    const auto where = attribute_change(before, after, exact_time(100, 1.05), {}, kNewestEdition);
    const FunctionChange& first = where->functions.at(0);
    ASSERT_EQ(first.symbol, "first");
    covered += !first.change_ns.above(5) && !first.change_ns.below(5) ? 1 : 0;
    stood_out += *where->functions.at(1).stands_out ? 1 : 0;
  }
  EXPECT_GE(covered, 0.95 * kRuns - 11);  // three standard deviations
  EXPECT_LT(covered, kRuns);
  EXPECT_LE(stood_out, 3);  // 0.75 are expected at most
}

TEST(ChangeAttribution, MoodsThatBothArmsShareDoNotWidenAnInterval) {
  const auto width = [](double mood, const Edition& edition) {
    const auto [before, after] = PairSampler().sample({50, 55}, 50, mood);
    const Estimate change =
        attribute_change(before, after, exact_time(100, 1.05), {}, edition)->functions[0].change_ns;
    return *change.high - *change.low;
  };
  EXPECT_LT(width(0.8, kNewestEdition), 1.25 * width(0, kNewestEdition));
  EXPECT_GT(width(0.8, all_editions().front()), 2 * width(0, kNewestEdition));
}

TEST(ChangeAttribution, AFunctionDoesNotStandOutByTheErrorOfTheRatio) {
  // The whole is truly 10% slower, and was measured as 14%.
  const auto where = attribute_change(profile_of_two(10'000, 90'000), profile_of_two(20'000, 90'000),
                                      {100, {1.14, 1.08, 1.2}}, {}, kNewestEdition);
  EXPECT_EQ(where->functions.at(0).stands_out, true);
  EXPECT_EQ(where->functions.at(1).stands_out, false);
  EXPECT_EQ(where->accounted_for, true);
}

TEST(ChangeAttribution, SamplingGoesOnUntilTheChangeIsKnownClosely) {
  const auto is_explained_by = [](std::int64_t samples, std::int64_t percent) {
    const CallTime time = exact_time(100, 1 + static_cast<double>(percent) / 100);
    const CpuProfile before = profile_of_two(samples / 10, samples * 9 / 10);
    const CpuProfile after = profile_of_two(samples * (10 + percent) / 100, samples * 9 / 10);
    return is_explained(*follow_change(before, after, time, {}, kNewestEdition), time);
  };
  EXPECT_FALSE(is_explained_by(100, 13));
  EXPECT_FALSE(is_explained_by(400, 900));  // however plain it is
  EXPECT_TRUE(is_explained_by(600, 900));
  EXPECT_FALSE(is_explained_by(3000, 5));
  EXPECT_TRUE(is_explained_by(30'000, 5));
}

TEST(ChangeAttribution, AChangeThatIsSpreadOverManyFunctionsIsNotAccountedFor) {
  std::vector<SampledStack> stacks;
  for (int i = 0; i < 50; ++i) stacks.push_back({{project_frame("f" + std::to_string(i))}, 200});
  const CpuProfile profile = profile_of_stacks(stacks);
  const auto where = attribute_change(profile, profile, exact_time(100, 1.05), {}, kNewestEdition);
  EXPECT_EQ(where->accounted_for, false);
  EXPECT_FALSE(where->look_at);
}

TEST(ChangeAttribution, SpeaksOfLayoutsOnlyIfWhatSlowedIsUnchanged) {
  const auto remedies = [](bool same_instructions) {
    const std::vector<ComparedFunction> compared{{"first", false, same_instructions, true}};
    const auto where = attribute_change(profile_of_two(5000, 5000), profile_of_two(7000, 5000),
                                        exact_time(100, 1.2), compared, kNewestEdition);
    Limitations limitations;
    add_change_limitations(*where, compared, limitations);
    std::string text;
    for (auto& limitation : limitations) {
      report_wording().word(limitation);
      text += limitation.remedy;
    }
    return text;
  };
  EXPECT_THAT(remedies(true), testing::HasSubstr("matched layouts"));
  EXPECT_EQ(remedies(false), "");
}

}  // namespace
}  // namespace assay
