// Annotations of made-up profiles, whose figures are known by construction.
#include "evidence/report/annotate/annotation.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "evidence/base/error.hpp"
#include "evidence/base/line_matching.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

struct Samples {
  std::vector<ProfileFrame> stack;  // innermost first
  std::int64_t hits = 0;
};

ProfileFrame at(std::string function, int line, bool inlined = false) {
  return {std::move(function), 0, "${SOURCE}/a.cpp", line, inlined};
}

CpuProfile profile_of(const std::vector<Samples>& all, std::optional<std::string> text) {
  CpuProfile profile;
  profile.modules = {{"${BUILD}/a"}};
  ProcessSamples& process = profile.processes.emplace_back();
  for (const auto& [frames, hits] : all) {
    process.stacks.push_back(static_cast<int>(profile.stacks.size()));
    process.hits.push_back(hits);
    process.weights.push_back(hits * 1000);
    ProfileStack& stack = profile.stacks.emplace_back();
    for (const ProfileFrame& frame : frames) {
      stack.frames.push_back(static_cast<int>(profile.frames.size()));
      profile.frames.push_back(frame);
    }
  }
  profile.sources = {{.path = "${SOURCE}/a.cpp", .sha256 = "digest", .text = std::move(text)}};
  return profile;
}

Evidence run_of(CpuProfile profile) {
  Evidence evidence;
  evidence.observations.arms.subject.cpu_profile = std::move(profile);
  return evidence;
}

// A call takes 100 ns in the baseline.
Evidence comparison_of(CpuProfile baseline, CpuProfile candidate, double change_ns) {
  Evidence evidence = run_of(std::move(candidate));
  evidence.observations.workload.baseline.command = Command{"old"};
  evidence.observations.arms.reference.cpu_profile = std::move(baseline);
  evidence.record.change_attribution = {.baseline_ns = 100,
                                        .change_ns = {change_ns, change_ns - 1, change_ns + 1}};
  return evidence;
}

Annotation only(const Evidence& evidence, const std::string& function) {
  const auto annotations = annotate(evidence, {.functions = {function}}, 3);
  EXPECT_EQ(annotations.size(), 1U);
  return annotations.at(0);
}

std::vector<std::string> rows_of(const Annotation& annotation) {
  std::vector<std::string> rows;
  for (const AnnotatedRow& row : annotation.rows) {
    rows.push_back(join({std::string(name_of(row.kind)), join(row.numbers, ","), join(row.figures, ","),
                         std::string(trim(row.text)), row.callee},
                        "|"));
  }
  return rows;
}

constexpr const char* kText = R"(int helper(int x) { return x * x; }

int work(int n) {
  sort(v);
  n += helper(n);
  return n > 0 ? work(n - 1) : 0;
}
)";

TEST(Annotation, GivesEachLineItsOwnAndItsCalleesShares) {
  const ProfileFrame sort{"std::sort", 0, "/usr/include/c++/12/bits/stl_algo.h", 1};
  const Evidence evidence = run_of(profile_of({{{sort, at("work", 4)}, 50},
                                               {{at("helper", 1, true), at("work", 5)}, 30},
                                               {{at("work", 5)}, 5},
                                               {{at("work", 6), at("work", 6), at("work", 6)}, 15}},
                                              kText));
  const Annotation work = only(evidence, "work");
  EXPECT_EQ(work.summary, "70.0% self, 100.0% total");
  EXPECT_THAT(rows_of(work),
              ElementsAre("same|3||int work(int n) {|", "same|4|50.00%,50.00%|sort(v);|std::sort",
                          "same|5|5.00%,35.00%|n += helper(n);|helper",
                          "same|6|15.00%,15.00%|return n > 0 ? work(n - 1) : 0;|", "same|7||}|"));
  EXPECT_THAT(only(evidence, "help").notes, Contains(HasSubstr("inlined into work")));
  EXPECT_THAT(only(evidence, "sort").notes, Contains(HasSubstr("system's libraries")));
  const auto leading = annotate(evidence, {}, 3);
  ASSERT_EQ(leading.size(), 2U);
  EXPECT_EQ(leading[0].function + leading[1].function, "workhelper");
}

constexpr const char* kBefore = "void f() {\n  a();\n  slow();\n  b();\n}\nvoid g() { x(); }\n";
constexpr const char* kAfter = "// new\nvoid g() { y(); }\nvoid f() {\n    a();\n  fast();\n  b();\n}\n";

// a() takes as long as before, though its share has doubled.
Evidence halved(std::optional<std::string> before = kBefore) {
  return comparison_of(
      profile_of({{{at("f", 2)}, 2000}, {{at("f", 3)}, 6000}, {{at("f", 4)}, 1000}, {{at("g", 6)}, 1000}},
                 std::move(before)),
      profile_of({{{at("f", 4)}, 4000}, {{at("f", 5)}, 4000}, {{at("f", 6)}, 2000}}, kAfter), -50);
}

TEST(Annotation, MatchesLinesAcrossTheEditAndComparesTimesNotShares) {
  const Annotation f = only(halved(), "f");
  EXPECT_EQ(f.summary, "90.0 ns to 50.0 ns a call (-40.0 ns)");
  EXPECT_THAT(rows_of(f),
              ElementsAre("same|1,3||void f() {|", "same|2,4|20.0 ns,20.0 ns,~|a();|",
                          "removed|3,|60.0 ns,,-60.0 ns|slow();|", "added|,5|,20.0 ns,+20.0 ns|fast();|",
                          "edit||60.0 ns,20.0 ns,-40.0 ns|this edit in all|",
                          "same|4,6|10.0 ns,10.0 ns,~|b();|", "same|5,7||}|"));
}

