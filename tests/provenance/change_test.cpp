#include <gmock/gmock.h>

#include "evidence/report/change_text.hpp"
#include "evidence/report/wording.hpp"
#include "evidence/sections/change/change_limitations.hpp"
#include "evidence/stats/random.hpp"

namespace assay {
namespace {

struct SampledStack {
  std::vector<ProfileFrame> frames;
  std::int64_t hits = 0;
};

ProfileFrame project_frame(const std::string& name, bool inlined = false) {
  return {.function = name, .module = 0, .file = "${SOURCE}/a.cpp", .line = 7, .inlined = inlined};
}

// One process, in which each sample stands for a microsecond.
CpuProfile profile_of_stacks(const std::vector<SampledStack>& stacks) {
  CpuProfile profile;
  profile.modules = {{.path = "${BUILD}/bench"}, {.path = "/usr/lib/libc.so.6"}};
  ProcessSamples& process = profile.processes.emplace_back();
  for (const auto& [frames, hits] : stacks) {
    process.stacks.push_back(static_cast<int>(profile.stacks.size()));
    process.hits.push_back(hits);
    process.weights.push_back(hits * 1000);
    ProfileStack& stack = profile.stacks.emplace_back();
    for (const auto& frame : frames) {
      stack.frames.push_back(static_cast<int>(profile.frames.size()));
      profile.frames.push_back(frame);
    }
  }
  return profile;
}

CpuProfile profile_of_two(std::int64_t first_hits, std::int64_t second_hits) {
  return profile_of_stacks(
      {{{project_frame("first")}, first_hits}, {{project_frame("second")}, second_hits}});
}

CallTime exact_time(double baseline_ns, double ratio) { return {baseline_ns, {ratio, ratio, ratio}}; }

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

TEST(ChangeAttribution, IntervalsCoverTheTrueChange) {
  constexpr int kRuns = 400;
  constexpr int kSamples = 2000;
  std::uint64_t draws = 0;
  const auto sampled = [&](double share) {
    int hits = 0;
    for (int i = 0; i < kSamples; ++i) hits += stats::splitmix64(1, draws++) < share * 0x1p64 ? 1 : 0;
    return profile_of_two(hits, kSamples - hits);
  };
  int covered = 0;
  for (int run = 0; run < kRuns; ++run) {        // `first` goes from 5 to 10, and the call from 100 to 105
    const auto candidate = sampled(10 / 105.0);  // apart, since compilers order arguments differently
    const auto where =
        attribute_change(sampled(5 / 100.0), candidate, exact_time(100, 1.05), {}, kNewestEdition);
    const FunctionChange& first = where->functions.at(0);
    ASSERT_EQ(first.symbol, "first");
    covered += !first.change_ns.above(5) && !first.change_ns.below(5) ? 1 : 0;
  }
  EXPECT_NEAR(covered, 0.95 * kRuns, 13);  // three standard deviations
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
