#include <random>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/sections/timeline/marks_csv.hpp"
#include "tests/timeline/support.hpp"

namespace assay::timeline {
namespace {

using MarksCsv = Recording;

constexpr const char* kColumns = "name,wall_time_us,steady_time_ns,vm_kb,rss_kb,metadata\n";

TimelineLog imported(const std::string& text) {
  TimelinePool pool;
  pool.add(read_marks_csv(text, "m.csv"));
  return pool.log();
}

// "name@time[annotation] ... rss ...".
std::string outline(const std::string& text) {
  const TimelineDetail detail = imported(text).detail;
  std::string line;
  for (const auto& mark : detail.marks) {
    line += fmt::format("{}@{}[{}] ", mark.name, mark.time_ns, mark.annotation.value_or(""));
  }
  for (const auto& reading : detail.memory) line += fmt::format("{} ", reading.rss_kb);
  return line;
}

TEST_F(MarksCsv, WhatIsWrittenIsReadBack) {
  std::mt19937_64 random(5);
  const std::vector<std::string> pieces{"\"", ",", ";", "\n", "\r\n", "\r", "'",
                                        "=",  "-", "@", "\t", " ",    "é",  "a"};
  const auto text = [&] {
    std::string made;
    for (auto length = random() % 6; length > 0; --length) made += pieces[random() % pieces.size()];
    return made;
  };
  std::string expected;
  options.capture = Capture::wall_time;
  enable(options);
  for (int i = 0; i < 1000; ++i) {
    const std::string name = text();
    const std::string annotation = text();
    machine.now_ns = 5'000'000'000'000 + i;
    mark(name, annotation);
    expected += fmt::format("{}@{}[{}] ", name, i, annotation);
  }
  EXPECT_EQ(outline(read_file(write_csv(path("m.csv")))), expected);
}

TEST(SavedMarks, ReadLikeTheOriginal) {
  const std::string plain =
      std::string(kColumns) + "é,,1000000,90000,12000,\"a=1,b=2\"\nend,,3500000,90000,13500,\n";
  const std::string expected = "é@0[a=1,b=2] end@2500000[] 12000 13500 ";
  std::string utf16 = "\xFF\xFE";
  for (const char c : replace_all(plain, "é", "\xE9")) utf16.append({c, '\0'});
  const std::string semicolons = replace_all(kColumns, ",", ";");
  const std::vector<std::string> forms{
      plain,
      utf16,
      plain + "Total,,4500000,180000,25500,\n",
      replace_all(plain, "00,", "00 , "),
      "\xEF\xBB\xBF" + replace_all(plain, "\n", "\r\n"),
      replace_all(replace_all(plain, "\n", "\r"), "é", "\xE9"),
      "My \"run,,\n,,,,,\n" + plain + ",,,,,\n\n" + kColumns,
      "sep=;\n" + semicolons + "é;;1.000.000;90.000;12.000;a=1,b=2\nend;;3.500.000;90.000;13.500\n",
      semicolons + "é;;1000000,00;90000,00;12000,00;a=1,b=2;;\nend;;3\u00A0500\u00A0000;90 000;13 500;",
      std::string(kColumns) + "end,,3.500000E+06,9E4,\"13,500\",\né,,1E+06,90000.0, 12000 ,\"a=1,b=2\"\n",
      std::string("Notes\tRSS KB\tName\tvm_kb\tmetadata\tsteady_time_ns\twall_time_us\n") +
          "x\t12000\té\t90000\ta=1,b=2\t1000000\t\n\t13500\tend\t90000\t\t3500000\t\n"};
  for (const std::string& form : forms) {
    EXPECT_TRUE(is_marks_csv(form)) << form;
    EXPECT_EQ(outline(form), expected) << form;
  }
}

TEST(SavedMarks, RoundedTimesAreReportedAndZonesStayExact) {
  const TimelineLog log = imported(
      kColumns +
      std::string("a,1.7E+15,1.23457E+13,,,\nz,,1.24E+13,,,\"assay.zone_ns=1234,assay.thread=2\"\n"));
  EXPECT_EQ(log.time_step_ns, 1e8);
  EXPECT_EQ(log.series.at(0).total_ns, 1234);
}

TEST(SavedMarks, ErrorsNameFileLineAndCause) {
  const std::map<std::string, std::string> errors{
      {"\"a\nb\",,1,,,\nc,,soon,,,\n", "m.csv:4: steady_time_ns 'soon' is not a whole number"},
      {"a,,,,,\n", "m.csv:2: steady_time_ns is empty"},
      {"a,,1.5,,,\n", "m.csv:2: steady_time_ns '1.5'"},
      {"a,,9223372036854775807,,,\n", "m.csv:2: steady_time_ns is out of range"},
      {"a,,1,5,,\n", "m.csv:2: a row has both vm_kb and rss_kb"},
      {"a,,1,5,-5,\n", "m.csv:2: vm_kb 5 and rss_kb -5"},
      {"a,,1,12.000,5,\n", "m.csv:2: vm_kb '12.000' could be 12 or 12000"},
      {"a,,1,,,x=1,y=2\n", "m.csv:2: the row has 7 fields"},
      {"a,,1,,,\nb,,12", "m.csv:3: the file ends after 3"},
      {"a,,1,,,\n\"b,,2,,,\n", "m.csv:3: a quote is opened"},
      {"a,,1,,,assay.zone_ns=-4\n", "m.csv:2: the metadata has no valid number"},
      {"a,,1.23457E+13,,,\nb,,1.23458E+13,,,\n",
       "m.csv:2: steady_time_ns has been rounded to steps of 100 ms"},
      {"", "m.csv:1: there is a header, but no mark"}};
  for (const auto& error : errors) {
    EXPECT_THAT(error_of([&] { imported(kColumns + error.first); }), HasSubstr(error.second));
  }
  EXPECT_THAT(error_of([] { imported("\nname,steady_time_ns\n"); }),
              HasSubstr("m.csv:2: the header has no column wall"));
  EXPECT_THAT(error_of([] { imported("x,y\n"); }), HasSubstr("not a marks file"));
}

TEST(SavedMarks, DamageGivesAResultOrANamedError) {
  std::mt19937_64 random(6);
  const std::string whole =
      kColumns + std::string("a,1.7E+15,\"1,000\",5,4,\"k=v\"\r\nz,,2000,,,assay.zone_ns=12\n");
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string text = whole;
    for (int j = 0; j < 3; ++j) text[random() % text.size()] = "\",\n\r.E-9 \xFF\0"[random() % 11];
    const std::string error = error_of([&] { imported(text); });
    refused += error.empty() ? 0 : 1;
    ASSERT_TRUE(error.empty() || error.starts_with("m.csv:")) << error;
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace assay::timeline
