// A loader waits for a device, sleeps to keep to a rate limit, and passes each block through a pipe to an
// indexer. The indexer has most of the CPU time, and is idle half of the time.

#include <sys/timerfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <thread>

#include "bench/truth/second_thread.hpp"
#include "bench/truth/workload.hpp"

namespace truth {
namespace io_wait {

// A timer stands in for the device: it answers as late on every machine, and no cache hides it.
[[gnu::noinline]] void fetch(int device, int round_trips) {
  constexpr long kRoundTripNs = 650'000;
  const itimerspec latency{.it_value = {.tv_nsec = round_trips * kRoundTripNs}};
  require(timerfd_settime(device, 0, &latency, nullptr) == 0, "timerfd_settime");
  std::uint64_t answer = 0;
  ASSAY_ZONE("fetch");
  while (read(device, &answer, sizeof answer) < 0) require(errno == EINTR, "read");
}

[[gnu::noinline]] void throttle(std::chrono::microseconds pause) {
  ASSAY_ZONE("throttle");
  std::this_thread::sleep_for(pause);
}

[[gnu::noinline]] State unpack(State state, Leap leap) {
  ASSAY_ZONE("unpack");
  TRUTH_WORK(state, 350, leap);
  return state;
}

[[gnu::noinline]] State add_to_index(State state, Leap leap) {
  ASSAY_ZONE("add_to_index");
  TRUTH_WORK(state, 900, leap);
  return state;
}

void send_block(int pipe, State block) {
  while (write(pipe, &block, sizeof block) < 0) require(errno == EINTR, "write");
}

State receive_block(int pipe) {
  State block = 0;
  while (read(pipe, &block, sizeof block) < 0) require(errno == EINTR, "read");
  return block;
}

}  // namespace io_wait

State run_io_wait(Job& job) {
  using namespace io_wait;
  const int round_trips = job.optimises("fetch") ? 1 : 2;
  const std::chrono::microseconds pause(job.optimises("throttle") ? 150 : 600);
  const Leap unpacking = job.leap_for("unpack", 4);
  const Leap indexing = job.leap_for("add_to_index", 2);
  const int device = timerfd_create(CLOCK_MONOTONIC, 0);
  std::array<int, 2> ends{};
  require(device >= 0, "timerfd_create");
  require(pipe(ends.data()) == 0, "pipe");
  std::thread loader = start_apart([&] {
    for (int block = 0; block < job.items(); ++block) {
      fetch(device, round_trips);
      throttle(pause);
      send_block(ends[1], unpack(block, unpacking));
    }
  });
  State index = 0;
  for (int block = 0; block < job.items(); ++block) {
    index = add_to_index(index ^ receive_block(ends[0]), indexing);
    TRUTH_PROGRESS;
  }
  loader.join();
  for (const int descriptor : {device, ends[0], ends[1]}) close(descriptor);
  return index;
}

}  // namespace truth
