#include "evidence/report/names.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "evidence/base/text.hpp"
#include "evidence/report/explanation_text.hpp"
#include "evidence/report/own_frames.hpp"

namespace assay {
namespace {

using testing::ElementsAre;

const std::string kString = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";

std::string table_of(const std::string& key) {
  return "dense::maps::v4_8_1::detail::table<" + key + ", int, dense::maps::v4_8_1::hash<" + key +
         ", void> >";
}

TEST(ShortNames, GiveUpBracketsAndNamespacesThenTheClassThenTheMiddle) {
  const std::string name = table_of(kString) + "::find_or_insert";
  EXPECT_EQ(short_name(name, name.size()), name);
  EXPECT_EQ(short_name(name, 60), "table‹…›::find_or_insert");
  EXPECT_EQ(short_name(name, 20), "find_or_insert");
  EXPECT_EQ(short_name(name, 12), "find_…insert");
}

TEST(ShortNames, ReadOperatorsLambdasAndWhatCompilersAdd) {
  const std::string table = table_of("long");
  const std::pair<std::string, std::string> cases[] = {
      {table + "::operator<", "table‹…›::operator<"},
      {table + "::operator<< <" + kString + " >", "table‹…›::operator<< ‹…›"},
      {table + "::operator>>=", "table‹…›::operator>>="},
      {table + "::operator->", "table‹…›::operator->"},
      {table + "::operator()", "table‹…›::operator()"},
      {table + "::operator new[]", "table‹…›::operator new[]"},
      {table + "::operator std::string", "table‹…›::operator std::string"},
      {table + "::each(int, long) const::{lambda(auto:1&)#2}::operator()",
       "each(…) const::{lambda(…)#2}::operator()"},
      {table + "::each()::<lambda()>::operator()", "table‹…›::each()::<lambda()>::operator()"},
      {table + "::grow [clone .cold]", "table‹…›::grow [clone .cold]"},
      {table + "::name[abi:cxx11]", "table‹…›::name"},
      {"a_long_namespace::(anonymous namespace)::helper<" + kString + " >", "helper‹…›"},
      {"std::enable_if<(N>2)&&(N<9), " + kString + " >::type some_long_namespace::tools::sum<3>",
       "tools::sum<3>"},
      {"apply<&" + table + "::operator<, &a::operator> >", "apply‹…›"},
      {table + "::grow ← " + table + "::put", "table‹…›::grow ← table‹…›::put"},
  };
  for (const auto& [whole, shown] : cases) EXPECT_EQ(short_name(whole, 40), shown) << whole;
}

TEST(ShortNames, KeepTheWordThatTellsThemApart) {
  EXPECT_THAT(short_names({table_of(kString) + "::find", table_of("unsigned long") + "::find",
                           table_of("long") + "::put"},
                          32),
              ElementsAre("table‹…basic_string…›::find", "table‹unsigned long…›::find", "table‹…›::put"));
  const std::string find = table_of("long") + "::find";
  EXPECT_THAT(short_names({find + "(long const&)", find + "(char const*)"}, 30),
              ElementsAre("table‹…›::find(long const…)", "table‹…›::find(char const…)"));
  EXPECT_THAT(short_names({"old::" + find, "fresh::" + find}, 30),
              ElementsAre("old…table‹…›::find", "fresh…table‹…›::find"));
}

TEST(ShortNames, OfCasesKeepBothEndsAndTheirDifference) {
  EXPECT_EQ(short_name("BM_fill<" + kString + " >/1024", 30, NameKind::other), "BM_fill‹…›/1024");
  const std::string before = "convert --input some/very/long/folder/";
  const std::string after = "/picture.png --quality 90 --threads 4";
  EXPECT_THAT(short_names({before + "cats" + after, before + "dogs" + after}, 30, NameKind::other),
              ElementsAre("convert --in…cats… --threads 4", "convert --in…dogs… --threads 4"));
}

TEST(ShortNames, CountWideCharactersTwice) {
  EXPECT_EQ(columns_of("a µ‹…›日本"), 10U);
  EXPECT_EQ(short_name("日本語の長い名前の関数", 13), "日本語…の関数");
}

// Its own count, for the characters that the test uses.
std::size_t expected_columns(const std::string& text) {
  const std::string wide_as_two = replace_all(text, "日", "ww");
  return std::ranges::count_if(wide_as_two, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string random_text(int most_pieces) {
  static const std::vector<std::string> pieces{
      "<",    ">", "(",       ")",  "::",         ", ",     " ",  "operator", "std",  "a_long_identifier",
      "int",  "[", "[abi:x]", "]",  "{lambda#1}", " const", "日", "µ",        "\x1b", "(anonymous namespace)",
      "\xff", "…", " ← ",     "->", " #1"};
  std::string text;
  for (int count = *rc::gen::inRange(0, most_pieces); count > 0; --count) text += *rc::gen::elementOf(pieces);
  return text;
}

TEST(ShortNames, FitAndDifferWhateverTheText) {
  EXPECT_TRUE(rc::check([] {
    const std::string head = random_text(30);
    const std::string tail = random_text(30);
    std::vector<std::string> names(*rc::gen::inRange(1, 8));
    for (std::string& name : names) name.append(head).append(random_text(4)).append(tail);
    const auto width = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(12, 70));
    const auto shown = short_names(names, width, *rc::gen::element(NameKind::function, NameKind::other));
    std::set<std::pair<std::string, std::string>> pairs;
    for (std::size_t i = 0; i < names.size(); ++i) {
      RC_ASSERT(expected_columns(shown[i]) <= width);
      RC_ASSERT(printable(shown[i]) == shown[i]);
      pairs.emplace(names[i], shown[i]);
    }
    RC_ASSERT(std::set(names.begin(), names.end()).size() == pairs.size());
    RC_ASSERT(std::set(shown.begin(), shown.end()).size() == pairs.size());
  }));
}

TEST(ShortNames, LeadBackToTheWholeName) {
  const std::vector<std::string> names{table_of(kString) + "::find", table_of("unsigned long") + "::find"};
  const auto shown = short_names(names, 32);
  EXPECT_TRUE(could_be_short_for(shown[0], names[0]) && could_be_short_for(shown[1], names[1]));
  EXPECT_FALSE(could_be_short_for(shown[0], names[1]) || could_be_short_for(shown[1], names[0]));
  EXPECT_FALSE(could_be_short_for("BM‹…›/10", "BM<long>/100"));
  EXPECT_FALSE(could_be_short_for("find", names[0]));
}

TEST(OwnFrames, LeaveTheStacksWithoutChargingTheirCallers) {
  CallStacks profile{.modules = {{"${BUILD}/app"}, {"/opt/lib/assay/libassay_probe.so"}},
                     .frames = {{"work", 0},
                                {"assay::Workload::run<body()::<lambda()> >", 0},
                                {"body(assay::Workload&)::{lambda#1}::operator()", 0},
                                {"pthread_create", 1},
                                {"assay::make_record", 0}},
                     .stacks = {{{0, 1, 2}}, {{1, 2}}, {{3}}, {{4, 3}}}};
  hide_assay_frames(profile);
  std::vector<std::string> stacks;
  for (const ProfileStack& stack : profile.stacks) {
    std::string& text = stacks.emplace_back();
    for (const int frame : stack.frames) text += profile.frames[frame].function.substr(0, 7) + ";";
  }
  EXPECT_THAT(stacks, ElementsAre("work;body(as;", "[Assay];body(as;", "[Assay];", "assay::;"));
}

TEST(ContinuedLines, BreakOnlyBetweenWords) {
  EXPECT_THAT(continued_lines(R"(assay run --name 'a b \' "c \" d" e\ f)", 18),
              ElementsAre(R"(assay run --name \)", R"(  'a b \' \)", R"(  "c \" d" e\ f)"));
}

}  // namespace
}  // namespace assay
