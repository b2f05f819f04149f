// A server needs a lock for a moment in each request, and a background thread holds that lock while it
// compacts. A faster `compact` helps, though its thread serves nothing. A faster `scan` does harm: the
// background thread comes back for the lock sooner.

#include <atomic>
#include <mutex>

#include "bench/truth/second_thread.hpp"
#include "bench/truth/workload.hpp"

namespace truth {
namespace lock_contention {

[[gnu::noinline]] State serve(State state, Leap leap) {
  ASSAY_ZONE("serve");
  TRUTH_WORK(state, 190, leap);
  return state;
}

[[gnu::noinline]] State compact(State state, Leap leap) {
  ASSAY_ZONE("compact");
  TRUTH_WORK(state, 1100, leap);
  return state;
}

[[gnu::noinline]] State scan(State state, Leap leap) {
  ASSAY_ZONE("scan");
  TRUTH_WORK(state, 2700, leap);
  return state;
}

}  // namespace lock_contention

State run_lock_contention(Job& job) {
  using namespace lock_contention;
  const Leap serving = job.leap_for("serve", 2);
  const Leap compacting = job.leap_for("compact", 4);
  const Leap scanning = job.leap_for("scan", 2);
  std::mutex index_lock;
  std::atomic<bool> is_serving = true;
  std::thread background = start_apart([&] {
    for (State segments = 2; is_serving;) {
      segments = scan(segments, scanning);
      const std::lock_guard lock(index_lock);
      if (is_serving) segments = compact(segments, compacting);
    }
  });
  State state = 1;
  State index = 0;
  for (int request = 0; request < job.items(); ++request) {
    state = serve(state, serving);
    const std::lock_guard lock(index_lock);
    index ^= state;
    TRUTH_PROGRESS;
  }
  is_serving = false;
  background.join();
  return index;
}

}  // namespace truth
