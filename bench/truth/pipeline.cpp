// One thread decodes and another filters and writes, with a short queue between them. The second is the
// slower, until `filter` has gained what separates the two; after that, more gains nothing.

#include <semaphore.h>

#include <array>
#include <cerrno>

#include "bench/truth/second_thread.hpp"
#include "bench/truth/workload.hpp"

namespace truth {
namespace pipeline {

[[gnu::noinline]] State decode(State state, Leap leap) {
  ASSAY_ZONE("decode");
  TRUTH_WORK(state, 810, leap);
  return state;
}

[[gnu::noinline]] State filter(State state, Leap leap) {
  ASSAY_ZONE("filter");
  TRUTH_WORK(state, 790, leap);
  return state;
}

[[gnu::noinline]] State write(State state, Leap leap) {
  ASSAY_ZONE("write");
  TRUTH_WORK(state, 440, leap);
  return state;
}

class Semaphore {
 public:
  explicit Semaphore(unsigned count) { require(sem_init(&semaphore_, 0, count) == 0, "sem_init"); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore() { sem_destroy(&semaphore_); }

  void release() { require(sem_post(&semaphore_) == 0, "sem_post"); }
  void acquire() {
    while (sem_wait(&semaphore_) != 0) require(errno == EINTR, "sem_wait");
  }

 private:
  sem_t semaphore_{};
};

// For one thread that pushes and one that pops.
class Queue {
 public:
  void push(State state) {
    room_.acquire();
    slots_[pushed_++ % kSlots] = state;
    ready_.release();
  }

  State pop() {
    ready_.acquire();
    const State state = slots_[popped_++ % kSlots];
    room_.release();
    return state;
  }

 private:
  static constexpr unsigned kSlots = 4;
  std::array<State, kSlots> slots_{};
  Semaphore room_{kSlots};
  Semaphore ready_{0};
  unsigned pushed_ = 0;
  unsigned popped_ = 0;
};

}  // namespace pipeline

State run_pipeline(Job& job) {
  const Leap decoding = job.leap_for("decode", 2);
  const Leap filtering = job.leap_for("filter", 5);
  const Leap writing = job.leap_for("write", 2);
  pipeline::Queue queue;
  std::thread decoder = start_apart([&] {
    for (int item = 0; item < job.items(); ++item) queue.push(pipeline::decode(item, decoding));
  });
  State written = 0;
  for (int item = 0; item < job.items(); ++item) {
    written = pipeline::write(written ^ pipeline::filter(queue.pop(), filtering), writing);
    TRUTH_PROGRESS;
  }
  decoder.join();
  return written;
}

}  // namespace truth
