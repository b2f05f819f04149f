// Allocates and frees as a script says, and nothing else.
//
//   heap_script SCRIPT [SIZES]
//
// The script is a list of Step. Under the probe, each step's actual size is written to SIZES.
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <assay/heap.hpp>
#include <cstdint>
#include <cstdlib>

enum class Action : std::uint32_t { allocate, release, resize, enter, leave };

struct Step {
  Action action;
  std::uint32_t outer;  // chooses outer<N>, or the region's name
  std::uint32_t inner;  // chooses inner<N>
  std::uint32_t slot;
  std::uint32_t size;
};

constexpr std::size_t kMostSteps = 10'000;
std::array<Step, kMostSteps> steps;
std::array<std::uint32_t, kMostSteps> actual_sizes;
std::array<void*, 256> slots;
std::size_t step_count = 0;
std::size_t next_step = 0;
volatile int last_visited = 0;  // keeps the linker from folding the functions below into one

template <int N>
[[gnu::noinline]] void inner(const Step& step) {
  void*& block = slots.at(step.slot);
  if (step.action == Action::release) {
    std::free(block);
    block = nullptr;
  } else {
    block = step.action == Action::allocate ? std::malloc(step.size) : std::realloc(block, step.size);
    actual_sizes.at(next_step - 1) = malloc_usable_size(block);
  }
  last_visited = N;
}

template <int N>
[[gnu::noinline]] void outer(const Step& step) {
  constexpr std::array kInner{inner<0>, inner<1>, inner<2>};
  kInner.at(step.inner)(step);
  last_visited = N;
}

[[gnu::noinline]] void play() {
  constexpr std::array kOuter{outer<0>, outer<1>, outer<2>};
  constexpr std::array kNames{"red", "green", "../a <b>;\"c\"\n"};
  while (next_step < step_count) {
    const Step& step = steps.at(next_step++);
    if (step.action == Action::leave) return;
    if (step.action == Action::enter) {
      const assay::HeapRegion region(kNames.at(step.outer));
      play();
    } else {
      kOuter.at(step.outer)(step);
    }
  }
}

int main(int argc, char** argv) {
  const ssize_t bytes = argc > 1 ? read(open(argv[1], O_RDONLY), steps.data(), sizeof(steps)) : -1;
  if (bytes < 0) return 2;
  step_count = bytes / sizeof(Step);
  play();
  if (argc < 3 || std::getenv("ASSAY_PROBE_TOOL") == nullptr) return 0;
  return write(creat(argv[2], 0644), actual_sizes.data(), step_count * sizeof(std::uint32_t)) < 0 ? 2 : 0;
}
