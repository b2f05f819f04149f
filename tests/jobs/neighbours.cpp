// Callables that log when and where each of their processes ran: "case began ended cpu" in the file
// NEIGHBOUR_LOG. The case that NEIGHBOUR_TRAITOR names kills the process that measures it.
#include <sched.h>

#include <assay/workload.hpp>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "harness/guest/wire/clock.hpp"
#include "harness/os/proc_files.hpp"

namespace {

constexpr int kCalls = 40;

void spin() {
  for (int step = 0; step < 100'000; ++step) assay::keep(step);
}

void add_logged(const std::string& name, const std::function<void()>& call) {
  assay::add_workload(name, [=](assay::Workload& workload) {
    const char* traitor = std::getenv("NEIGHBOUR_TRAITOR");
    if (traitor != nullptr && name == traitor) ::kill(assay::parent_of(::getppid()), SIGKILL);
    const std::int64_t began_ns = assay::read_clock(CLOCK_MONOTONIC);
    int cpu = -1;
    workload.calls(kCalls).measure([&] {
      call();
      cpu = ::sched_getcpu();
    });
    if (const char* log = std::getenv("NEIGHBOUR_LOG")) {
      std::ofstream(log, std::ios::app)
          << name << ' ' << began_ns << ' ' << assay::read_clock(CLOCK_MONOTONIC) << ' ' << cpu << '\n';
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  for (const char* name : {"small/1", "small/2", "small/3", "small/4"}) add_logged(name, spin);
  add_logged("threaded", [] { std::thread(spin).join(); });
  return assay::run_workloads(argc, argv);
}
