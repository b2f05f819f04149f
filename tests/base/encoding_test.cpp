#include "evidence/base/encoding.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::string utf16_bytes(std::u16string_view units, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : units) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(DecodeText, FollowsAByteOrderMark) {
  std::u16string units = u"\uFEFF";
  std::string expected;
  for (int i = 0; i < 5000; ++i) {  // several buffers full
    units += u"aé€\U0001F600";
    expected += "aé€\U0001F600";
  }
  for (const Unmarked unmarked : {Unmarked::utf8, Unmarked::spreadsheet}) {
    EXPECT_EQ(decode_text(utf16_bytes(units, false), unmarked), expected);
    EXPECT_EQ(decode_text(utf16_bytes(units, true), unmarked), expected);
    EXPECT_EQ(decode_text("\uFEFFcaf\xE9", unmarked), "caf\xE9");
  }
}

TEST(DecodeText, GuessesOnlyForASpreadsheet) {
  for (const std::string& bytes :
       {utf16_bytes(u"a€é", false), utf16_bytes(u"a€é", true), std::string("a\x80\xE9")}) {
    EXPECT_EQ(decode_text(bytes, Unmarked::spreadsheet), "a€é");
    EXPECT_EQ(decode_text(bytes, Unmarked::utf8), bytes);
  }
  EXPECT_EQ(decode_text("é and a stray \xE9", Unmarked::spreadsheet), "é and a stray \xE9");
}

TEST(DecodeText, ReplacesWhatIsUndefined) {
  const std::u16string lone_surrogates{0xFEFF, 0xD800, u'a', 0xDC00, u'b', 0xD800};
  EXPECT_EQ(decode_text(utf16_bytes(lone_surrogates, false) + "c", Unmarked::utf8), "\uFFFDa\uFFFDb\uFFFD");
  EXPECT_EQ(decode_text("\x81z\x9D", Unmarked::spreadsheet), "\uFFFDz\uFFFD");
}

TEST(DecodeText, MakesValidUtf8OfAnyUtf16) {
  EXPECT_TRUE(rc::check([] {
    const std::string bytes =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a\xD8\xDC\xFF\0", 5)));
    const std::string text = decode_text("\xFF\xFE" + bytes, Unmarked::utf8);
    RC_ASSERT(valid_utf8(text) == text);
    RC_ASSERT(text.size() >= bytes.size() / 2);
  }));
}

}  // namespace
}  // namespace assay
