// A function keeps one row through a rename, and so does work that moves between it and its caller.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/sections/change/function_names.hpp"
#include "harness/provenance/source_comparison.hpp"
#include "tests/provenance/made_up_profiles.hpp"

namespace assay {
namespace {

using MovesByName = std::map<std::string, long>;
using Names = std::vector<std::string>;

TimedCalls below_main(const Names& names, std::int64_t ns) {
  TimedCalls calls{{project_frame("main")}, ns};
  for (const std::string& name : names) calls.frames.push_back(project_frame(name));
  return calls;
}

std::vector<TimedCalls> without_debug_information(std::vector<TimedCalls> all) {
  for (TimedCalls& calls : all) {
    for (ProfileFrame& frame : calls.frames) frame = {.function = frame.function, .module = 0};
  }
  return all;
}

MovesByName moves_in(const ChangeAttribution& attribution) {
  MovesByName moves;
  for (const FunctionChange& row : attribution.functions) {
    if (std::lround(row.change_ns.estimate) != 0) moves[row.symbol] = std::lround(row.change_ns.estimate);
  }
  return moves;
}

ChangeAttribution renamed(const std::string& before, const std::string& after,
                          const std::vector<ComparedFunction>& compared = {},
                          const Edition& edition = kNewestEdition) {
  return attribution_of({below_main({before}, 20), below_main({"other"}, 500)},
                        {below_main({after}, 90), below_main({"other"}, 500)}, compared, edition);
}

TEST(Following, ANameThatChangesOnlyInPartKeepsItsRow) {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"dense::v4_8_1::table<int, dense::v4_8_1::hash<int> >::find",
            "dense::v4_9_0::table<int, dense::v4_9_0::hash<int> >::find"},
           {"nlohmann::json_abi_v3_11_2::lexer::scan", "nlohmann::json_abi_v3_12_0::lexer::scan"},
           {"table<int>::operator<", "table<long, true>::operator<"},
           {"load(int)::{lambda(char)#1}::operator()", "load(long) const::{lambda(char, int)#1}::operator()"},
           {"load::{lambda#1}::operator()", "load::{lambda#2}::operator()"},
           {"each<load()::$_0>", "each<load()::$_3>"},
           {"decode", "(anonymous namespace)::decode"},
           {"old_space::Reader::next", "new_space::Cursor::next"}}) {
    const ChangeAttribution where = renamed(before, after);
    EXPECT_EQ(moves_in(where), (MovesByName{{after, 70}})) << before;
    EXPECT_EQ(where.functions[0].former_symbol, before);
  }
}

TEST(Following, AWhollyNewNameNeedsTheSourceOrASimilarTime) {
  EXPECT_EQ(moves_in(renamed("scan", "tokenise")), (MovesByName{{"scan", -20}, {"tokenise", 90}}));
  EXPECT_EQ(moves_in(renamed("scan", "tokenise", {{.symbol = "tokenise", .former_symbol = "scan"}})),
            (MovesByName{{"tokenise", 70}}));

  const std::vector before{below_main({"scan"}, 20), below_main({"scan", "peek"}, 10),
                           below_main({"other"}, 50)};
  const std::vector after{below_main({"tokenise"}, 25), below_main({"tokenise", "look"}, 10),
                          below_main({"other"}, 50)};
  EXPECT_EQ(moves_in(attribution_of(before, after)), (MovesByName{{"tokenise", 5}}));
  // Texts that were compared, and found unlike, overrule the place.
  EXPECT_EQ(moves_in(attribution_of(before, after, {{"scan", true}, {"tokenise", true}})).at("scan"), -20);
}

TEST(Following, ASwitchBetweenTwoFunctionsThatBothArmsDefineIsNoRename) {
  EXPECT_EQ(
      moves_in(renamed("Quick::sort", "Stable::sort", {{.symbol = "Stable::sort", .defined_in_both = true}})),
      (MovesByName{{"Quick::sort", -20}, {"Stable::sort", 90}}));
}

TEST(Following, LambdasThatAreRenumberedKeepTheirOrder) {
  const auto lambda = [](int number) {
    return "run()::{lambda()#" + std::to_string(number) + "}::operator()";
  };
  const std::vector before{below_main({lambda(8)}, 60), below_main({lambda(9)}, 10)};
  EXPECT_EQ(moves_in(attribution_of(before, {below_main({lambda(9)}, 60), below_main({lambda(10)}, 15)})),
            (MovesByName{{lambda(10), 5}}));
  // With a new one among them, it is not known which is which.
  EXPECT_THAT(moves_in(attribution_of(before, {below_main({lambda(8)}, 5), below_main({lambda(9)}, 60),
                                               below_main({lambda(10)}, 10)})),
              testing::ElementsAre(testing::Pair(testing::_, 5)));
}

TEST(Following, InstancesOfATemplateAreMatchedByTheirArguments) {
  EXPECT_EQ(moves_in(attribution_of({below_main({"find<int, 4>"}, 30), below_main({"find<text, 4>"}, 40)},
                                    {below_main({"find<int, 8>"}, 40), below_main({"find<text, 8>"}, 35)})),
            (MovesByName{{"find<int, 8>", 10}, {"find<text, 8>", -5}}));
}

