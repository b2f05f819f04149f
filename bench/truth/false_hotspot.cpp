// Two threads share each frame, and the next one starts when both are done. The hottest function, `prefetch`,
// is on the thread that finishes first.

#include <condition_variable>
#include <mutex>

#include "bench/truth/second_thread.hpp"
#include "bench/truth/workload.hpp"

namespace truth {
namespace false_hotspot {

[[gnu::noinline]] State simulate(State state, Leap leap) {
  ASSAY_ZONE("simulate");
  TRUTH_WORK(state, 1300, leap);
  return state;
}

[[gnu::noinline]] State collide(State state, Leap leap) {
  ASSAY_ZONE("collide");
  TRUTH_WORK(state, 900, leap);
  return state;
}

[[gnu::noinline]] State draw(State state, Leap leap) {
  ASSAY_ZONE("draw");
  TRUTH_WORK(state, 500, leap);
  return state;
}

[[gnu::noinline]] State prefetch(State state, Leap leap) {
  ASSAY_ZONE("prefetch");
  TRUTH_WORK(state, 1600, leap);
  return state;
}

// Where two threads wait for each other.
class Meeting {
 public:
  void attend() {
    std::unique_lock lock(mutex_);
    const int complete_at = arrivals_ / 2 * 2 + 2;
    if (++arrivals_ == complete_at) complete_.notify_one();
    complete_.wait(lock, [&] { return arrivals_ >= complete_at; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable complete_;
  int arrivals_ = 0;
};

}  // namespace false_hotspot

State run_false_hotspot(Job& job) {
  using namespace false_hotspot;
  const Leap simulating = job.leap_for("simulate", 3);
  const Leap colliding = job.leap_for("collide", 3);
  const Leap drawing = job.leap_for("draw", 2);
  const Leap prefetching = job.leap_for("prefetch", 4);
  Meeting frame_end;
  State assets = 2;
  std::thread helper = start_apart([&] {
    for (int frame = 0; frame < job.items(); ++frame) {
      assets = prefetch(assets, prefetching);
      frame_end.attend();
    }
  });
  State world = 1;
  for (int frame = 0; frame < job.items(); ++frame) {
    world = simulate(world, simulating);
    world = collide(world, colliding);
    world = draw(world, drawing);
    frame_end.attend();
    TRUTH_PROGRESS;
  }
  helper.join();
  return world ^ assets;
}

}  // namespace truth
