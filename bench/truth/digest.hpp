#pragma once

#include "bench/truth/work.hpp"

namespace truth {

// Lives in a shared library that has no debug information, as a vendor's would.
[[gnu::visibility("default")]] State digest(State state, int units, Leap leap);

}  // namespace truth
