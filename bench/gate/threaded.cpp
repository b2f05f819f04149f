// gate_threaded KIND UNITS: two threads work together in one of several ways. The work grows with UNITS by
// construction, so 103 against 100 is 3% more in the very same binary. It prints how long that took.

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

// About 10 µs that lean on the branch predictor and the first-level cache.
void sort_once() {
  thread_local std::minstd_rand random;
  std::array<unsigned, 256> values{};
  std::ranges::generate(values, std::ref(random));
  std::ranges::sort(values);
  asm volatile("" : : "r"(values.data()) : "memory");
}

void sort_times(int times) {
  for (int i = 0; i < times; ++i) sort_once();
}

void on_two_threads(const std::function<void()>& work) {
  const std::jthread other(work);
  work();
}

void split(int units) {
  on_two_threads([=] { sort_times(100 * units); });
}

void shared_jobs(int units) {
  std::atomic<int> jobs = 20 * units;
  on_two_threads([&] {
    while (jobs-- > 0) sort_times(10);
  });
}

void barriers(int units) {
  std::barrier step(2);
  on_two_threads([&] {
    for (int i = 0; i < 100; ++i) {
      sort_times(units);
      step.arrive_and_wait();
    }
  });
}

void contended_lock(int units) {
  std::mutex lock;
  on_two_threads([&] {
    for (int i = 0; i < 10 * units; ++i) {
      sort_times(7);
      const std::scoped_lock held(lock);
      sort_times(2);
    }
  });
}

void pipeline(int units) {
  std::mutex lock;
  std::condition_variable more;
  int made = 0;
  const std::jthread consumer([&] {
    for (int used = 0; used < 2 * units; ++used) {
      std::unique_lock held(lock);
      more.wait(held, [&] { return made > used; });
      held.unlock();
      sort_times(30);
    }
  });
  for (int i = 0; i < 2 * units; ++i) {
    sort_times(50);
    const std::scoped_lock held(lock);
    ++made;
    more.notify_one();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(int)> kinds{{"split", split},
                                                   {"jobs", shared_jobs},
                                                   {"barriers", barriers},
                                                   {"lock", contended_lock},
                                                   {"pipeline", pipeline}};
  if (argc != 3 || !kinds.contains(argv[1])) {
    std::fputs("usage: gate_threaded split|jobs|barriers|lock|pipeline UNITS\n", stderr);
    return 2;
  }
  const auto began_at = std::chrono::steady_clock::now();
  kinds.at(argv[1])(std::atoi(argv[2]));
  std::printf("%f s\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - began_at).count());
}