TEST(Following, AFunctionThatIsInlinedWithoutDebugInformationCountsForItsCaller) {
  const ChangeAttribution where = attribution_of(
      without_debug_information({below_main({"parse"}, 10), below_main({"parse", "digit"}, 30),
                                 below_main({"print", "digit"}, 20)}),
      without_debug_information({below_main({"parse"}, 45), below_main({"print", "digit"}, 20)}));
  EXPECT_EQ(moves_in(where), (MovesByName{{"parse", 5}}));
  EXPECT_EQ(where.functions[0].absorbed, Names{"digit"});
}

TEST(Following, AHelperThatIsSplitOffCountsForItsCallerAndWhatItCallsStaysApart) {
  const ChangeAttribution where =
      attribution_of({below_main({"parse"}, 40), below_main({"parse", "store"}, 30)},
                     {below_main({"parse"}, 10), below_main({"parse", "helper"}, 38),
                      below_main({"parse", "helper", "store"}, 30)});
  EXPECT_EQ(moves_in(where), (MovesByName{{"parse", 8}}));
  EXPECT_EQ(where.functions[0].split_off, Names{"helper"});
}

TEST(Following, ANewCallThatTakesNothingOffItsCallerKeepsItsRow) {
  EXPECT_EQ(moves_in(attribution_of({below_main({"parse"}, 40)},
                                    {below_main({"parse"}, 39), below_main({"parse", "validate"}, 20)})),
            (MovesByName{{"parse", -1}, {"validate", 20}}));
}

TEST(Following, InliningThatDebugInformationShowsIsOnlyNoted) {
  const ChangeAttribution where = attribution_of(
      {below_main({"step"}, 40)}, {{{project_frame("main"), project_frame("step", true)}, 44}});
  EXPECT_EQ(moves_in(where), (MovesByName{{"step", 4}}));
  EXPECT_EQ(where.functions[0].was_inlined, false);
}

TEST(Following, TheFirstEditionGoesByNameAlone) {
  const ChangeAttribution where = renamed("v1::find", "v2::find", {}, all_editions().front());
  EXPECT_EQ(moves_in(where), (MovesByName{{"v1::find", -20}, {"v2::find", 90}}));
  EXPECT_FALSE(where.functions[0].stands_out || where.accounted_for || where.look_at);
}

RC_GTEST_PROP(Following, NoTimeIsLostOrMadeUp, ()) {
  const auto name = rc::gen::elementOf(Names{"a", "b", "n::a", "v1::c", "v2::c", "t<int>", "t<long>",
                                             "a::{lambda#1}::operator()", "a::{lambda#2}::operator()"});
  PerArm<std::vector<TimedCalls>> arms;
  PerArm<double> totals;
  for (const Arm arm : kArms) {
    for (int stacks = *rc::gen::inRange(1, 7); stacks > 0; --stacks) {
      arms[arm].push_back(below_main(*rc::gen::container<Names>(*rc::gen::inRange<std::size_t>(0, 4), name),
                                     *rc::gen::inRange(1, 100)));
      totals[arm] += static_cast<double>(arms[arm].back().ns);
    }
  }
  for (const FunctionChange& row : attribution_of(arms.reference, arms.subject).functions) {
    totals.reference -= row.baseline_ns;
    totals.subject -= row.candidate_ns;
  }
  RC_ASSERT(std::abs(totals.reference) + std::abs(totals.subject) < 1e-9);
}

TEST(FunctionNames, ScopesAreFoundOutsideAllBrackets) {
  EXPECT_EQ(scopes_of("a::b<c::d<(1>2)>, e>::operator<< <int>"), (Names{"a", "b", "operator<<"}));
  EXPECT_EQ(scopes_of("f(a::b) const::{lambda(c::d)#2}::operator()"), (Names{"f", "{lambda}", "operator()"}));
  EXPECT_EQ(scopes_of("sha256::vector3::operator->"), (Names{"sha256", "vector3", "operator->"}));
  EXPECT_EQ(unqualified_name("n::f()::{lambda()#1}::operator()"), "f::{lambda}::operator()");
}

RC_GTEST_PROP(FunctionNames, AnyTextHasScopesAndIsLikeItself, ()) {
  const std::string name =
      join(*rc::gen::container<Names>(rc::gen::elementOf(
               Names{"<", ">", "(", ")", "{", "}", "::", ":", "#", "operator", "v1", "$_", "x", "2", " "})),
           "");
  RC_ASSERT(!scopes_of(name).empty());
  RC_ASSERT(unqualified_name(name).ends_with(scopes_of(name).back()));
  RC_ASSERT(likeness(name, name) == 1);
  RC_ASSERT(with_identifier_replaced(name, "x", "x") == name);
}

TEST(EditedLines, AreThoseThatDoSomethingNew) {
  const std::string before = "int f() {\n  a();\n  b();\n  c();\n}";
  EXPECT_THAT(edited_lines_of(before, "int f() {\n  // why\n\n  a();\n  b(1);\n    c();\n}"),
              testing::ElementsAre(4));
  EXPECT_THAT(edited_lines_of(before, "int f() {\n  a();\n  c();\n}"), testing::ElementsAre(2));
  EXPECT_THAT(edited_lines_of("", "int f() {\n  a();\n}"), testing::ElementsAre(0, 1));
}

}  // namespace
}  // namespace assay
