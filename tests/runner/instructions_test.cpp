#include "harness/runner/instructions.hpp"

#include <gtest/gtest.h>

#include <array>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/guest/wire/instruction_counter.hpp"

namespace assay {
namespace {

int kinds_of_core_with(std::initializer_list<const char*> files) {
  const TemporaryFolder sysfs;
  for (const char* file : files) {
    const fs::path path = sysfs.path() / "bus/event_source/devices" / file;
    fs::create_directories(path.parent_path());
    write_file_atomically(path, "0\n");
  }
  return count_kinds_of_core(sysfs.path());
}

// A pipe plays the counter.
std::int64_t count_from(const std::vector<std::uint64_t>& reading) {
  std::array<int, 2> ends{};
  EXPECT_EQ(::pipe(ends.data()), 0);
  const Descriptor counter(ends[0]);
  {
    const Descriptor kernel(ends[1]);
    const auto bytes = static_cast<ssize_t>(reading.size() * sizeof(std::uint64_t));
    EXPECT_EQ(::write(kernel.get(), reading.data(), bytes), bytes);
  }
  return read_instruction_counter(counter.get());
}

std::string refusal_of(const InstructionCounters& offered) {
  try {
    choose_instruction_counter(offered);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(InstructionCounting, KindsOfCoreAreToldFromOtherUnits) {
  EXPECT_EQ(kinds_of_core_with({}), 0);
  EXPECT_EQ(kinds_of_core_with({"software/type", "msr/type"}), 0);
  EXPECT_EQ(kinds_of_core_with({"cpu/type", "uncore_imc_0/cpumask", "cpuidle/type"}), 1);
  EXPECT_EQ(kinds_of_core_with({"cpu_core/cpus", "cpu_atom/cpus", "power/cpumask"}), 2);
  EXPECT_EQ(kinds_of_core_with({"armv8_pmuv3_0/cpus", "arm_spe_0/cpumask"}), 1);
  EXPECT_EQ(kinds_of_core_with({"armv8_cortex_a53/cpus", "armv8_cortex_a72/cpus"}), 2);
}

TEST(InstructionCounting, HardwareCountsOnlyWhereItSeesEverything) {
  EXPECT_EQ(choose_instruction_counter({1, 5000, true}), protocol::Counter::hardware);
  const std::array<std::pair<InstructionCounters, const char*>, 6> faulty{
      {{{2, 5000}, "several kinds of core"},
       {{1, kUncountedInstructions}, "shared with another program"},
       {{1, 0}, "count nothing"},
       {{1, std::nullopt, false, EACCES, 4}, "kernel.perf_event_paranoid"},
       {{1, std::nullopt, false, EPERM, 2}, "security policy"},
       {{0, std::nullopt, false, ENOENT, 4}, "no hardware counters"}}};
  for (auto [offered, cause] : faulty) {
    EXPECT_TRUE(contains(refusal_of(offered), cause)) << cause;
    offered.has_valgrind = true;
    EXPECT_EQ(choose_instruction_counter(offered), protocol::Counter::valgrind) << cause;
  }
}

TEST(InstructionCounting, AReadingWithAGapIsNoCount) {
  EXPECT_EQ(count_from({7000, 900, 900}), 7000);
  EXPECT_EQ(count_from({0, 0, 0}), 0);
  EXPECT_EQ(count_from({7000, 900, 899}), kUncountedInstructions);
  EXPECT_EQ(count_from({7000}), kUncountedInstructions);
  EXPECT_EQ(read_instruction_counter(-1), kUncountedInstructions);
}

TEST(InstructionCounting, OneUncountedTurnSpoilsTheProcess) {
  EXPECT_EQ(sum_of_instructions(instructions_between(0, 40), instructions_between(40, 100)), 100);
  for (const std::int64_t turn : {instructions_between(40, kUncountedInstructions),
                                  instructions_between(kUncountedInstructions, 100)}) {
    EXPECT_EQ(sum_of_instructions(sum_of_instructions(40, turn), 1000), kUncountedInstructions);
  }
}

}  // namespace
}  // namespace assay
