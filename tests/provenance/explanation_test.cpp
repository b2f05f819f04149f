// What a reader is shown of a change: rows that add up, the line, and the command.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "evidence/base/shell_words.hpp"
#include "evidence/report/change_view.hpp"
#include "evidence/report/next_step.hpp"
#include "evidence/sections/change/change_line.hpp"
#include "harness/runner/look_schedule.hpp"
#include "tests/provenance/made_up_profiles.hpp"

namespace assay {
namespace {

ProfileFrame frame_at(const std::string& name, int line) {
  ProfileFrame frame = project_frame(name);
  frame.line = line;
  return frame;
}

ComparedFunction edited_at(const std::string& name, std::vector<int> lines) {
  return {.symbol = name,
          .source_touched = true,
          .edited_file = "${SOURCE}/a.cpp",
          .edited_lines = std::move(lines)};
}

Record record_headed_by(double baseline_ns, double candidate_ns, ChangeAttribution attribution) {
  Record record;
  Comparison& comparison = record.comparison.emplace();
  comparison.metric = kWallTime;
  comparison.change = Change::slower;
  comparison.ratio = Ratio{{candidate_ns / baseline_ns}};
  comparison.reference = ArmSummary{.metric_median = baseline_ns};
  record.change_attribution = std::move(attribution);
  return record;
}

std::vector<std::pair<std::string, long>> rows_shown(const Record& record) {
  std::vector<std::pair<std::string, long>> rows;
  const auto view = view_change(record, 3, MovesShown::that_stand_out);
  for (const MoveRow& row : view->rows) rows.emplace_back(row.name, std::lround(row.change_ns.estimate));
  return rows;
}

ChangeAttribution replaced_work(const Edition& edition) {
  return attribution_of(
      {{{frame_at("hash", 1)}, 50}, {{frame_at("probe", 2)}, 200}, {{frame_at("grow", 3)}, 100}},
      {{{frame_at("hash", 1)}, 179}, {{frame_at("probe", 2)}, 95}, {{frame_at("grow", 3)}, 103}}, {},
      edition);
}

TEST(ChangeView, ShowsWhatACostReplacedInEveryEdition) {
  using testing::Pair;
  for (const Edition& edition : all_editions()) {
    const Record record = record_headed_by(350, 377, replaced_work(edition));
    EXPECT_THAT(rows_shown(record),
                testing::ElementsAre(Pair("hash", 129), Pair("probe", -105), Pair("all the rest", 3)));
    EXPECT_EQ(line_to_look_at(record)->line, 1);
  }
}

TEST(ChangeView, WaitingLeadsWhereItIsMostOfTheChange) {
  const auto rows = rows_shown(record_headed_by(350, 1377, replaced_work(kNewestEdition)));
  EXPECT_THAT(rows.front(), testing::Pair("wall time less CPU time", 1000));
  // On a busy machine, which makes all work take three times as long.
  EXPECT_THAT(rows_shown(record_headed_by(1050, 1131, replaced_work(kNewestEdition))).front(),
              testing::Pair("hash", 129));
}

RC_GTEST_PROP(ChangeView, RowsAddUpToTheHeadline, ()) {
  PerArm<std::vector<TimedCalls>> arms;
  for (int function = *rc::gen::inRange(1, 40); function > 0; --function) {
    for (const Arm arm : kArms)
      arms[arm].push_back({{project_frame("f" + std::to_string(function))}, *rc::gen::inRange(1, 100)});
  }
  const Edition& edition = all_editions()[*rc::gen::inRange<std::size_t>(0, all_editions().size())];
  const double before = *rc::gen::inRange(1, 5000);
  const double after = *rc::gen::inRange(1, 5000);
  const double level = *rc::gen::element(1.0, 0.7);
  const Record record =
      record_headed_by(before, after, attribution_of(arms.reference, arms.subject, {}, edition));
  const auto view = view_change(record, *rc::gen::inRange<std::size_t>(0, 8),
                                *rc::gen::element(MovesShown::that_stand_out, MovesShown::largest),
                                PerArm<double>{level * before, level * after});
  double sum = 0;
  for (const MoveRow& row : view->rows) sum += row.change_ns.estimate;
  RC_ASSERT(std::abs(sum - level * (after - before)) < 1e-4);
}

TEST(ChangeView, SaysWhatEndedTheSampling) {
  const auto sentence = [](SamplingEnd ending, bool accounted_for) {
    const Record record = record_headed_by(100, 110,
                                           {.baseline_ns = 100,
                                            .change_ns = {10},
                                            .baseline_samples = 600,
                                            .candidate_samples = 700,
                                            .accounted_for = accounted_for,
                                            .sampling = ChangeSampling{ending, 1.5, 8}});
    return view_change(record, 3, MovesShown::largest)->sampling;
  };
  EXPECT_EQ(sentence(SamplingEnd::accounted_for, true), "Accounted for after 1300 samples in 1.5 s.");
  EXPECT_EQ(sentence(SamplingEnd::time_up, false),
            "The 8 s for sampling ran out at 1300 samples, before the change was accounted for.");
}

TEST(LineToLookAt, PrefersAnEditToTheHottestLine) {
  const auto line_given = [](const std::vector<ComparedFunction>& compared) {
    const auto calls = [](std::int64_t ns) {
      return std::vector<TimedCalls>{{{frame_at("main", 90), frame_at("loop", 50), frame_at("work", 12)}, ns},
                                     {{frame_at("main", 90), frame_at("loop", 50), frame_at("work", 15)}, 5}};
    };
    const ChangeLine line = attribution_of(calls(20), calls(60), compared).look_at.value();
    return std::tuple(line.symbol, line.line, line.edited);
  };
  EXPECT_EQ(line_given({}), std::tuple("work", 12, false));
  EXPECT_EQ(line_given({edited_at("work", {11, 15}), edited_at("loop", {50})}), std::tuple("work", 15, true));
  EXPECT_EQ(line_given({edited_at("work", {3, 11})}), std::tuple("work", 11, true));
  EXPECT_EQ(line_given({edited_at("loop", {49})}), std::tuple("loop", 49, true));
  EXPECT_EQ(line_given({edited_at("main", {90}), edited_at("loop", {40})}), std::tuple("main", 90, true));
  EXPECT_EQ(line_given({edited_at("main", {80})}), std::tuple("work", 12, false));
}

TEST(LineToLookAt, InAnUneditedFileItIsTheOneThatMovedTheMost) {
  const auto profile = [](std::int64_t hits) {
    CpuProfile made = profile_of_stacks({{{frame_at("work", 12)}, 50'000}, {{frame_at("work", 15)}, hits}});
    made.sources.emplace().push_back({.path = "${SOURCE}/a.cpp", .sha256 = "same"});
    return made;
  };
  EXPECT_EQ(attribute_change(profile(10'000), profile(22'000), exact_time(60, 1.2), {}, kNewestEdition)
                ->look_at->line,
            15);
}

TEST(LineToLookAt, ItsPathStartsAtTheTopOfTheRepository) {
  const auto placed = [](const std::string& file, const SourceFacts& source) {
    ChangeLine line{.file = file};
    make_repository_relative(source, line);
    return std::pair(line.file, line.in_repository);
  };
  const SourceFacts nested{.source_commit = "abc", .project_folder = "tools/perf"};
  EXPECT_THAT(placed("${SOURCE}/a.cpp", nested), testing::Pair("tools/perf/a.cpp", true));
  EXPECT_THAT(placed("${SOURCE}/../../lib/a.cpp", nested), testing::Pair("lib/a.cpp", true));
  EXPECT_THAT(placed("${SOURCE}/../../../a.cpp", nested), testing::Pair("../a.cpp", false));
  EXPECT_THAT(placed("${BUILD}/made.cpp", nested), testing::Pair("${BUILD}/made.cpp", false));
  EXPECT_THAT(placed("${SOURCE}/a.cpp", {}), testing::Pair("a.cpp", false));
}

std::optional<std::string> shell_line_for(CaseCommand command) {
  Record record;
  record.identity.case_command = std::move(command);
  return command_to_measure_alone(record);
}

TEST(CommandForOneCase, LetsTheShellFillInWhatRedactionTookOut) {
  EXPECT_EQ(shell_line_for({{{"KEY", "${SECRET}"}},
                            {"assay", "${PWD}/my build", "a ${HOME}/b --token=${SECRET}", "$(x)"}}),
            R"x(KEY="${KEY:?}" assay "$PWD"'/my build' 'a '"$HOME"'/b --token='"${SECRET:?}" '$(x)')x");
}

TEST(CommandForOneCase, AsksForEachSecretByANameOfItsOwn) {
  EXPECT_EQ(shell_line_for({{{"OPTIONS", "-k ${SECRET}"}}, {"assay", "${SECRET}:${HOME}:${SECRET}"}}),
            R"(OPTIONS='-k '"${SECRET_1:?}" assay "${SECRET_2:?}":"$HOME":"${SECRET_3:?}")");
  EXPECT_EQ(shell_line_for({{{"SECRET", "${SECRET}"}}, {"assay", "${SECRET}"}}),
            R"(SECRET="${SECRET:?}" assay "${SECRET_1:?}")");
}

TEST(CommandForOneCase, IsWithheldIfItCouldNotBePastedAsItIsShown) {
  EXPECT_FALSE(shell_line_for({{}, {"assay", "a\nb"}}));
  EXPECT_FALSE(shell_line_for({{{"x;y", "1"}}, {"assay"}}));
}

RC_GTEST_PROP(CommandForOneCase, AShellReadsItsWordsBack, ()) {
  const auto word = rc::gen::container<std::string>(rc::gen::elementOf(std::string("a '\"\\$^*{}();|")));
  const auto words = *rc::gen::nonEmpty(rc::gen::container<Command>(word));
  RC_ASSERT(split_shell_words(shell_line_for({{}, words}).value()) == words);
}

// Runs pairs and looks of these lengths, and returns the time at the end and that of all looks.
std::pair<double, double> follow_schedule(double limit, double pair, double look) {
  LookSchedule schedule{Seconds(limit)};
  double now = 0;
  double looking = 0;
  do {
    if (!schedule.end_pair(Seconds(now += pair))) continue;
    looking += look;
    schedule.end_look(Seconds(now += look));
  } while (schedule.has_time_for_pair());
  return {now, looking};
}

TEST(LookSchedule, KeepsWithinItsLimitAndSpendsMostOfItSampling) {
  EXPECT_EQ(follow_schedule(8, 3, 0).first, 6);
  EXPECT_EQ(follow_schedule(8, 30, 0).first, 30);
  const auto [end, looking] = follow_schedule(8, 0.05, 0.5);
  EXPECT_NEAR(end, 8, 0.5);
  EXPECT_LE(looking, 2);
  EXPECT_GE(follow_schedule(8, 0.05, 0.01).second, 0.08);  // cheap looks come often
}

}  // namespace
}  // namespace assay
