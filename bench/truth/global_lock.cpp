// Two workers do most of each request under one lock, which is hardly ever free. Only what holds it counts;
// `format` runs while the other worker has it.

#include <mutex>

#include "bench/truth/second_thread.hpp"
#include "bench/truth/workload.hpp"

namespace truth {
namespace global_lock {

[[gnu::noinline]] State look_up(State state, Leap leap) {
  ASSAY_ZONE("look_up");
  TRUTH_WORK(state, 780, leap);
  return state;
}

[[gnu::noinline]] State update(State state, Leap leap) {
  ASSAY_ZONE("update");
  TRUTH_WORK(state, 440, leap);
  return state;
}

[[gnu::noinline]] State evict(State state, Leap leap) {
  ASSAY_ZONE("evict");
  TRUTH_WORK(state, 260, leap);
  return state;
}

[[gnu::noinline]] State format(State state, Leap leap) {
  ASSAY_ZONE("format");
  TRUTH_WORK(state, 560, leap);
  return state;
}

}  // namespace global_lock

State run_global_lock(Job& job) {
  using namespace global_lock;
  const Leap looking_up = job.leap_for("look_up", 3);
  const Leap updating = job.leap_for("update", 4);
  const Leap evicting = job.leap_for("evict", 2);
  const Leap formatting = job.leap_for("format", 2);
  std::mutex table_lock;
  const auto serve = [&](State state, int requests) {
    for (int request = 0; request < requests; ++request) {
      std::unique_lock lock(table_lock);
      state = look_up(state, looking_up);
      state = update(state, updating);
      state = evict(state, evicting);
      lock.unlock();
      state = format(state, formatting);
      TRUTH_PROGRESS;
    }
    return state;
  };
  State second = 0;
  std::thread worker = start_apart([&] { second = serve(2, job.items() / 2); });
  const State first = serve(1, job.items() - job.items() / 2);
  worker.join();
  return first ^ second;
}

}  // namespace truth
