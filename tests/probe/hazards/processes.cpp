// Processes, threads and descriptors coming and going.
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "tests/probe/programs/scenario.hpp"

extern "C" void early_nothing();

namespace {

void expect_success(pid_t child) {
  int status = -1;
  check(child > 0 && waitpid(child, &status, 0) == child && status == 0, "the child succeeds");
}

// The new image has no probe, and so no handler for the signal that is pending when it unblocks everything.
const Scenario exec_with_pending_signal("exec_pending", [] {
  spin(30);
  const std::uint64_t all = ~std::uint64_t{0};
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, nullptr, sizeof(all));
  spin(10);
  const std::array<char*, 1> no_environment{};
  execle(Scenario::program, Scenario::program, "unblock", nullptr, no_environment.data());
  check(false, "exec succeeds");
});

const Scenario unblock("unblock", [] {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  spin(30);
});

// Copying these mappings takes the kernel many sampling periods.
const Scenario large_fork("large_fork", [] {
  const long page = sysconf(_SC_PAGESIZE);
  constexpr long kPages = 8000;
  auto* memory = static_cast<char*>(
      mmap(nullptr, kPages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  memory[0] = 1;
  for (long i = 1; i < kPages; i += 2) mprotect(memory + i * page, page, PROT_NONE);
  spin(30);
  const pid_t child = fork();
  if (child == 0) _exit(memory[0] - 1);
  expect_success(child);
});

const Scenario fork_among_threads("fork_among_threads", [] {
  std::atomic<bool> done = false;
  std::thread churn([&done] {
    while (!done) std::thread([] { spin(1); }).join();
  });
  for (int round = 0; round < 8; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      std::thread([] { spin(2); }).join();
      _exit(0);
    }
    expect_success(child);
  }
  spin(20);
  done = true;
  churn.join();
});

const Scenario spawning("spawning", [] {
  spin(30);
  check(std::system("exit 0") == 0, "system works");
  const auto raw_child = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (raw_child == 0) std::exit(0);
  expect_success(raw_child);
});

const Scenario thread_endings("thread_endings", [] {
  for (int round = 0; round < 20; ++round) {
    std::array<pthread_t, 2> threads{};
    pthread_create(
        &threads[0], nullptr, [](void* result) -> void* { spin(1), pthread_exit(result); }, &threads);
    pthread_create(
        &threads[1], nullptr, [](void* /*unused*/) -> void* { return pause(), nullptr; }, nullptr);
    pthread_cancel(threads[1]);
    void* result = nullptr;
    check(pthread_join(threads[0], &result) == 0 && result == &threads, "pthread_exit hands over its result");
    check(pthread_join(threads[1], &result) == 0 && result == PTHREAD_CANCELED, "a thread can be cancelled");
  }
  spin(20);
});

// The process ends, and flushes its output, when the last of its own threads does.
const Scenario main_exits_first("main_exits_first", [] {
  std::thread([] {
    spin(30);
    std::puts("done");
  }).detach();
  pthread_exit(nullptr);
});

const Scenario exit_among_threads("exit_among_threads", [] {
  std::thread([] { spin(1e9); }).detach();
  spin(30);
});

const Scenario early_thread("early_thread", early_nothing);

const Scenario descriptors("descriptors", [] {
  std::printf("the first free descriptor is %d\n", open("/dev/null", O_RDONLY));
  std::thread([] {
    for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
    for (int descriptor = 3; descriptor < 100; ++descriptor) {
      check(open("/dev/null", O_RDONLY) == descriptor, "each open takes the lowest free number");
    }
    for (int descriptor = 100; descriptor < 900; ++descriptor) dup2(3, descriptor);
    spin(20);
  }).join();
  spin(20);
  for (int descriptor = 3; descriptor < 900; ++descriptor) check(close(descriptor) == 0, "it is still open");
});

// Writing a trace must not raise SIGXFSZ.
const Scenario file_size_limit("file_size_limit", [] {
  spin(20);
  for (const rlim_t bytes : {20'000, 0}) {
    const rlimit limit{bytes, RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &limit);
    const pid_t child = fork();
    if (child == 0) {
      std::thread([] { spin(10); }).join();
      _exit(0);
    }
    expect_success(child);
  }
  const rlimit none{RLIM_INFINITY, RLIM_INFINITY};
  setrlimit(RLIMIT_FSIZE, &none);
});

}  // namespace
