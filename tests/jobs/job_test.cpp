#include "harness/os/job.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "evidence/base/error.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "harness/os/host.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/os/workers.hpp"

namespace assay {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

TEST(Jobs, GetOneThreadOfEachUsableCoreAndWholeCoresOfAQuota) {
  const TemporaryFolder root;
  const auto put = [&](const fs::path& file, std::string_view content) {
    fs::create_directories((root.path() / file).parent_path());
    write_file_atomically(root.path() / file, content);
  };
  for (int cpu = 0; cpu < 8; ++cpu) {
    put(fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu),
        fmt::format("{},{}\n", cpu % 4, cpu % 4 + 4));
  }
  const std::vector usable{0, 1, 4, 5, 6};
  EXPECT_THAT(one_cpu_per_core(root.path(), usable), testing::ElementsAre(0, 1, 6));
  EXPECT_EQ(most_jobs(root.path(), usable), 3);

  put("proc/self/cgroup", "0::/\n");
  put("proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
  put("sys/fs/cgroup/cpu.max", "290000 100000\n");
  EXPECT_EQ(most_jobs(root.path(), usable), 2);
  put("sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(most_jobs(root.path(), usable), 1);
}

TEST(Jobs, GoOnWhenTheHolderOfTheMachineIsKilledAndDoNotCountTheWait) {
  constexpr std::chrono::milliseconds kHeld{200};
  const TemporaryFolder folder;
  std::optional<Job> waiter;
  const auto hold_and_die = [&](const WorkerLink& link) {
    Job holder(folder.path() / "board", 1);
    holder.take(Need::machine);
    link.send("holding");
    while (!fs::exists(folder.path() / "waiting")) std::this_thread::sleep_for(kHeld / 10);
    std::this_thread::sleep_for(kHeld);
    write_file_atomically(folder.path() / "dying", "");
    std::raise(SIGKILL);
  };
  const auto troubles = run_workers(1, 0, hold_and_die, [&](std::string_view) {
    write_file_atomically(folder.path() / "waiting", "");
    waiter.emplace(folder.path() / "board", 1);
    EXPECT_TRUE(fs::exists(folder.path() / "dying"));
  });
  EXPECT_THAT(troubles, testing::ElementsAre(HasSubstr("killed by signal 9")));
  ASSERT_TRUE(waiter);
  EXPECT_GT(waiter->time_waited().count(), 0);
  const auto working = working_time();
  EXPECT_GE(Clock::now() - working, waiter->time_waited());
}

TEST(Workers, TakeEachItemOnceAndReportWhatOneThrew) {
  std::vector<std::string> lines;
  const auto work = [](const WorkerLink& link) {
    while (const auto item = link.take_item()) {
      if (*item == 2) throw Error("the disk\nis full");
      link.send(std::to_string(*item));
    }
  };
  const auto troubles = run_workers(3, 5, work, [&](std::string_view line) { lines.emplace_back(line); });
  EXPECT_THAT(lines, UnorderedElementsAre("0", "1", "3", "4"));
  EXPECT_THAT(troubles, testing::ElementsAre("the disk is full"));
}

TEST(MachineLock, IsSharedWithinATeamAndKeepsOthersOut) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "lock";
  const auto take_and_tell = [&](const WorkerLink& link) {
    ::setenv("ASSAY_LOCK_FILE", file.c_str(), 1);
    const std::size_t item = link.take_item().value();
    const auto await = [&](const char* name) {
      while (!fs::exists(folder.path() / name)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    };
    if (item > 0) await("0");
    const MachineLock lock(item < 2 ? "team" : item == 2 ? "rivals" : "");
    write_file_atomically(folder.path() / std::to_string(item), "");
    if (item >= 2) return link.send(fs::exists(folder.path() / "over") ? "after" : "too early");
    await("1");  // for ever, unless both hold it
    std::this_thread::sleep_for(std::chrono::milliseconds(150));
    write_file_atomically(folder.path() / "over", "");
  };
  std::vector<std::string> lines;
  EXPECT_THAT(run_workers(4, 4, take_and_tell, [&](std::string_view line) { lines.emplace_back(line); }),
              testing::IsEmpty());
  EXPECT_THAT(lines, testing::ElementsAre("after", "after"));
}

}  // namespace
}  // namespace assay
