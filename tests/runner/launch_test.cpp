#include "harness/os/launch.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <regex>

#include "evidence/base/error.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/preload.hpp"
#include "harness/runner/adapters/case_filter.hpp"

namespace assay {
namespace {

std::string any_word() {
  return *rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('a', 'z')));
}

Launch any_launch() {
  Launch launch{"/" + any_word() + "/" + any_word()};
  launch.arguments = {*rc::gen::element<std::string>("", "./", "/bin/") + any_word()};
  for (int i = *rc::gen::inRange(0, 3); i > 0; --i) launch.environment[any_word()] = any_word();
  return launch;
}

std::size_t stack_bytes(const Launch& launch) {
  return launch.arguments[0].size() + join(environment_entries(launch.environment), " ").size() +
         (launch.environment.empty() ? 0 : 1);
}

TEST(Equalise, EvensOutLengthsAndNamesTheSameFiles) {
  EXPECT_TRUE(rc::check([] {
    const Launch original = any_launch();
    Launch one = original;
    Launch other = any_launch();
    equalise(one, other);
    RC_ASSERT(one.program.size() == other.program.size());
    RC_ASSERT(stack_bytes(one) == stack_bytes(other));
    RC_ASSERT(fs::path(one.program).lexically_normal() == fs::path(original.program));
    RC_ASSERT(fs::path(one.arguments[0]).lexically_normal() ==
              fs::path(original.arguments[0]).lexically_normal());
  }));
}

TEST(AddPreload, GoesInFrontOfTheUsersOwn) {
  Environment environment{{"LD_PRELOAD", "libjemalloc.so"}};
  add_preload("/lib/probe.so", environment);
  EXPECT_EQ(environment["LD_PRELOAD"], "/lib/probe.so:libjemalloc.so");
}

TEST(AddPreload, NamesAnAwkwardPathSoThatTheLoaderCanSplitIt) {
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / "a b:c.so", "the library");
  Environment environment;
  add_preload(folder.path() / "a b:c.so", environment);
  EXPECT_EQ(environment["LD_PRELOAD"].find_first_of(" :"), std::string::npos);
  EXPECT_EQ(read_file(environment["LD_PRELOAD"]), "the library");
}

TEST(CaseFilter, IsUnanchoredAndNegatedByADash) {
  EXPECT_TRUE(CaseFilter("code/[0-9]+").selects("BM_decode/64/real_time"));
  EXPECT_FALSE(CaseFilter("^decode").selects("BM_decode"));
  EXPECT_FALSE(CaseFilter("-decode").selects("BM_decode"));
  EXPECT_TRUE(CaseFilter("-decode").selects("BM_encode"));
  EXPECT_TRUE(CaseFilter("").selects("anything"));
  EXPECT_THROW(CaseFilter("(open"), Error);
}

// Google Benchmark is built with either of the two engines.
TEST(CaseFilter, AnExactFilterSelectsOneNameInBothEngines) {
  EXPECT_TRUE(rc::check([] {
    const auto names =
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a1-,/<> .[]\\()*+?{}|^$")));
    const std::string name = *rc::gen::scale(0.1, names);
    const std::string other = *rc::gen::distinctFrom(rc::gen::scale(0.1, rc::gen::nonEmpty(names)), name);
    const CaseFilter posix(filter_for_exactly(name));
    const std::regex standard(filter_for_exactly(name), std::regex::extended);
    RC_ASSERT(posix.selects(name) && std::regex_search(name, standard));
    RC_ASSERT(!posix.selects(other) && !std::regex_search(other, standard));
  }));
}

}  // namespace
}  // namespace assay
