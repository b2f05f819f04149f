// One thread takes each item through four stages, so every stage's time counts in full.

#include "bench/truth/workload.hpp"

namespace truth {
namespace serial_hotspot {

[[gnu::noinline]] State parse(State state, Leap leap) {
  ASSAY_ZONE("parse");
  TRUTH_WORK(state, 470, leap);
  return state;
}

[[gnu::noinline]] State transform(State state, Leap leap) {
  ASSAY_ZONE("transform");
  TRUTH_WORK(state, 230, leap);
  return state;
}

[[gnu::noinline]] State encode(State state, Leap leap) {
  ASSAY_ZONE("encode");
  TRUTH_WORK(state, 170, leap);
  return state;
}

[[gnu::noinline]] State checksum(State state, Leap leap) {
  ASSAY_ZONE("checksum");
  TRUTH_WORK(state, 60, leap);
  return state;
}

}  // namespace serial_hotspot

State run_serial_hotspot(Job& job) {
  using namespace serial_hotspot;
  const Leap parsing = job.leap_for("parse", 3);
  const Leap transforming = job.leap_for("transform", 5);
  const Leap encoding = job.leap_for("encode", 2);
  const Leap summing = job.leap_for("checksum", 2);
  State state = 1;
  for (int item = 0; item < job.items(); ++item) {
    state = parse(state, parsing);
    state = transform(state, transforming);
    state = encode(state, encoding);
    state = checksum(state, summing);
    TRUTH_PROGRESS;
  }
  return state;
}

}  // namespace truth
