#include "bench/truth/digest.hpp"

namespace truth {
namespace {

[[gnu::noinline]] State digest_block(State state, Leap leap) {
  TRUTH_WORK(state, 1, leap);
  return state;
}

}  // namespace

State digest(State state, int units, Leap leap) {
  for (int block = 0; block < units; ++block) state = digest_block(state, leap);
  return state;
}

}  // namespace truth
