#include "evidence/base/text.hpp"

#include <gmock/gmock.h>
#include <iconv.h>
#include <rapidcheck.h>

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/suggestion.hpp"

namespace assay {
namespace {

using testing::ElementsAre;

// The C library's opinion. UTF-16 can hold exactly the characters that RFC 3629 allows.
bool iconv_accepts(std::string text) {
  iconv_t converter = ::iconv_open("UTF-16LE", "UTF-8");
  std::string converted(4 * text.size() + 4, '\0');
  char* from = text.data();
  char* to = converted.data();
  std::size_t from_left = text.size();
  std::size_t to_left = converted.size();
  ::iconv(converter, &from, &from_left, &to, &to_left);
  ::iconv_close(converter);
  return from_left == 0;
}

// Bytes at the edges of UTF-8's ranges, so that near misses are common.
std::string any_awkward_bytes() {
  const std::string edges = "a\x1b\x7f\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xe0\xed\xef\xf0\xf4\xf5";
  return *rc::gen::scale(0.1, rc::gen::container<std::string>(rc::gen::elementOf(edges)));
}

TEST(Text, ValidUtf8AgreesWithIconv) {
  EXPECT_TRUE(rc::check([] {
    const std::string bytes = any_awkward_bytes();
    RC_ASSERT(iconv_accepts(valid_utf8(bytes)));
    RC_ASSERT((valid_utf8(bytes) == bytes) == iconv_accepts(bytes));
  }));
  EXPECT_EQ(valid_utf8("ü€😀"), "ü€😀");
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
}

TEST(Text, PrintableHoldsNoControlCharacter) {
  EXPECT_TRUE(rc::check([] {
    const std::string line = printable(any_awkward_bytes());
    RC_ASSERT(iconv_accepts(line));
    RC_ASSERT(std::none_of(line.begin(), line.end(), [](unsigned char c) { return c < 0x20 || c == 0x7f; }));
  }));
  EXPECT_EQ(printable("a\n\x1b[31m\u009b\u00a0ü"), "a\\x0a\\x1b[31m\\x9b\u00a0ü");
}

TEST(Text, JoinUndoesSplit) {
  EXPECT_TRUE(rc::check([] {
    const auto text = *rc::gen::container<std::string>(rc::gen::element('a', ','));
    RC_ASSERT(join(split(text, ','), ",") == text);
    RC_ASSERT(std::ssize(split(text, ',')) == std::count(text.begin(), text.end(), ',') + 1);
  }));
  EXPECT_THAT(split_lines("a\r\n\nb\n"), ElementsAre("a", "", "b"));
}

TEST(Text, AbbreviateCountsCharactersNotBytes) {
  EXPECT_EQ(abbreviate("äöü", 3), "äöü");
  EXPECT_EQ(abbreviate("äöüß", 3), "äö…");
  EXPECT_EQ(abbreviate("ab", 1), "…");
}

TEST(Text, NumbersAreWholeAndFinite) {
  EXPECT_EQ(parse_number("+1.5e3"), 1500);
  for (const char* text : {"", "1x", " 1", "1,5", "nan", "inf", "1e999", "+-1", "0x10"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_integer("9223372036854775808"), std::nullopt);
  EXPECT_TRUE(
      rc::check([](std::int64_t number) { RC_ASSERT(parse_integer(std::to_string(number)) == number); }));
}

TEST(Text, ReplacementIsNotSearchedAgain) { EXPECT_EQ(replace_all("a-a", "a", "aa"), "aa-aa"); }

TEST(Text, OnlyANearWordIsSuggested) {
  EXPECT_EQ(did_you_mean("--pair", {"--pairing", "--pairs"}), " Did you mean --pairs?");
  EXPECT_EQ(did_you_mean("--colour", {"--pairing", "--pairs"}), "");
}

TEST(ShellWords, FollowThePosixRulesAndExpandNothing) {
  EXPECT_THAT(split_shell_words(R"( a  'b c'"d e"\ f '' )"), ElementsAre("a", "b cd e f", ""));
  EXPECT_THAT(split_shell_words(R"("\" \\ \$ \n" '\')"), ElementsAre(R"(" \ $ \n)", "\\"));
  EXPECT_THAT(split_shell_words("a\\\nb \"c\\\nd\"\r\n"), ElementsAre("ab", "cd"));
  EXPECT_THAT(split_shell_words("$HOME *.txt ~ '|'"), ElementsAre("$HOME", "*.txt", "~", "|"));
}

TEST(ShellWords, RefuseWhatOnlyAShellCouldDo) {
  for (const char* line : {"a | b", "a>b", "a; b", "a &", "a 'b", R"(a "b\")"}) {
    EXPECT_THROW(split_shell_words(line), Error) << line;
  }
}

TEST(ShellWords, SplittingUndoesQuoting) {
  EXPECT_TRUE(rc::check([](const std::vector<std::string>& words) {
    RC_ASSERT(split_shell_words(quote_shell_words(words)) == words);
  }));
}

}  // namespace
}  // namespace assay
