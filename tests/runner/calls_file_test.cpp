#include "evidence/observation/calls_file.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

using Batches = std::vector<std::vector<std::int64_t>>;

// A pair for each list, whose reference process has those batches, and whose subject has no batch size.
Observations observations_with(const Batches& batches) {
  Observations observations;
  auto& pairs = observations.comparison.emplace().pairs;
  for (const auto& times : batches) {
    pairs.push_back({.reference = Process{.batch_size = 1, .batches_ns = times}, .subject = Process{}});
  }
  return observations;
}

Batches read_back(std::string_view bytes, std::size_t processes) {
  Observations observations = observations_with(Batches(processes));
  read_calls_file(bytes, observations);
  Batches batches;
  for (const Pair& pair : observations.comparison->pairs) batches.push_back(pair.reference->batches_ns);
  return batches;
}

TEST(CallsFile, IsAHeaderAndThenLeb128) {
  using namespace std::string_literals;
  EXPECT_EQ(write_calls_file(observations_with({{0, 127, 128, 624485}, {}})),
            "assay.calls/1\n\x04\x00\x7f\x80\x01\xe5\x8e\x26\x00"s);
  EXPECT_EQ(write_calls_file(observations_with({})), std::nullopt);
}

TEST(CallsFile, ReadsBackWholeAndRefusesAnyOtherLength) {
  EXPECT_TRUE(rc::check([] {
    const auto times = rc::gen::container<std::vector<std::int64_t>>(rc::gen::nonNegative<std::int64_t>());
    const auto batches = *rc::gen::nonEmpty(rc::gen::scale(0.3, rc::gen::container<Batches>(times)));
    const std::string bytes = write_calls_file(observations_with(batches)).value();
    RC_ASSERT(read_back(bytes, batches.size()) == batches);
    const auto cut = *rc::gen::inRange<std::size_t>(0, bytes.size());
    RC_ASSERT_THROWS_AS(read_back(bytes.substr(0, cut), batches.size()), Error);
    RC_ASSERT_THROWS_AS(read_back(bytes + '\0', batches.size()), Error);
  }));
}

TEST(CallsFile, HoldsTheLargestTimeAndRefusesLargerNumbers) {
  const Batches largest{{std::numeric_limits<std::int64_t>::max()}};
  EXPECT_EQ(read_back(write_calls_file(observations_with(largest)).value(), 1), largest);
  EXPECT_THROW(read_back("assay.calls/1\n\x01" + std::string(9, '\xff') + '\x01', 1), Error);
  EXPECT_THROW(read_back("assay.calls/1\n" + std::string(8, '\xff') + '\x7f', 1), Error);  // as a count
}

}  // namespace
}  // namespace assay
