// heap_scenarios NAME: one way to use the heap. It exits with 1 if the allocator did not behave as usual.
#include <alloca.h>
#include <malloc.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <assay/heap.hpp>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <new>
#include <optional>
#include <string_view>
#include <thread>

void* volatile kept = nullptr;
volatile int visited = 0;
volatile std::size_t too_much = std::size_t{1} << 60;

void require(bool holds) {
  if (!holds) std::_Exit(1);
}

void* keep(void* block) {
  kept = block;
  return block;
}

// 20 blocks, of 1 to 19 times 64 bytes and of none. Each is freed.
[[gnu::noinline]] void every_form() {
  const assay::HeapRegion region("forms");
  constexpr std::size_t kUnit = 64;
  constexpr std::align_val_t kAlign{256};
  void* block = nullptr;
  std::free(keep(std::malloc(1 * kUnit)));
  std::free(keep(std::calloc(2, kUnit)));
  std::free(keep(reallocarray(keep(std::realloc(nullptr, 3 * kUnit)), 4, kUnit)));
  std::free(keep(std::aligned_alloc(kUnit, 5 * kUnit)));
  std::free(keep(memalign(kUnit, 6 * kUnit)));
  require(posix_memalign(&block, kUnit, 7 * kUnit) == 0);
  std::free(keep(block));
  operator delete(keep(operator new(8 * kUnit)));
  operator delete[](keep(operator new[](9 * kUnit)));
  operator delete(keep(operator new(10 * kUnit)), 10 * kUnit);
  operator delete[](keep(operator new[](11 * kUnit)), 11 * kUnit);
  operator delete(keep(operator new(12 * kUnit, std::nothrow)), std::nothrow);
  operator delete[](keep(operator new[](13 * kUnit, std::nothrow)), std::nothrow);
  operator delete(keep(operator new(14 * kUnit, kAlign)), kAlign);
  operator delete[](keep(operator new[](15 * kUnit, kAlign)), kAlign);
  operator delete(keep(operator new(16 * kUnit, kAlign)), 16 * kUnit, kAlign);
  operator delete[](keep(operator new[](17 * kUnit, kAlign)), 17 * kUnit, kAlign);
  operator delete(keep(operator new(18 * kUnit, kAlign, std::nothrow)), kAlign, std::nothrow);
  operator delete[](keep(operator new[](19 * kUnit, kAlign, std::nothrow)), kAlign, std::nothrow);
  operator delete(keep(operator new(0)));
  std::free(keep(nullptr));
}

void free_reserve() {
  std::free(kept);
  std::set_new_handler(nullptr);
}

// One block of 1000 bytes survives a failed realloc and is freed by a new-handler; one of 2000 comes after.
[[gnu::noinline]] void failures() {
  const assay::HeapRegion region("failures");
  require(keep(std::malloc(too_much)) == nullptr && errno == ENOMEM);
  require(keep(std::calloc(too_much, too_much)) == nullptr);
  require(keep(reallocarray(nullptr, too_much, too_much)) == nullptr);
  errno = EDOM;
  require(keep(std::malloc(1000)) != nullptr && errno == EDOM);
  require(std::realloc(kept, too_much) == nullptr);
  std::set_new_handler(free_reserve);
  try {
    keep(operator new(too_much));
    require(false);
  } catch (const std::bad_alloc&) {
    keep(std::malloc(2000));
  }
}

using Batch = std::array<void*, 20'000>;
std::array<Batch, 4> batches;

[[gnu::noinline]] void produce(Batch* batch) {
  const assay::HeapRegion region("produce");
  for (void*& block : *batch) block = std::realloc(keep(std::malloc(10)), 100);
}

[[gnu::noinline]] void consume(Batch* batch) {
  for (void* block : *batch) std::free(block);
}

// Four threads at once fill a batch each; then three others free three of them.
void threads() {
  std::array<std::thread, 4> workers;
  for (std::size_t i = 0; i < 4; ++i) workers.at(i) = std::thread(produce, &batches.at(i));
  for (std::thread& worker : workers) worker.join();
  for (std::size_t i = 0; i < 3; ++i) workers.at(i) = std::thread(consume, &batches.at(i));
  for (std::size_t i = 0; i < 3; ++i) workers.at(i).join();
}

[[gnu::noinline]] void allocate_elsewhere() { keep(std::malloc(5000)); }

// In the region, a block of 3000 bytes is freed by another thread, which also allocates.
void other_thread() {
  const assay::HeapRegion region("caller");
  void* block = keep(std::malloc(3000));
  std::thread([block] {
    std::free(block);
    allocate_elsewhere();
  }).join();
}

