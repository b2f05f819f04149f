#include "evidence/base/units.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

TEST(Units, ADurationNeedsItsUnit) {
  EXPECT_DOUBLE_EQ(parse_duration("250ms").count(), 0.25);
  EXPECT_DOUBLE_EQ(parse_duration(" 1.5 s ").count(), 1.5);
  EXPECT_DOUBLE_EQ(parse_duration("5m").count(), 300);
  EXPECT_DOUBLE_EQ(parse_duration("3µs").count(), 3e-6);
  for (const char* text : {"", "10", "s", "-1s", "1 day", "infs", "1e308h"}) {
    EXPECT_THROW(parse_duration(text), Error) << text;
  }
}

TEST(Units, SizesAreDecimalOrBinaryAsWritten) {
  EXPECT_EQ(parse_bytes("4096"), 4096);
  EXPECT_EQ(parse_bytes("200MiB"), 200 * 1024 * 1024);
  EXPECT_EQ(parse_bytes("1.5GB"), 1.5e9);
  EXPECT_THROW(parse_bytes("200M"), Error);
}

TEST(Units, APercentageNeedsItsSign) {
  EXPECT_DOUBLE_EQ(parse_percent("0.5%"), 0.005);
  EXPECT_THROW(parse_percent("0.02"), Error);
  EXPECT_THROW(parse_percent("-1%"), Error);
}

TEST(Units, RoundingNeverShowsAFourthDigit) {
  EXPECT_EQ(format_ns(0), "0 ns");
  EXPECT_EQ(format_ns(9.996), "10.0 ns");
  EXPECT_EQ(format_ns(999.6), "1.00 µs");
  EXPECT_EQ(format_ns(12'345'678), "12.3 ms");
  EXPECT_EQ(format_bytes(4.5 * 1024 * 1024), "4.50 MiB");
  EXPECT_EQ(format_change(0.5), "-50.0%");
}

TEST(Units, WhatIsPrintedReadsBackToThreeDigits) {
  EXPECT_TRUE(rc::check([] {
    const double value = std::pow(10, *rc::gen::inRange(0, 12'000) / 1000.0);
    RC_ASSERT(std::abs(parse_duration(format_ns(value)).count() * 1e9 / value - 1) <= 0.005);
    RC_ASSERT(std::abs(parse_bytes(format_bytes(value)) / value - 1) <= 0.005);
  }));
}

}  // namespace
}  // namespace assay
