#include "harness/os/host.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "evidence/base/temporary_folder.hpp"
#include "evidence/sections/provenance/limitations.hpp"

namespace assay {
namespace {

// A machine made of files.
class FakeMachine : public testing::Test {
 protected:
  void put(const fs::path& file, std::string_view content) {
    fs::create_directories((root() / file).parent_path());
    write_file_atomically(root() / file, content);
  }

  // Core 0 has these totals, in ticks of 10 ms. Core 1 is always busy, and not ours.
  void put_ticks(int busy, int idle, int stolen) {
    put("proc/stat",
        fmt::format("cpu  1 1 1 1 1 1 1 1 0 0\ncpu0 {} 0 0 {} 0 0 0 {} 0 0\ncpu1 {} 0 0 0 0 0 0 0 0 0\n",
                    busy, idle, stolen, busy + idle + stolen));
  }

  const fs::path& root() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

bool host_has_limitation(const HostFacts& host, std::string_view code) {
  Observations observations;
  observations.host = host;
  Limitations limitations;
  add_provenance_limitations(observations, kNewestEdition, limitations);
  return std::any_of(limitations.begin(), limitations.end(),
                     [&](const auto& row) { return row.code == code; });
}

TEST_F(FakeMachine, TakesTheTightestLimitOfTheVersion2GroupsAboveIt) {
  put("proc/self/cgroup", "0::/ci/job\n");
  put("proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
  put("proc/meminfo", "MemTotal:  8192 kB\nMemAvailable:   4096 kB\n");
  put("sys/fs/cgroup/ci/cpu.max", "50000 100000\n");
  put("sys/fs/cgroup/ci/memory.max", "max\n");
  put("sys/fs/cgroup/ci/job/cpu.max", "max 100000\n");
  put("sys/fs/cgroup/ci/job/memory.max", "1000000\n");
  put("sys/fs/cgroup/ci/job/memory.current", "700000\n");
  put("sys/fs/cgroup/ci/job/memory.stat", "active_file 5\ninactive_file 200000\n");

  const HostFacts host = describe_host(root());
  EXPECT_EQ(host.quota_cores, 0.5);
  EXPECT_EQ(host.memory_bytes, 8192 * 1024);
  EXPECT_EQ(host.available_memory_bytes, 500000);
  EXPECT_TRUE(host_has_limitation(host, "cpu_quota"));
}

TEST_F(FakeMachine, FindsAVersion1GroupThatAContainerMountsAsItsRoot) {
  put("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n");
  put("proc/self/mountinfo",
      "1 0 0:1 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
      "2 0 0:2 /docker/abc /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.stat", "throttled_time 1000000\n");
  EXPECT_EQ(describe_host(root()).quota_cores, 1.5);

  HostFacts host;
  LoadMonitor monitor(root(), {0}, {});
  put("sys/fs/cgroup/cpu,cpuacct/cpu.stat", "throttled_time 8000000\n");
  monitor.finish(host, 0);
  EXPECT_EQ(host.throttled_ms, 7);

  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(describe_host(root()).quota_cores, std::nullopt);
}

TEST_F(FakeMachine, LoadIsThatOfOthersOnTheUsableCores) {
  put_ticks(1000, 1000, 0);
  LoadMonitor monitor(root(), {0}, {});
  put_ticks(1040, 1060, 0);  // one second, of which 0.4 busy: all ours
  monitor.sample(400'000'000);
  put_ticks(1130, 1060, 10);  // one more, of which 0.9 busy and 0.1 stolen: 0.1 ours
  HostFacts host;
  monitor.finish(host, 500'000'000);

  EXPECT_EQ(host.utilisation_percent->mean, 65);
  EXPECT_EQ(host.other_load_percent->mean, 40);
  EXPECT_EQ(host.other_load_percent->min, 0);
  EXPECT_EQ(host.other_load_percent->max, 80);
  EXPECT_EQ(host.steal_percent->mean, 5);
  EXPECT_TRUE(host_has_limitation(host, "busy_host"));
  EXPECT_TRUE(host_has_limitation(host, "stolen_time"));
}

TEST_F(FakeMachine, OwnWorkDoesNotMakeTheHostBusy) {
  put_ticks(0, 0, 0);
  LoadMonitor monitor(root(), {0}, {});
  put_ticks(100, 0, 0);
  HostFacts host;
  monitor.finish(host, 990'000'000);
  EXPECT_EQ(host.utilisation_percent->mean, 100);
  EXPECT_FALSE(host_has_limitation(host, "busy_host"));
}

TEST_F(FakeMachine, ARunTooShortToTellHasNoLoad) {
  put_ticks(0, 0, 0);
  LoadMonitor monitor(root(), {0}, {});
  put_ticks(2, 1, 0);
  HostFacts host;
  monitor.finish(host, 0);
  EXPECT_FALSE(host.utilisation_percent);
}

}  // namespace
}  // namespace assay
