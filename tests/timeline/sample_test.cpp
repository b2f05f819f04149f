#include <sys/mman.h>

#include <cstring>
#include <random>

#include "tests/timeline/support.hpp"

namespace assay::timeline {
namespace {

TEST(Sample, HoldsOnlyWhatWasAskedFor) {
  FakeMachine machine;
  machine.thread_cpu_ns = 7;
  EXPECT_EQ(to_string(take_sample(Capture::steady_only, machine.sources())), ",1000,,,,");
  EXPECT_EQ(to_string(take_sample(Capture::thread_cpu | Capture::memory, machine.sources())),
            ",1000,,7,9000,500");
  EXPECT_EQ(to_string(take_sample(Capture::all, machine.sources())), "1700000000000001,1000,0,7,9000,500");
}

TEST(Sample, AFailedQueryIsAbsent) {
  Sources sources;
  sources.memory = [] { return std::nullopt; };
  const Sample sample = take_sample(Capture::all, sources);
  EXPECT_FALSE(sample.memory);
  EXPECT_TRUE(sample.wall_time_us && sample.process_cpu_ns && sample.thread_cpu_ns);
}

TEST(Sample, SeesMemoryThatIsMappedAndTouched) {
  constexpr std::int64_t kKb = 32 * 1024;
  const Sample before = take_sample(Capture::memory);
  void* block = ::mmap(nullptr, 2 * kKb * 1024, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memset(block, 1, kKb * 1024);
  const Difference change = take_sample(Capture::memory) - before;
  ::munmap(block, 2 * kKb * 1024);
  EXPECT_NEAR(change.vm_kb(), 2 * kKb, 4096);
  EXPECT_NEAR(change.rss_kb(), kKb, 4096);
}

TEST(Sample, DifferencesAreSignedAndNeedBothEnds) {
  const Sample early = parse_sample("5,100,,40,2000,900");
  const Sample late = parse_sample("3,250,8,41,2100,600");
  EXPECT_EQ((late - early).wall_time_us(), -2);
  EXPECT_EQ((early - late).steady_time_ns(), -150);
  EXPECT_EQ((late - early).thread_cpu_ns(), 1);
  EXPECT_EQ((late - early).vm_kb(), 100);
  EXPECT_EQ((late - early).rss_kb(), -300);
  EXPECT_THAT(error_of([&] { (late - early).process_cpu_ns(); }),
              AllOf(HasSubstr("process_cpu_ns"), HasSubstr("earlier")));
  EXPECT_THROW((parse_sample(",9223372036854775807,,,,") - parse_sample(",-1,,,,")).steady_time_ns(), Error);
}

TEST(Sample, TextRoundTrips) {
  std::mt19937_64 random(1);
  const auto number = [&] { return static_cast<std::int64_t>(random()) >> random() % 64; };
  const auto maybe = [&] { return random() % 2 ? std::optional(number()) : std::nullopt; };
  for (int i = 0; i < 2000; ++i) {
    Sample sample{maybe(), number(), maybe(), maybe()};
    if (random() % 2) sample.memory = Memory{number(), number()};
    ASSERT_EQ(parse_sample(to_string(sample) + (i % 2 ? "\r\n" : "")), sample) << to_string(sample);
  }
}

TEST(Sample, BadTextNamesTheCause) {
  const std::map<std::string, std::string> causes{{"", "has 1"},
                                                  {"1,2,3,4,5,6,7", "has 7"},
                                                  {"1,,3,4,5,6", "steady_time_ns"},
                                                  {",1,,,5,", "neither"},
                                                  {",1,,,,5", "neither"},
                                                  {",1,2x,,,", "process_cpu_ns"},
                                                  {"1.5,1,,,,", "'1.5'"},
                                                  {",99999999999999999999,,,,", "64-bit"}};
  for (const auto& cause : causes) {
    EXPECT_THAT(error_of([&] { parse_sample(cause.first); }), HasSubstr(cause.second)) << cause.first;
  }
}

TEST(IndexPattern, AgreesWithPrintf) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 5000; ++i) {
    const char conversion = "diuoxX"[random() % 6];
    std::string pattern = "100%% %";
    for (const char flag : std::string_view("-+ #0")) {
      const bool is_defined = flag != '#' || std::strchr("oxX", conversion) != nullptr;
      if (is_defined && random() % 3 == 0) pattern += flag;
    }
    if (random() % 2) pattern += std::to_string(1 + random() % 24);
    if (random() % 3 == 0) pattern.append(".").append(std::to_string(random() % 6));
    pattern.append("ll").append(1, conversion).append(":%%");
    const long long index = i % 7 == 0 ? 0 : static_cast<long long>(random()) >> random() % 64;
    std::array<char, 128> expected{};
    std::snprintf(expected.data(), expected.size(), pattern.c_str(), index);
    ASSERT_EQ(IndexPattern(pattern).format(index), expected.data()) << pattern;
  }
}

TEST(IndexPattern, RefusesAllButOneIntegerConversion) {
  for (const char* pattern : {"", "plain", "%%d", "%d%d", "%s", "%n", "%d %s", "%f", "%", "%d%", "%*d",
                              "%1$d", "%999999999999d", "%.65d", "%llld"}) {
    EXPECT_THAT(error_of([&] { IndexPattern{pattern}.format(1); }), HasSubstr("exactly one integer"))
        << pattern;
  }
}

}  // namespace
}  // namespace assay::timeline
