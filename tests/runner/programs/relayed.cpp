// Commands that notice what a relay does to them: relayed waits | clocks | escapes FILE TAG | fragile |
// endless FILE
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <utility>

namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

// A relay stops only a tree in which something runs.
std::jthread keep_busy() {
  return std::jthread([](const std::stop_token& stop) {
    while (!stop.stop_requested()) continue;
  });
}

double seconds_of(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

void compute_for(double seconds, const std::function<void()>& step) {
  for (const double end = seconds_of(CLOCK_THREAD_CPUTIME_ID) + seconds;
       seconds_of(CLOCK_THREAD_CPUTIME_ID) < end;)
    step();
}

timespec in_ten_milliseconds(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  const long nanoseconds = time.tv_nsec + 10'000'000;
  return {time.tv_sec + nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
}

// Each waits for 10 ms, and returns whether it timed out as it should.
std::map<std::string, std::function<bool()>> timed_waits(std::shared_timed_mutex& taken) {
  return {{"sleep_for", [] { return std::this_thread::sleep_for(10ms), true; }},
          {"usleep", [] { return ::usleep(10'000) == 0; }},
          {"clock_nanosleep",
           [] {
             const timespec deadline = in_ten_milliseconds(CLOCK_MONOTONIC);
             return ::clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr) == 0;
           }},
          {"poll", [] { return ::poll(nullptr, 0, 10) == 0; }},
          {"select",
           [] {
             timeval length{0, 10'000};
             return ::select(0, nullptr, nullptr, nullptr, &length) == 0;
           }},
          {"epoll_wait",
           [] {
             epoll_event event{};
             return ::epoll_wait(::epoll_create1(0), &event, 1, 10) == 0;
           }},
          {"condition_variable",
           [] {
             std::mutex mutex;
             std::unique_lock held(mutex);
             return std::condition_variable().wait_for(held, 10ms) == std::cv_status::timeout;
           }},
          {"cnd_timedwait",
           [] {
             mtx_t mutex;
             cnd_t never;
             ::mtx_init(&mutex, mtx_plain);
             ::cnd_init(&never);
             ::mtx_lock(&mutex);
             const timespec deadline = in_ten_milliseconds(CLOCK_REALTIME);
             return ::cnd_timedwait(&never, &mutex, &deadline) == thrd_timedout;
           }},
          {"future",
           [] {
             std::promise<void> never;
             return never.get_future().wait_for(10ms) == std::future_status::timeout;
           }},
          {"semaphore",
           [] {
             sem_t empty;
             ::sem_init(&empty, 0, 0);
             const timespec deadline = in_ten_milliseconds(CLOCK_REALTIME);
             return ::sem_timedwait(&empty, &deadline) != 0 && errno == ETIMEDOUT;
           }},
          {"lock", [&] { return !std::async([&] { return taken.try_lock_for(10ms); }).get(); }}};
}

int check_waits() {
  const std::jthread busy = keep_busy();
  std::shared_timed_mutex taken;
  const std::scoped_lock held(taken);
  int failures = 0;
  for (const auto& [name, wait] : timed_waits(taken)) {
    const auto began_at = Steady::now();
    if (!wait() || Steady::now() - began_at < 10ms)
      failures += std::fprintf(stderr, "%s ended early\n", name.c_str()) > 0 ? 1 : 0;
  }
  return failures;
}

// Prints the longest time that any clock gives for its work, and fails if one runs backwards.
int read_clocks() {
  const auto read_all = [] {
    timeval day{};
    ::gettimeofday(&day, nullptr);
    return std::array{seconds_of(CLOCK_MONOTONIC),
                      seconds_of(CLOCK_MONOTONIC_RAW),
                      seconds_of(CLOCK_MONOTONIC_COARSE),
                      seconds_of(CLOCK_BOOTTIME),
                      seconds_of(CLOCK_REALTIME),
                      static_cast<double>(day.tv_sec) + static_cast<double>(day.tv_usec) / 1e6};
  };
  constexpr std::size_t kMonotonicClocks = 4;
  const auto first = read_all();
  auto last = first;
  int steps_back = 0;
  compute_for(0.03, [&] {
    const auto before = std::exchange(last, read_all());
    for (std::size_t i = 0; i < kMonotonicClocks; ++i) steps_back += last[i] < before[i] ? 1 : 0;
  });
  double longest = 0;
  for (std::size_t i = 0; i < last.size(); ++i) longest = std::max(longest, last[i] - first[i]);
  std::printf("%.9f\n", longest);
  return steps_back > 0 ? 1 : 0;
}

// Runs `work` in a child that has left the session, and waits for it.
int in_own_session(const std::function<void()>& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    ::setsid();
    work();
    std::fflush(nullptr);
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

// Keeps writing its tag to a shared file, and prints one more than the times that it found another there.
void count_changes_of_hands(const char* path, char tag) {
  auto* holder = static_cast<std::atomic<char>*>(
      ::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED, ::open(path, O_RDWR), 0));
  int changes = 1;
  compute_for(0.005, [] {});  // until the first stop, nobody knows of it
  compute_for(0.04, [&] { changes += holder->exchange(tag) != tag ? 1 : 0; });
  std::printf("%d\n", changes);
}

// A stop interrupts this call, though no handler runs.
int fail_if_stopped() {
  const std::jthread busy = keep_busy();
  const std::jthread busy_too = keep_busy();
  const double end = seconds_of(CLOCK_PROCESS_CPUTIME_ID) + 0.06;
  sigset_t none;
  sigemptyset(&none);
  const timespec length{0, 5'000'000};
  while (seconds_of(CLOCK_PROCESS_CPUTIME_ID) < end) {
    if (::sigtimedwait(&none, nullptr, &length) < 0 && errno == EINTR) return 9;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string command = argc > 1 ? argv[1] : "";
  if (command == "waits") return check_waits();
  if (command == "clocks") return read_clocks();
  if (command == "fragile") return fail_if_stopped();
  if (command == "escapes" && argc == 4)
    return in_own_session([&] { count_changes_of_hands(argv[2], argv[3][0]); });
  if (command != "endless" || argc != 3) return 2;
  return in_own_session([&] {
    std::ofstream(argv[2], std::ios::app) << ::getpid() << ' ' << ::getppid() << '\n';
    compute_for(300, [] {});
  });
}
