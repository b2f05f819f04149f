#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/output_sink.hpp"
#include "harness/runner/output_metric.hpp"

namespace assay {
namespace {

TEST(OutputSink, DoesNotDependOnHowTheStreamIsCut) {
  EXPECT_TRUE(rc::check([] {
    const auto piece = rc::gen::container<std::string>(rc::gen::element('a', 'b', '\r', '\n', '\0'));
    const auto pieces = *rc::gen::container<std::vector<std::string>>(piece);
    std::vector<std::string> lines;
    OutputSink sink;
    sink.reset([&](std::string_view line) { lines.emplace_back(line); });
    for (const auto& each : pieces) sink.add(each);
    const Output output = sink.finish();
    const std::string whole = join(pieces, "");
    RC_ASSERT(output.bytes == std::ssize(whole));
    RC_ASSERT(output.sha256 == sha256(whole));
    RC_ASSERT(lines == split_lines(whole));
  }));
}

TEST(OutputSink, ForgetsThePreviousProcess) {
  OutputSink sink;
  sink.add("earlier");
  sink.finish();
  sink.reset({});
  sink.add("abc");
  EXPECT_EQ(sink.finish().sha256, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(sink.tail(), "abc");
}

TEST(OutputSink, TheTailIsTheLastBytesAsTheyCame) {
  OutputSink sink;
  sink.add(std::string(5000, 's'));
  sink.add("\nlast \n");
  EXPECT_EQ(sink.tail(), std::string(OutputSink::kTailBytes - 7, 's') + "\nlast \n");
}

TEST(OutputSink, ALongLineIsCutAndTheNextIsWhole) {
  std::vector<std::size_t> lengths;
  OutputSink sink;
  sink.reset([&](std::string_view line) { lengths.push_back(line.size()); });
  sink.add(std::string(100'000, 'x') + "\nend");
  sink.finish();
  EXPECT_THAT(lengths, testing::ElementsAre(OutputSink::kMaxLineBytes, 3));
}

std::optional<double> number_in(const std::string& pattern, std::string_view line) {
  OutputValue value;
  OutputPattern(pattern).read(line, value);
  return value.number;
}

TEST(OutputPattern, NoEarlierFigureStandsInForOneThatIsNotFinite) {
  const OutputPattern pattern(R"(rate (\S+))");
  for (const std::string figure : {"nan", "-nan", "inf", "Infinity"}) {
    OutputValue value;
    pattern.read("rate 100", value);
    pattern.read("rate " + figure, value);
    EXPECT_EQ(value.number, std::nullopt) << figure;
    EXPECT_THAT(value.why_absent(), testing::HasSubstr(figure));
  }
}

TEST(OutputPattern, TakesTheFirstGroupOrElseTheWholeMatch) {
  EXPECT_EQ(number_in("(\\S+) ms of (\\d+)", "took -1.5e2 ms of 7"), -150);
  EXPECT_EQ(number_in("\\d+", "took 12 ms"), 12);
  EXPECT_EQ(number_in("took (\\S+)", "took nan"), std::nullopt);
  EXPECT_EQ(number_in("took (\\d+)?", "took long"), std::nullopt);
  EXPECT_THROW(OutputPattern("(open"), Error);
}

TEST(OutputPattern, ReadsGroupedThousandsWhateverPieceTheRegexTakes) {
  for (const char* pattern : {R"(rate (\S+))", "rate ([0-9.]+)", "([0-9.]+) ops"}) {
    EXPECT_EQ(number_in(pattern, "rate 6,788.81 ops"), 6788.81) << pattern;
    EXPECT_EQ(number_in(pattern, "rate 1,234,567 ops"), 1234567) << pattern;
  }
  EXPECT_EQ(number_in("([0-9]+(,[0-9]{3})*) ops", "rate 6,788 ops"), 6788);
}

TEST(OutputPattern, LeavesCommasBetweenFieldsAlone) {
  EXPECT_EQ(number_in("^([0-9]+),", "12,345"), 12);
  EXPECT_EQ(number_in(",([0-9]+)$", "12,345"), 345);
  EXPECT_EQ(number_in("row,([0-9]+)", "row,12,345.5"), 12);
  EXPECT_EQ(number_in("took ([0-9]+)", "took 12, then 345"), 12);
}

TEST(OutputPattern, NeitherReadsWhatMayBeADecimalCommaNorFallsBackOnAnEarlierFigure) {
  for (const char* pattern : {R"(rate (\S+))", "rate ([0-9.]+)", "([0-9.]+) ops"}) {
    for (const std::string figure : {"6,5", "6,788", "0,125", "6.788,81"}) {
      OutputValue value;
      OutputPattern(pattern).read("rate 1 ops", value);
      OutputPattern(pattern).read("rate " + figure + " ops", value);
      EXPECT_EQ(value.number, std::nullopt) << pattern << " " << figure;
      EXPECT_THAT(value.why_absent(), testing::HasSubstr("'" + figure + "'"));
    }
  }
}

}  // namespace
}  // namespace assay
