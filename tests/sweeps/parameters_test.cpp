#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/studies/sweeps/family_name.hpp"
#include "evidence/studies/sweeps/parameter_list.hpp"
#include "evidence/studies/sweeps/placeholders.hpp"
#include "evidence/studies/sweeps/size.hpp"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string listed(std::string_view text) { return join(parse_parameter(text, 256).values, " "); }

std::string text_of(const std::string& alphabet) {
  return *rc::gen::container<std::string>(rc::gen::elementOf(alphabet));
}

std::string with_value(std::string_view text, TextSyntax syntax, const std::string& value) {
  return TextTemplate(text, syntax, {"v"}).filled({{"v", value}});
}

TEST(ParameterList, HoldsTextsAndRanges) {
  EXPECT_EQ(listed("n=1, 3,6"), "1 3 6");
  EXPECT_EQ(listed("n=-1..2,19"), "-1 0 1 2 19");
  EXPECT_EQ(listed("n=0..90:25"), "0 25 50 75");
  EXPECT_EQ(listed("n=1K..64K:x4"), "1024 4096 16384 65536");
  EXPECT_EQ(listed("n=1e3..1e6:*10"), "1000 10000 100000 1000000");
  EXPECT_EQ(listed("n=1..4:x1.25"), "1 2 3 4");
  EXPECT_EQ(listed("n=-0.1..0.3:0.1"), "-0.1 0 0.1 0.2 0.3");
  EXPECT_EQ(listed("n=0.001..1:x10"), "0.001 0.01 0.1 1");
  EXPECT_EQ(listed("n=08..10"), "08 09 10");
  EXPECT_EQ(listed("python=3.1,3.10"), "3.1 3.10");
  EXPECT_EQ(listed("n=64K,../data,main..HEAD,1.2.3,1\\..2,a\\,b,a=b"),
            "64K ../data main..HEAD 1.2.3 1..2 a,b a=b");
  EXPECT_THAT(parse_parameter("flag=,-v", 9).values, ElementsAre("", "-v"));
}

TEST(ParameterList, RefusesWhatIsEmptyEndlessOrDoubtful) {
  const std::map<std::string, std::string> causes{
      {"n", "NAME=VALUES"},        {"2n=1", "no name"},
      {"n=", "no value"},          {"n=8..1", "empty"},
      {"n=1..", "no range"},       {"n=1...5", "no range"},
      {"n=1..9:2:3", "no range"},  {"n=1..9:0", "never ends"},
      {"n=1..9:x1", "never ends"}, {"n=0..9:x2", "above 0"},
      {"n=1..257", "256"},         {"n=1..2:1e-90", "256"},
      {"n=1..1e30:x1e9", "1e15"},  {"n=1..3,2", "twice"},
      {"n=1,2,", "empty value"},   {"n=1K,2K,1024", "as 1K and as 1024"}};
  for (const auto& each : causes) {
    EXPECT_THAT([&] { listed(each.first); }, ThrowsMessage<Error>(HasSubstr(each.second))) << each.first;
  }
}

