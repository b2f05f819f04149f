#include "harness/os/tracing.hpp"

#include <gmock/gmock.h>

#include <csignal>

#include "harness/os/workspace.hpp"
#include "harness/project/changes/image_file.hpp"
#include "harness/provenance/elf_tables.hpp"

namespace assay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::Pair;

class Tracing : public testing::Test {
 protected:
  Tracing() {
    const ImageFile image(TRACED, {});
    std::map<std::uint64_t, std::string> functions;
    for (const ElfSymbol& symbol : symbols_of(image.elf, ".symtab")) {
      if (std::set<std::string_view>{"on_threads", "in_child", "on_signal", "plain"}.contains(symbol.name))
        functions[image.offset_of_code(symbol.address)] = symbol.name;
    }
    TrappedImage trapped{TRACED};
    for (const auto& [offset, name] : functions) {
      trapped.offsets.push_back(offset);
      names_.push_back(name);
    }
    plan_.emplace(std::vector{trapped}, at("plan"));
  }

  std::string at(const char* name) const { return resolved(folder_.path()) / name; }
  Launcher& launcher() { return workspace_.helper(); }

  TracedRun trace(const std::string& program, Command arguments) {
    Launch launch{program,
                  std::move(arguments),
                  folder_.path(),
                  {{"PATH", "/usr/bin:/bin"}, {"WORD", "kept"}, {"TRACED", TRACED}}};
    fs::remove(at("log"));
    plan_->trace(launch, at("log"));
    launcher().start(launch, Seconds(300));
    launcher().await_exit();
    return plan_->read(at("log"));
  }
  TracedRun shell(const std::string& line) { return trace("/bin/sh", {"sh", "-c", line}); }

  std::set<std::string> reached(const TracedRun& run) const {
    std::set<std::string> names;
    for (const std::size_t trap : run.reached.at(0)) names.insert(names_.at(trap));
    return names;
  }

  TemporaryFolder folder_;
  Workspace workspace_;
  std::vector<std::string> names_;
  std::optional<TrapPlan> plan_;
};

TEST_F(Tracing, LeavesTheProgramItsWordsVariablesAndSignals) {
  const TracedRun run = trace(TRACED, {"own name", "plain", "trap"});
  EXPECT_EQ(launcher().transcript(), "own name 3 kept\n");
  EXPECT_THAT(reached(run), ElementsAre("on_signal", "plain"));
  EXPECT_FALSE(run.failure || run.has_many_file_calls);
}

TEST_F(Tracing, FollowsThreadsAndChildrenBehindAShell) {
  EXPECT_THAT(reached(shell("$TRACED threads && $TRACED fork && exit 7")),
              ElementsAre("in_child", "on_threads"));
  EXPECT_EQ(launcher().outcome().process.exit_code, 7);
  EXPECT_TRUE(shell("true").reached.empty());
}

TEST_F(Tracing, TellsWhatARunFoundFromWhatItMade) {
  for (const char* name : {"read", "seen", "edited", "replaced", "linked"})
    write_file_atomically(at(name), "old\n");
  fs::create_directory(at("folder"));
  const TracedRun run = shell(
      "cat read absent; test -f seen; ls folder; cat edited; echo new >> edited; echo new > replaced; cat "
      "replaced;"
      "echo new >> made; cat made; ln -s linked link; cat link; rm link");
  EXPECT_THAT(run.files, testing::IsSupersetOf(
                             {Pair(at("read"), FileUse::read), Pair(at("absent"), FileUse::missing),
                              Pair(at("seen"), FileUse::looked_at), Pair(at("folder"), FileUse::listed),
                              Pair(at("edited"), FileUse::read_and_changed),
                              Pair(at("made"), FileUse::missing), Pair(at("linked"), FileUse::read)}));
  EXPECT_THAT(run.files, Not(Contains(Key(at("replaced")))));
}

TEST_F(Tracing, AProgramIsDataOnlyIfItIsRead) {
  EXPECT_EQ(shell("$TRACED").files.at(TRACED), FileUse::looked_at);
  EXPECT_EQ(shell("$TRACED; cat $TRACED > /dev/null").files.at(TRACED), FileUse::read);
}

TEST_F(Tracing, SaysWhenItCannotTell) {
  EXPECT_TRUE(trace(TRACED, {"traced", "many"}).has_many_file_calls);
  EXPECT_THAT(trace(TRACED, {"traced", "chroot"}).failure.value_or(""), HasSubstr("hides which files"));
  EXPECT_THAT(trace(at("absent"), {"absent"}).failure.value_or(""), HasSubstr("cannot start"));
  EXPECT_EQ(launcher().outcome().process.signal, SIGKILL);
  for (const std::string_view damaged : {"", "f0 1", "f0 4|", "f1 0|", "|"}) {
    std::string log(damaged);
    std::ranges::replace(log, '|', '\0');
    write_file_atomically(at("log"), log);
    EXPECT_TRUE(plan_->read(at("log")).failure) << damaged;
  }
}

}  // namespace
}  // namespace assay
