#include "harness/project/layouts/placement.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <regex>
#include <set>

namespace assay {
namespace {

InputSection function(const std::string& name, std::uint64_t size, const std::string& file = "a.o") {
  return {.output = ".text", .file = file, .name = ".text." + name, .size = size, .alignment = 16};
}

std::vector<std::string> patterns(const std::vector<Slot>& slots, std::size_t build) {
  std::vector<std::string> all;
  all.reserve(slots.size());
  for (const Slot& slot : slots) all.push_back(slot.patterns[build]);
  return all;
}

TEST(Placement, KeepsTheOrderAndRoomForTheLargerArm) {
  const auto slots =
      matched_slots({{"/new", {function("added", 5), function("f", 24), function("g", 90)}},
                     {"/old", {function("f", 40), function("gone", 8), function("g", 10, "b.o")}}},
                    SlotAlignment::strictest);
  EXPECT_THAT(patterns(slots, 1), testing::ElementsAre("", "*(.text.f)", "*(.text.gone)", "*(.text.g)"));
  EXPECT_THAT(patterns(slots, 0), testing::ElementsAre("*(.text.added)", "*(.text.f)", "", "*(.text.g)"));
  EXPECT_EQ(slots[1].size, 40);
  EXPECT_EQ(slots[3].size, 90);
}

TEST(Placement, TellsStaticFunctionsOfOneNameApartByTheirFiles) {
  const auto slots = matched_slots({{"/new", {function("f", 8, "/new/a.o"), function("f", 8, "/new/b.o")}},
                                    {"/old", {function("f", 8, "/old/b.o")}}},
                                   SlotAlignment::strictest);
  EXPECT_THAT(patterns(slots, 1), testing::ElementsAre("", "?old/b.o(.text.f)"));
}

TEST(Placement, LeavesEachVariantItsOwnAlignmentAndRoomToReachIt) {
  InputSection aligned = function("f", 40);
  aligned.alignment = 64;
  const std::vector<SurveyedLink> surveys{
      {"/a", {aligned}}, {"/b", {function("f", 24)}}, {"/c", {function("f", 100), function("g", 8)}}};
  EXPECT_EQ(matched_slots(surveys, SlotAlignment::strictest)[0].alignment, 64);
  const auto slots = matched_slots(surveys, SlotAlignment::own);
  EXPECT_EQ(slots[0].alignment, 16);
  EXPECT_EQ(slots[0].size, 100 + 48);
  EXPECT_THAT(slots[1].patterns, testing::ElementsAre("", "", "*(.text.g)"));
}

RC_GTEST_PROP(Placement, NoNameCanWriteToTheScript, (const std::string& name, const std::string& file)) {
  InputSection first = function(name, 8, "x" + file + "x.o");
  first.member = name;
  const SurveyedLink survey{"/root", {first, function(name, 8)}};
  const auto slots = matched_slots({survey, survey}, SlotAlignment::strictest);
  const std::string script = placement_script(slots, slot_offsets(slots, 1, 0), 0, Linker::gnu, true);
  static const std::regex kShape(R"(SECTIONS \{ \.text\.placed ALIGN\(0x10000\) : \{\n)"
                                 R"((  \. = 0x[0-9a-f]+; [\w./$?+-]+(:[\w./$?+-]+)?\([\w./$?+-]+\)\n){0,2})"
                                 R"(  \. = 0x[0-9a-f]+;\n\} \} INSERT BEFORE \.text;\n|)");
  RC_ASSERT(std::regex_match(script, kShape));
}

RC_GTEST_PROP(Placement, SlotsAreAlignedAndApartAndCodeVisitsEveryQuarterOfALine, (std::uint64_t seed)) {
  std::vector<Slot> slots(*rc::gen::inRange(1, 40));
  for (Slot& slot : slots) {
    slot = {*rc::gen::element(Region::code, Region::constants, Region::data, Region::zeroes),
            *rc::gen::inRange<std::uint64_t>(1, 300), std::uint64_t{1} << *rc::gen::inRange(0, 9)};
  }
  const int set = *rc::gen::inRange(0, kMostLayouts / kLayoutsPerSet);
  std::vector<std::set<std::uint64_t>> quarters(slots.size());
  for (int layout = set * kLayoutsPerSet; layout < (set + 1) * kLayoutsPerSet; ++layout) {
    const auto offsets = slot_offsets(slots, seed, layout);
    std::map<Region, std::uint64_t> ends;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      RC_ASSERT(offsets[i] % slots[i].alignment == 0U);
      RC_ASSERT(offsets[i] >= ends[slots[i].region]);
      ends[slots[i].region] = offsets[i] + slots[i].size;
      quarters[i].insert(offsets[i] % 64 / 16);
    }
  }
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].region == Region::code)
      RC_ASSERT(quarters[i].size() == std::clamp<std::size_t>(64 / slots[i].alignment, 1, 4));
  }
}

}  // namespace
}  // namespace assay
