#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "evidence/base/error.hpp"
#include "evidence/base/json/value.hpp"
#include "evidence/base/text.hpp"

namespace assay::json {
namespace {

using testing::HasSubstr;

std::string refusal_of(std::string_view text, Value (*read)(std::string_view) = parse) {
  try {
    read(text);
    return "none";
  } catch (const Error& error) {
    return error.what();
  }
}

Value random_value(int depth) {
  const int kind = *rc::gen::inRange(0, depth < 4 ? 7 : 5);
  if (kind == 0) return {};
  if (kind == 1) return *rc::gen::arbitrary<bool>();
  if (kind == 2) return *rc::gen::arbitrary<std::int64_t>();
  if (kind == 3) return *rc::gen::arbitrary<int>() + 0.25;
  if (kind == 4) return valid_utf8(*rc::gen::arbitrary<std::string>());
  Array items;
  Object members;
  for (int left = *rc::gen::inRange(0, 5); left > 0; --left) {
    items.push_back(random_value(depth + 1));
    members.emplace_back(std::to_string(left), items.back());
  }
  return kind == 5 ? Value(items) : Value(members);
}

TEST(Json, ReadsBackWhatWasWritten) {
  EXPECT_TRUE(rc::check([] {
    const std::string text = write(random_value(0));
    RC_ASSERT(write(parse(text)) == text);
    RC_ASSERT(write(parse("\uFEFF" + text)) == text);
    RC_ASSERT(write(parse_lenient(text)) == text);
  }));
}

TEST(Json, RefusalsNameTheCause) {
  EXPECT_THAT(refusal_of("{\n \"a\": [1,]}"), HasSubstr("line 2, column 10"));
  EXPECT_THAT(refusal_of(R"({"a": 1, "bb": {"a": 2}, "c": 3, "\u0061": 4})"), HasSubstr("\"a\" is repeated"));
  EXPECT_THAT(refusal_of(std::string("{}\0{}", 5)), HasSubstr("byte 3 is NUL"));
  EXPECT_THAT(refusal_of("[NaN]"), HasSubstr("line 1, column 2"));
  EXPECT_EQ(refusal_of(std::string(64, '[') + std::string(64, ']')), "none");
  EXPECT_THAT(refusal_of(std::string(65, '[') + std::string(65, ']')), HasSubstr("the limit of 64"));
}

TEST(Json, OtherToolsMayBendTheRules) {
  EXPECT_EQ(write(parse_lenient("{\"a\": NaN, \"a\": -inf, \"b\": \"\x01\xFF NaN\"}"), Layout::compact),
            "{\"a\":null,\"a\":null,\"b\":\"\\u0001\uFFFD NaN\"}\n");
}

// Each text starts with bad syntax, which is reported only if the count has let it through.
TEST(Json, ValuesAreCountedBeforeAnyIsParsed) {
  const auto with_values = [](std::size_t count) {
    return R"(?[[ ], {}, "\",]\\", {"a,": 0})" + std::string(count - 6, ',') + "]";
  };
  EXPECT_THAT(refusal_of(with_values(10'000'000), parse_lenient), HasSubstr("line 1, column 1"));
  EXPECT_THAT(refusal_of(with_values(10'000'001), parse_lenient), HasSubstr("the limit of 10000000"));
  EXPECT_THAT(refusal_of(with_values(50'000'001)), HasSubstr("the limit of 50000000"));
}

}  // namespace
}  // namespace assay::json