TEST(Annotation, FindsAFunctionThatHasBecomeTooFastToSample) {
  EXPECT_THAT(rows_of(only(halved(), "g")),
              ElementsAre("removed|6,|10.0 ns,,-10.0 ns|void g() { x(); }|", "added|,2||void g() { y(); }|"));
}

TEST(Annotation, CallsLinesRemovedOnlyIfTheOtherArmIsKnownToLackThem) {
  const auto g_against = [](const char* after) {
    const std::string before = "void f() {}\nint g() { x(); }\nint g(int) {}\n";
    return only(comparison_of(profile_of({{{at("f", 1)}, 5000}, {{at("g", 2)}, 5000}}, before),
                              profile_of({{{at("f", 1)}, 5000}}, std::string("void f() {}\n") + after), -50),
                "g");
  };
  EXPECT_THAT(rows_of(g_against("int g(int) {}\nint g() { x(); }\n")),
              ElementsAre(HasSubstr("same|2,3|50.0 ns")));
  EXPECT_THAT(rows_of(g_against("int g(int) {}\nint g() { y(); }\n")),
              ElementsAre(HasSubstr("same|2,|50.0 ns")));
  EXPECT_THAT(rows_of(g_against("")), ElementsAre(HasSubstr("removed|2,|50.0 ns")));
}

TEST(Annotation, WithoutOneTextShowsTheOtherArmAloneAndSaysWhy) {
  const Annotation f = only(halved(std::nullopt), "f");
  EXPECT_FALSE(f.compares);
  EXPECT_THAT(f.notes,
              ElementsAre(HasSubstr("In the baseline: The version"), HasSubstr("candidate's shares")));
  EXPECT_THAT(rows_of(f), Contains("same|5|40.00%,40.00%|fast();|"));
}

TEST(Annotation, ShowsNoTextThatTheSamplesDoNotFit) {
  for (const int line : {2, 900, std::numeric_limits<int>::max()}) {
    const Annotation work =
        only(run_of(profile_of({{{at("work", 4)}, 50}, {{at("work", line)}, 50}}, kText)), "work");
    EXPECT_FALSE(work.has_text);
    EXPECT_THAT(rows_of(work), Contains("same|4|50.00%,50.00%||"));
  }
}

TEST(Annotation, FoldsTheColdPartsOfALongFunctionUnlessItIsNamed) {
  std::string text = "// a\nvoid f() {\n";
  for (int i = 0; i < 200; ++i) text += "  step(\"\x1b[2J\");\n";
  const Evidence evidence = run_of(profile_of({{{at("f", 100)}, 50}}, text + "}\n"));
  const Annotation folded = annotate(evidence, {}, 3).at(0);
  EXPECT_EQ(folded.rows.size(), 4U + 1 + 7 + 1);
  EXPECT_THAT(rows_of(folded), Contains("same|100|100.00%,100.00%|step(\"\\x1b[2J\");|"));
  EXPECT_EQ(only(evidence, "f").rows.size(), 202U);
}

TEST(Annotation, AFunctionThatWasNotSampledIsRefusedWithThoseThatWere) {
  const std::vector cases{run_of(profile_of({{{at("work", 4)}, 50}}, kText))};
  EXPECT_THAT([&] { require_named_functions(cases, {.functions = {"worj"}}); },
              testing::ThrowsMessage<Error>(HasSubstr("Did you mean work")));
}

std::size_t longest_common(std::string_view one, std::string_view other) {
  if (one.empty() || other.empty()) return 0;
  if (one[0] == other[0]) return 1 + longest_common(one.substr(1), other.substr(1));
  return std::max(longest_common(one.substr(1), other), longest_common(one, other.substr(1)));
}

RC_GTEST_PROP(LineMatching, KeepsEveryLineInOrderAndMatchesAsManyAsCanBe, ()) {
  const auto letters =
      rc::gen::resize(8, rc::gen::container<std::string>(rc::gen::elementOf(std::string("abc"))));
  const PerArm<std::string> texts{*letters, *letters};
  PerArm<std::vector<std::string_view>> lines;
  for (const Arm arm : kArms) {
    for (const char& letter : texts[arm]) lines[arm].emplace_back(&letter, 1);
  }
  std::size_t before = 0;
  std::size_t after = 0;
  std::size_t matched = 0;
  for (const MatchedLine& row : match_lines(lines.reference, lines.subject)) {
    if (row.before && row.after) RC_ASSERT(texts.reference[*row.before] == texts.subject[*row.after]);
    if (row.before) RC_ASSERT(*row.before == before);
    if (row.after) RC_ASSERT(*row.after == after);
    before += row.before ? 1 : 0;
    after += row.after ? 1 : 0;
    matched += row.before && row.after ? 1 : 0;
  }
  RC_ASSERT(before == texts.reference.size());
  RC_ASSERT(after == texts.subject.size());
  RC_ASSERT(matched == longest_common(texts.reference, texts.subject));
}

RC_GTEST_PROP(Annotation, AnyTextAndAnyLinesGiveRowsOrAReason, ()) {
  const auto text =
      rc::gen::container<std::string>(rc::gen::elementOf(std::string("f(){};\n\n\n\"/*R\t\xff")));
  const auto samples = [](const char* second) {
    return std::vector<Samples>{{{at("f", *rc::gen::inRange(-1, 12))}, 5},
                                {{at(second, *rc::gen::inRange(0, 12))}, 7}};
  };
  const Evidence evidence =
      comparison_of(profile_of(samples("f"), *text), profile_of(samples("R"), *text), 5);
  for (const Annotation& annotation : annotate(evidence, {}, 3))
    RC_ASSERT(annotation.has_text || !annotation.notes.empty());
}

}  // namespace
}  // namespace assay