TEST(ParameterList, ARangeIsWhatALoopGives) {
  EXPECT_TRUE(rc::check([] {
    const bool multiplies = *rc::gen::arbitrary<bool>();
    const std::int64_t from = *rc::gen::inRange(multiplies ? 1 : -500, 500);
    const std::int64_t step = *rc::gen::inRange(2, 40);
    const std::int64_t to = from + *rc::gen::inRange(0, multiplies ? 1'000'000'000 : 500);
    std::vector<std::string> expected;
    for (auto value = from; value <= to; value = multiplies ? value * step : value + step)
      expected.push_back(std::to_string(value));
    RC_ASSERT(listed(fmt::format("n={}..{}:{}{}", from, to, multiplies ? "x" : "", step)) ==
              join(expected, " "));
  }));
}

TEST(ParameterList, AnyTextGivesDistinctValuesOrAnError) {
  EXPECT_TRUE(rc::check([] {
    std::string text = "n=";
    for (int count = *rc::gen::inRange(0, 8); count > 0; --count)
      text += *rc::gen::element<std::string>("1", "0", "25", "..", "..", ".", ":", ":x", ",", "-", "e", "K",
                                             "\\");
    try {
      const auto values = parse_parameter(text, 50).values;
      RC_ASSERT(!values.empty() && values.size() <= 50U);
      RC_ASSERT(std::set(values.begin(), values.end()).size() == values.size());
    } catch (const Error& error) {
      RC_ASSERT(std::string(error.what()).starts_with("n: "));
    }
  }));
}

TEST(Placeholders, AValueStaysOneWordInAnyQuotes) {
  EXPECT_TRUE(rc::check([] {
    const std::string value = "x" + text_of("ab '\"\\$`;|{}v\n*");
    const std::string line =
        with_value(R"(run {v} -a{v}b '<{v}>' "it's {v}" \"{v})", TextSyntax::words, value);
    const std::vector<std::string> words{"run",           value,       "-a" + value + "b", "<" + value + ">",
                                         "it's " + value, "\"" + value};
    RC_ASSERT(split_shell_words(line) == words);
  }));
}

TEST(Placeholders, AShellHasQuotesOfItsOwnInsideASubstitution) {
  EXPECT_EQ(with_value(R"x(echo "$(cat {v}) {v}")x", TextSyntax::shell, "a b"),
            R"x(echo "$(cat 'a b') "'a b'"")x");
  EXPECT_EQ(with_value("echo `seq {v}`", TextSyntax::shell, "12"), "echo `seq 12`");
  EXPECT_THROW(with_value("echo `cat {v}`", TextSyntax::shell, "a b"), Error);
  EXPECT_THROW(with_value("cat <<END\n{v}\nEND", TextSyntax::shell, "$(date)"), Error);
}

TEST(Placeholders, OrdinaryBracesAreText) {
  for (const char* line : {"awk '{print}' f", "awk '{print $1}'", "awk 'BEGIN{n++}{next}'", "sed -n '/a/{p}'",
                           "echo ${v} ${HOME}", "find . -exec rm {} +", "cp a {scratch}/b",
                           "grep -E 'a{2}' f{1,2}", "jq '{\"a\":1}'", "git show HEAD^{tree}",
                           "curl -w %{http_code}", "grep -P '\\p{Lu}'", "echo \\{v}"}) {
    const TextTemplate text(line, TextSyntax::shell, {"v"});
    EXPECT_THAT(text.unknown(), IsEmpty()) << line;
    EXPECT_EQ(text.filled({{"v", "1"}}), line);
  }
  EXPECT_EQ(with_value("awk '{print {v}}' {{v}} {{w}} a{{{v}}}", TextSyntax::words, "7"),
            "awk '{print 7}' {v} {w} a{7}");
}

TEST(Placeholders, UnknownNamesAreFound) {
  EXPECT_THAT(TextTemplate("zip -{levl} '{file}' {d}", TextSyntax::words, {"level"}).unknown(),
              ElementsAre("levl", "file", "d"));
  EXPECT_THAT(TextTemplate("zip -{level} | jq '{name}'", TextSyntax::shell, {}).unknown(),
              ElementsAre("level"));
}

TEST(Placeholders, TextWithoutAParameterIsUnchanged) {
  EXPECT_TRUE(rc::check([] {
    const std::string line = text_of("{}$1,'\"\\`() <");
    RC_ASSERT(with_value(line, TextSyntax::shell, "x") == line);
  }));
}

TEST(Placeholders, ANameShowsEveryValue) {
  EXPECT_EQ(series_name("a {n} ${n} {m}", {{"n", "{m}"}, {"m", "2"}, {"t", "4"}}), "a {m} ${n} 2 (t=4)");
}

TEST(FamilyName, ArgumentsAreParametersAndSettingsAreNot) {
  const FamilyName family = parse_family_name("b/BM_copy<1/2>/8/2/min_time:0.5/real_time/threads:4");
  EXPECT_EQ(family.series, "b/BM_copy<1/2>/{n}/{arg2}/min_time:0.5/real_time/threads:{threads}");
  EXPECT_EQ(family.parameters, (ParameterValues{{"n", "8"}, {"arg2", "2"}, {"threads", "4"}}));
  EXPECT_TRUE(rc::check([] {
    const std::string name = text_of("ab12//:<>.K");
    const FamilyName parsed = parse_family_name(name);
    RC_ASSERT(series_name(parsed.series, parsed.parameters) == name);
  }));
}

TEST(Size, SuffixesAreThoseOfCoreutils) {
  EXPECT_EQ(parse_size("64K"), 65536);
  EXPECT_EQ(parse_size("2MB"), 2e6);
  EXPECT_EQ(parse_size("1GiB"), 1 << 30);
  for (const char* text : {"", "K", "1KK", "inf", "1e999", "fast"})
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

}  // namespace
}  // namespace assay
