// Knows nothing of Assay. Three quarters of each round are a request.
#include <coz.h>

#include "tests/causal/work.hpp"

namespace {

[[gnu::noinline]] void answer() { SPIN(300); }
[[gnu::noinline]] void tidy() { SPIN(100); }

}  // namespace

int main() {
  for (int round = 0; round < 500; ++round) {
    COZ_BEGIN("request");
    answer();
    COZ_END("request");
    tidy();
    COZ_PROGRESS_NAMED("rounds");
  }
}
