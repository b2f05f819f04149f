// Two lines of one function call the same routine of a library without debug information. Only the stack says
// which of them the time belongs to.

#include "bench/truth/digest.hpp"
#include "bench/truth/workload.hpp"

namespace truth {
namespace library_time {

[[gnu::noinline]] State sign(State state, Leap for_header, Leap for_body) {
  {
    ASSAY_ZONE("header");
    state = digest(state, 180, for_header);
  }
  {
    ASSAY_ZONE("body");
    state = digest(state, 520, for_body);
  }
  return state;
}

[[gnu::noinline]] State compose(State state, Leap leap) {
  ASSAY_ZONE("compose");
  TRUTH_WORK(state, 230, leap);
  return state;
}

}  // namespace library_time

State run_library_time(Job& job) {
  using namespace library_time;
  const Leap for_header = job.leap_for("header", 4);
  const Leap for_body = job.leap_for("body", 2);
  const Leap composing = leap_of(1);
  State state = 1;
  for (int message = 0; message < job.items(); ++message) {
    state = sign(compose(state, composing), for_header, for_body);
    TRUTH_PROGRESS;
  }
  return state;
}

}  // namespace truth