// The outer region ends first, and the inner one on another thread.
void regions_out_of_order() {
  static std::optional<assay::HeapRegion> first;
  static std::optional<assay::HeapRegion> second;
  first.emplace("first");
  second.emplace("second");
  first.reset();
  keep(std::malloc(100'000));
  std::thread([] { second.reset(); }).join();
  keep(std::malloc(700'000));
}

void too_many_regions() {
  for (int number = 0; number < 1001; ++number) {
    const std::array<char, 2> name{static_cast<char>('0' + number / 32),
                                   static_cast<char>('0' + number % 32)};
    const assay::HeapRegion region({name.data(), name.size()});
  }
}

[[gnu::noinline]] void in_parent() { keep(std::malloc(300'000)); }
[[gnu::noinline]] void in_child() { keep(std::malloc(900'000)); }

// The child frees its parent's block and allocates one of its own. Then it is killed.
void forks() {
  const assay::HeapRegion region("parent");
  in_parent();
  if (fork() == 0) {
    std::free(kept);
    in_child();
    std::raise(SIGKILL);
  }
  require(wait(nullptr) > 0);
}

[[gnu::noinline]] void leaf() { std::free(keep(std::malloc(8))); }

// Leaves the stack pointer the same whoever calls, with the previous caller's return address still in the
// gap.
[[gnu::noinline]] void with_gap(std::size_t bytes) {
  keep(alloca(bytes));
  leaf();
}
[[gnu::noinline]] void near_caller() { with_gap(512); }
[[gnu::noinline]] void far_caller() {
  std::array<char, 256> padding;
  keep(padding.data());
  with_gap(256);
}
[[gnu::noinline]] void recurse(int depth) {
  depth == 0 ? leaf() : recurse(depth - 1);
  visited = depth;
}
[[gnu::noinline]] void on_signal(int /*number*/) { leaf(); }
[[gnu::noinline]] void on_fiber() { leaf(); }

[[gnu::noinline]] void run_fiber() {
  static std::array<char, 1 << 16> stack;
  ucontext_t caller{};
  ucontext_t fiber{};
  getcontext(&fiber);
  fiber.uc_stack = {stack.data(), 0, stack.size()};
  fiber.uc_link = &caller;
  makecontext(&fiber, on_fiber, 0);
  swapcontext(&caller, &fiber);
}

[[gnu::noinline]] void first_raiser() { std::raise(SIGUSR1); }
[[gnu::noinline]] void second_raiser() { require(std::raise(SIGUSR1) == 0); }

// Ten times each: stacks that a cache of walks could confuse.
void odd_stacks() {
  const assay::HeapRegion region("odd");
  std::signal(SIGUSR1, on_signal);
  for (int round = 0; round < 10; ++round) {
    far_caller();
    near_caller();
    with_gap(16 + 16 * round);
    for (const int depth : {1, 2, 3, 3000}) recurse(depth);
    first_raiser();
    second_raiser();
    run_fiber();
  }
}

void wind(unsigned path, unsigned left);

template <int Turn>
[[gnu::noinline]] void turn(unsigned path, unsigned left) {
  // Turns 0 and 1 have frames of one size. That of turn 2 varies, and is based on the frame pointer.
  [[maybe_unused]] static unsigned visits = 0;
  if constexpr (Turn == 2) keep(alloca(16 + 16 * (++visits % 3)));
  wind(path, left);
  kept = reinterpret_cast<void*>(Turn);
}

// The six digits of `path` in base 3 choose the turns, over and over, and its block has `path` + 1 bytes.
[[gnu::noinline]] void wind(unsigned path, unsigned left) {
  constexpr std::array kTurns{turn<0>, turn<1>, turn<2>};
  if (left == 0) return std::free(keep(std::malloc(path + 1)));
  unsigned digits = path;
  for (unsigned place = 0; place < (left - 1) % 6; ++place) digits /= 3;
  kTurns.at(digits % 3)(path, left - 1);
}

// Each of 729 paths three times, in scattered orders, at depths that cut it into runs differently.
[[gnu::noinline]] void winding_paths() {
  for (unsigned step = 0; step < 3 * 729; ++step) {
    const unsigned path = step * 100 % 729;
    wind(path, 12 + path % 4);
  }
}

// Far more live blocks than the probe has slots for their addresses. A third stay, and addresses are used
// again.
void many_blocks() {
  constexpr std::size_t kCount = 150'000;
  static std::array<void*, kCount> blocks;
  const assay::HeapRegion region("many");
  for (void*& block : blocks) block = std::malloc(40);
  for (std::size_t step = 0; step < kCount; ++step) {
    void*& block = blocks.at(step * 7919 % kCount);
    std::free(block);
    block = std::malloc(33);
  }
  for (std::size_t place = 0; place < kCount; ++place) {
    if (place % 3 != 0) std::free(blocks.at(place));
  }
}

template <int Size>
[[gnu::noinline]] void repeat(int count, bool frees) {
  for (int i = 0; i < count; ++i) {
    keep(operator new(Size));
    if (frees) operator delete(kept);
  }
}

// A mix of sizes in a fixed rhythm, and many threads that each allocate less than a sampling interval.
void mixture() {
  for (int round = 0; round < 100; ++round) {
    repeat<8>(2000, true);
    repeat<1000>(50, false);
    repeat<100'000>(1, true);
  }
  for (int round = 0; round < 300; ++round) std::thread(repeat<112>, 5, true).join();
}

int main(int argc, char** argv) {
  constexpr std::array<std::pair<std::string_view, void (*)()>, 11> kScenarios{{
      {"forms", every_form},
      {"failures", failures},
      {"threads", threads},
      {"other_thread", other_thread},
      {"out_of_order", regions_out_of_order},
      {"too_many_regions", too_many_regions},
      {"forks", forks},
      {"odd_stacks", odd_stacks},
      {"winding_paths", winding_paths},
      {"many_blocks", many_blocks},
      {"mixture", mixture},
  }};
  for (const auto& [name, scenario] : kScenarios) {
    if (argc != 2 || name != argv[1]) continue;
    scenario();
    return 0;
  }
  return 2;
}
