#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "evidence/base/function_text.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "evidence/sections/provenance/differences.hpp"
#include "evidence/sections/provenance/flags.hpp"
#include "evidence/sections/provenance/limitations.hpp"
#include "harness/project/arms/mirrored_options.hpp"
#include "harness/provenance/machine_code.hpp"

namespace assay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<std::string> differences_of_flags(const std::string& baseline, const std::string& candidate) {
  const auto built_with = [](const std::string& flags) {
    return BuildFacts{
        .target = "bench", .flags_from = FlagSource::cmake, .lines = {{{"codec", "io"}, "CXX", flags}}};
  };
  Observations observations;
  observations.workload.baseline.command = Command{"old"};
  observations.arms.reference.build = built_with(baseline);
  observations.arms.subject.build = built_with(candidate);
  Limitations limitations;
  add_provenance_limitations(observations, kNewestEdition, limitations);
  std::vector<std::string> texts;
  for (const Limitation& limitation : limitations) {
    if (limitation.code != "builds_differ") continue;
    for (const json::Value& row : limitation.figures->at("differences").as_array())
      texts.push_back(Wording(kNewestEdition).say("build_difference", Figures(row.as_object())));
  }
  return texts;
}

TEST(BuildDifferences, NameWhatOnlyOneArmHas) {
  EXPECT_THAT(differences_of_flags("-O2", "-DFAST -O2"),
              ElementsAre("compile flags of codec, io: only the candidate has -DFAST"));
  EXPECT_THAT(differences_of_flags("-O0 -O2", "-O2 -O0"), ElementsAre(HasSubstr("-O0 -O2 in the baseline")));
  EXPECT_THAT(differences_of_flags("-O2", "-O2 -Wa,-mbranches-within-32B-boundaries"), Not(IsEmpty()));
}

TEST(BuildDifferences, IgnoreFlagsThatLeaveTheCodeAlone) {
  EXPECT_THAT(differences_of_flags("-g -falign-functions=64 -O2", "-O2 -Wall -falign-functions=64"),
              IsEmpty());
}

TEST(BuildDifferences, IgnoreWhatRegisteringABenchmarkAdds) {
  for (const std::string to_linker : {"-Wl,", "-Xlinker "}) {
    const std::string hooks = fmt::format(
        "{0}--wrap=_ZN9benchmark5State16StartKeepRunningEv {0}--undefined=assay_gbench_hooks "
        "/opt/lib/assay/libassay_gbench_hooks.a -ldl -isystem/opt/include",
        to_linker);
    EXPECT_THAT(differences_of_flags("-O2 -lm", "-O2 " + hooks + " -lm"), IsEmpty());
    EXPECT_THAT(differences_of_flags("-O2", hooks + " -O2 " + to_linker + "--wrap=malloc"),
                ElementsAre(testing::EndsWith("--wrap=malloc")));
    EXPECT_THAT(differences_of_flags("-O2", hooks + " -O2 -isystem/srv/include"),
                ElementsAre(testing::EndsWith("has -isystem/srv/include")));
  }
}

TEST(BuildDifferences, TheLastOptimisationFlagCounts) {
  EXPECT_TRUE(optimises({.flags = "-O0 -Os"}));
  EXPECT_FALSE(optimises({.flags = "-O3 -Og"}));
  EXPECT_FALSE(optimises({.flags = "'-DNOTE=a -O2' -g"}));
}

