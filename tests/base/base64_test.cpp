#include "evidence/base/json/base64.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

TEST(Base64, GivesTheVectorsOfRfc4648) {
  const std::vector<std::string> encoded{"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
  for (std::size_t length = 0; length < encoded.size(); ++length) {
    EXPECT_EQ(to_base64(std::string("foobar", length)), encoded[length]);
    EXPECT_EQ(from_base64(encoded[length]), std::string("foobar", length));
  }
}

TEST(Base64, ReadsBothAlphabetsPaddedOrNot) {
  EXPECT_EQ(from_base64("-_-_"), "\xFB\xFF\xBF");
  EXPECT_TRUE(rc::check([](const std::vector<char>& content) {
    const std::string bytes(content.begin(), content.end());
    const std::string standard = to_base64(bytes);
    for (const std::string& text : {standard, replace_all(replace_all(standard, "+", "-"), "/", "_")}) {
      RC_ASSERT(from_base64(text) == bytes);
      RC_ASSERT(from_base64(replace_all(text, "=", "")) == bytes);
    }
  }));
}

TEST(Base64, RefusesAnythingElse) {
  for (const std::string_view text :
       {"Z", "Zm9vY", "Zh==", "Zm9=", "Zg===", "Zg====", "Zg==Zg==", "=Zm9", "Zm 9v", "    Zm9v", "Zm9v\n",
        "Zm9v\r\n\r\n", "Zm9*", "Zm\xC3\xA9", "===="}) {
    EXPECT_THROW(from_base64(text), Error) << text;
  }
  EXPECT_THROW(from_base64(std::string("Zm9v\0\0\0\0", 8)), Error);
}

}  // namespace
}  // namespace assay
