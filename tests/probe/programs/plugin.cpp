// Built twice, with functions of different names and frames at the same addresses.
#include "tests/probe/programs/scenario.hpp"

namespace {
thread_local int plugin_calls = 0;
}

KEPT void PLUGIN_FUNCTION(int steps) {
  volatile char frame[PLUGIN_FRAME_BYTES];
  frame[0] = 1;
  count_to(steps);
  plugin_calls += frame[0];
}

KEPT int plugin_entry(int steps) {
  PLUGIN_FUNCTION(steps);
  return plugin_calls;
}
