#include <gmock/gmock.h>

#include "evidence/base/error.hpp"
#include "harness/project/arms/variant_settings.hpp"

namespace assay {
namespace {

using testing::ElementsAre;

TEST(VariantSettings, ACompilerKeepsItsFolderPrefixAndVersionInTheOtherLanguage) {
  EXPECT_EQ(sibling_compiler("g++", "C"), "gcc");
  EXPECT_EQ(sibling_compiler("gcc-12", "CXX"), "g++-12");
  EXPECT_EQ(sibling_compiler("clang++-14", "C"), "clang-14");
  EXPECT_EQ(sibling_compiler("clang++", "CXX"), "clang++");
  EXPECT_EQ(sibling_compiler("/opt/gcc/bin/clang", "CXX"), "/opt/gcc/bin/clang++");
  EXPECT_EQ(sibling_compiler("aarch64-linux-gnu-g++", "C"), "aarch64-linux-gnu-gcc");
  EXPECT_EQ(sibling_compiler("c++", "C"), "cc");
  EXPECT_EQ(sibling_compiler("tcc", "CXX"), std::nullopt);
}

TEST(VariantSettings, RepeatsOnlyFlagsThatStandAloneAndCanBeUndone) {
  EXPECT_THAT(
      overridable_flags("-O2 -mllvm -foo -march=native -include a.h -Wl,-z,now -Xclang -fbar -UNDEBUG "
                        "-D X '-DTEXT=a b' -fplugin=p.so -fno-inline"),
      ElementsAre("-O2", "-march=native", "-UNDEBUG", "-fno-inline"));
}

TEST(VariantSettings, AnOptionKeepsItsTypeAndIsListedAsVaried) {
  const CMakeCache own = parse_cmake_cache("FAST:BOOL=OFF\nOTHER:STRING=1\n");
  const CMakeCache varied = with_settings(own, {.options = {{"FAST", "ON"}, {"NEW:PATH", "/a"}}});
  EXPECT_EQ(varied.entries.at("FAST").type, "BOOL");
  EXPECT_EQ(varied.entries.at("NEW").type, "PATH");
  EXPECT_THAT(varied_settings(varied), ElementsAre("FAST=ON", "NEW=/a"));
  EXPECT_THAT(varied_settings(with_settings(own, {})), ElementsAre());

  EXPECT_EQ(overridden_setting(varied, parse_cmake_cache("FAST:BOOL=ON\nNEW:PATH=/copy/a\n")), std::nullopt);
  EXPECT_THAT(overridden_setting(varied, own), testing::Optional(testing::HasSubstr("FAST")));
}

TEST(VariantSettings, RefusesABuildTypeThatWouldBeIgnored) {
  const CMakeCache multi = parse_cmake_cache("CMAKE_GENERATOR:INTERNAL=Ninja Multi-Config\n");
  EXPECT_THROW(with_settings(multi, {.options = {{"CMAKE_BUILD_TYPE", "Debug"}}}), Error);
}

}  // namespace
}  // namespace assay
