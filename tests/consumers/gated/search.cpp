#include "search.hpp"

#include <memory>

namespace {

constexpr bool kHalving = true;

// On the heap, so that steps can also be counted as allocations.
std::unique_ptr<int> last_guess;

int steps_to_find(int wanted, int count) {
  int low = 0;
  int high = count;
  for (int steps = 1;; ++steps) {
    last_guess = std::make_unique<int>(kHalving ? (low + high) / 2 : low);
    if (*last_guess == wanted) return steps;
    if (*last_guess < wanted) {
      low = *last_guess + 1;
    } else {
      high = *last_guess;
    }
  }
}

}  // namespace

int steps_to_find_all(int count) {
  int steps = 0;
  for (int wanted = 0; wanted < count; ++wanted) steps += steps_to_find(wanted, count);
  return steps;
}
