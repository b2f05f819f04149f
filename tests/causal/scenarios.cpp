// causal_scenarios NAME. Tests find lines by their comments.

#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <assay/causal.hpp>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tests/causal/work.hpp"

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

[[gnu::noinline]] void heavy() { SPIN(300); }
[[gnu::noinline]] void light() { SPIN(100); }

void serial() {
  for (int round = 0; round < 500; ++round) {
    heavy();
    light();
    ASSAY_PROGRESS("rounds");
  }
}

[[gnu::noinline]] void prepare() { SPIN(200'000); }

void after_set_up() {
  prepare();
  serial();
}

void library() {
  const std::string text(1 << 20, 'a');
  for (int round = 0; round < 2000; ++round) {
    const char* volatile start = text.c_str();
    volatile std::size_t length = std::strspn(start, "ab");  // the calling line
    require(length == text.size());
    ASSAY_PROGRESS("rounds");
  }
}

// The thread with the target has no bearing on the one that makes progress.
void bystander() {
  std::atomic<bool> is_done = false;
  std::thread other([&] {
    while (!is_done) {
      ASSAY_WAIT("device");
      usleep(2000);
    }
  });
  for (int round = 0; round < 100; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // the nap
    ASSAY_PROGRESS("rounds");
  }
  is_done = true;
  other.join();
}

void latency() {
  for (int round = 0; round < 40; ++round) {
    {
      ASSAY_LATENCY("request");
      ASSAY_WAIT("inside");
      usleep(1000);
    }
    ASSAY_WAIT("outside");
    usleep(1000);
  }
}

[[gnu::noinline]] void compact() { SPIN(3000); }

void held_lock() {
  std::mutex mutex;
  const auto work = [&] {
    for (int round = 0; round < 30; ++round) {
      {
        const std::lock_guard lock(mutex);  // the contended line
        compact();
      }
      usleep(200);
      ASSAY_PROGRESS("rounds");
    }
  };
  std::thread other(work);
  work();
  other.join();
}

void crowded() {
  std::vector<std::jthread> threads;
  for (int count = 0; count < 4; ++count) {
    threads.emplace_back([] {
      for (int round = 0; round < 100; ++round) {
        heavy();
        ASSAY_PROGRESS("rounds");
      }
    });
  }
}

void once() {
  prepare();
  ASSAY_PROGRESS("done");
}

void check_errors_of_locks() {
  pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  const timespec past{1, 0};
  errno = EXDEV;
  require(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_lock(&mutex) == EDEADLK);
  require(pthread_cond_timedwait(&condition, &mutex, &past) == ETIMEDOUT);
  require(pthread_mutex_unlock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == EPERM);
  require(errno == EXDEV);
  sem_t empty;
  sem_init(&empty, 0, 0);
  require(sem_timedwait(&empty, &past) == -1 && errno == ETIMEDOUT);
  char byte = 0;
  require(read(-1, &byte, 1) == -1 && errno == EBADF);
}

void cancel_a_waiting_thread() {
  pthread_t thread = 0;
  const auto wait_for_ever = [](void* /*unused*/) -> void* {
    for (;;) sleep(1000);
  };
  require(pthread_create(&thread, nullptr, wait_for_ever, nullptr) == 0);
  void* result = nullptr;
  require(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

void fork_a_child_that_marks() {
  const pid_t child = fork();
  if (child == 0) {
    std::thread([] { ASSAY_PROGRESS("in a child"); }).join();
    _exit(7);
  }
  int status = 0;
  require(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

std::array<int, 2> signal_pipe{};

void write_from_a_handler() {
  std::signal(SIGUSR1, [](int) { require(write(signal_pipe[1], "x", 1) == 1); });
  std::thread sender([receiver = pthread_self()] { pthread_kill(receiver, SIGUSR1); });
  char byte = 0;
  require(read(signal_pipe[0], &byte, 1) == 1 && byte == 'x');
  sender.join();
}

// Aborts if anything behaves differently under the probe.
void hazards() {
  require(pipe(signal_pipe.data()) == 0);
  std::atomic<bool> is_done = false;
  std::thread other([&] {
    while (!is_done) {
      ASSAY_WAIT("device");
      usleep(500);
    }
  });
  for (int round = 0; round < 40; ++round) {
    check_errors_of_locks();
    cancel_a_waiting_thread();
    write_from_a_handler();
    if (round % 8 == 0) fork_a_child_that_marks();
    ASSAY_PROGRESS("rounds");
  }
  is_done = true;
  other.join();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{{"serial", serial},   {"after-set-up", after_set_up},
                                                    {"library", library}, {"bystander", bystander},
                                                    {"latency", latency}, {"held-lock", held_lock},
                                                    {"crowded", crowded}, {"once", once},
                                                    {"hazards", hazards}, {"unmarked", heavy}};
  if (argc != 2 || !scenarios.contains(argv[1])) return 2;
  scenarios.at(argv[1])();
}