TEST(MirroredOptions, NeverPointTheBaselineAtTheCandidatesOutput) {
  const CMakeCache cache = parse_cmake_cache(
      "# a comment\r\n//help:TYPE=x\r\nCMAKE_HOME_DIRECTORY:INTERNAL=/nowhere/app\r\n"
      "CMAKE_CACHEFILE_DIR:INTERNAL=/nowhere/app/build\r\nFAST:BOOL=ON\r\nNOTE:UNINITIALIZED='a=b;c '\r\n"
      "CMAKE_RUNTIME_OUTPUT_DIRECTORY:PATH=/nowhere/app/build/bin\r\nLIBRARY_OUTPUT_PATH:PATH=/nowhere/"
      "lib\r\n"
      "CMAKE_TOOLCHAIN_FILE:FILEPATH=/nowhere/app/build/conan.cmake\r\nOWN:FILEPATH=/nowhere/app/build/"
      "libown.a\r\n"
      "FETCHCONTENT_BASE_DIR:PATH=/nowhere/deps\r\nMY_FLAGS:STRING=-I/nowhere/app/include\r\n");
  const auto options = mirrored_options(cache, {"/nowhere/app", "/old/source", "/old/build"}, {});
  for (const char* option :
       {"-DFAST:BOOL=ON", "-DNOTE=a=b;c ", "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY:PATH=/old/build/bin",
        "-DLIBRARY_OUTPUT_PATH:PATH=/old/build/output", "-DMY_FLAGS:STRING=-I/old/source/include",
        "-DCMAKE_TOOLCHAIN_FILE:FILEPATH=/nowhere/app/build/conan.cmake"}) {
    EXPECT_THAT(options, Contains(option));
  }
  for (const char* name : {"OWN", "FETCHCONTENT", "HOME_DIRECTORY", "help"}) {
    EXPECT_THAT(options, Not(Contains(HasSubstr(name))));
  }
}

TEST(FunctionText, IsTheOutermostBlockThatIsNoScope) {
  const std::string first =
      "template <class T>\nint first(T) {\n  if (1'000) { puts(\"}\"); }  // }\n  return '}';\n}";
  const std::string second = "Box() : a{1}, b{2} {\n  puts(R\"x(}\")x\");\n}";
  const std::string source =
      "#define OPEN { \\\n {\nnamespace n {\n" + first + "\n/* { */\nstruct Box {\n" + second + "\n};\n}\n";
  for (const int line : {4, 5, 6, 7, 8}) EXPECT_EQ(definition_around(source, line), first) << line;
  for (const int line : {11, 12, 13}) EXPECT_EQ(definition_around(source, line), second) << line;
  for (const int line : {1, 9, 15, 99}) EXPECT_EQ(definition_around(source, line), source) << line;
}

TEST(FunctionText, IsAlwaysPartOfTheSource) {
  const std::string letters = "{}()\"'\\/*#R1a;,\n ";
  EXPECT_TRUE(rc::check([&] {
    const auto source = *rc::gen::container<std::string>(rc::gen::elementOf(letters));
    RC_ASSERT(contains(source, definition_around(source, *rc::gen::inRange(-1, 9))));
  }));
}

TEST(MachineCode, OnlyAddressesAreLeftOutOfAnInstruction) {
  const auto same = [](const char* a, const char* b) { return without_addresses(a) == without_addresses(b); };
  EXPECT_TRUE(same("  11a0:\tcall   1030 <puts@plt>", "  12f0:\tcall   1040 <puts@plt>"));
  EXPECT_TRUE(
      same("  1:\tmovsd  0xe58(%rip),%xmm1  # 2008 <a+0x8>", "  2:\tmovsd  -0x48(%rip),%xmm1  # 20 <b>"));
  EXPECT_TRUE(same("  1:\tadrp\tx0, 11000 <a+0x10>", "  2:\tadrp\tx0, 12000 <b>"));
  EXPECT_FALSE(same("  1:\tcall   1030 <sin@plt>", "  1:\tcall   1030 <cos@plt>"));
  EXPECT_FALSE(same("  1:\tjne    11b0 <f+0x10>", "  1:\tjne    11b4 <f+0x14>"));
  EXPECT_FALSE(same("  1:\tcmpl   $0x64,0x10(%rip)", "  1:\tcmpl   $0x69,0x10(%rip)"));
}

}  // namespace
}  // namespace assay
