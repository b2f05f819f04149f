// causal_handoffs WAY: one thread waits for a device, and a second waits for the first in the given way. They
// never work at once, so a faster device saves all of its time and no thread needs to be paused.

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <assay/causal.hpp>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <functional>
#include <future>
#include <map>
#include <shared_mutex>
#include <string>
#include <thread>

namespace {

constexpr int kRounds = 40;
using Step = std::function<void(int round)>;

void require(bool holds) {
  if (!holds) std::abort();
}

[[gnu::noinline]] void use_device() {
  ASSAY_WAIT("device");
  usleep(2000);
}

// Through stdio, whose reads the probe does not see.
bool is_asleep(pid_t thread) {
  FILE* const file = std::fopen(("/proc/self/task/" + std::to_string(thread) + "/stat").c_str(), "r");
  char state = 0;
  require(file != nullptr && std::fscanf(file, "%*d (%*[^)]) %c", &state) == 1);
  std::fclose(file);
  return state == 'S';
}

enum class Waiter { sleeps, spins };

// The device is used only once the second thread waits, however long a busy machine keeps it from getting
// there. That thread answers once it has been let go.
void hand_off(const Step& before, const Step& release, const Step& await, Waiter waiter = Waiter::sleeps) {
  std::atomic<pid_t> about_to_wait = 0;
  sem_t begun;
  sem_t answered;
  sem_init(&begun, 0, 0);
  sem_init(&answered, 0, 0);
  std::thread second([&] {
    for (int round = 1; round <= kRounds; ++round) {
      require(sem_wait(&begun) == 0);
      about_to_wait = gettid();
      await(round);
      sem_post(&answered);
    }
  });
  for (int round = 1; round <= kRounds; ++round) {
    before(round);
    about_to_wait = 0;
    sem_post(&begun);
    do usleep(100);
    while (about_to_wait == 0 || (waiter == Waiter::sleeps && !is_asleep(about_to_wait)));
    use_device();
    release(round);
    require(sem_wait(&answered) == 0);
    ASSAY_PROGRESS("rounds");
  }
  second.join();
}

void hand_off(const Step& release, const Step& await, Waiter waiter = Waiter::sleeps) {
  hand_off([](int) {}, release, await, waiter);
}

template <class Mutex, class Lock>
void by_lock() {
  Mutex mutex;
  hand_off([&](int) { mutex.lock(); }, [&](int) { mutex.unlock(); }, [&](int) { const Lock lock(mutex); });
}

void by_condition(bool is_timed) {
  std::mutex mutex;
  std::condition_variable changed;
  int released = 0;
  const auto release = [&](int round) {
    const std::lock_guard lock(mutex);
    released = round;
    changed.notify_one();
  };
  hand_off(release, [&](int round) {
    std::unique_lock lock(mutex);
    const auto is_released = [&] { return released == round; };
    is_timed ? require(changed.wait_for(lock, std::chrono::hours(1), is_released))
             : changed.wait(lock, is_released);
  });
}

void by_semaphore() {
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  hand_off([&](int) { sem_post(&semaphore); }, [&](int) { require(sem_wait(&semaphore) == 0); });
}

void by_barrier() {
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  const auto meet = [&](int) { pthread_barrier_wait(&barrier); };
  hand_off(meet, meet);
}

void by_future() {
  std::array<std::promise<void>, kRounds + 1> promises;
  std::array<std::future<void>, kRounds + 1> futures;
  hand_off([&](int round) { futures[round] = promises[round].get_future(); },
           [&](int round) { promises[round].set_value(); }, [&](int round) { futures[round].get(); });
}

void by_atomic_wait() {
  std::atomic<int> released = 0;
  const auto release = [&](int round) {
    released = round;
    released.notify_one();
  };
  hand_off(release, [&](int round) { released.wait(round - 1); });
}

void by_marked_spin() {
  std::atomic<int> released = 0;
  const auto release = [&](int round) {
    ASSAY_WAKE("flag");
    released = round;
  };
  const auto spin = [&](int round) {
    ASSAY_WAIT_FOR_THREAD("flag");
    while (released != round) std::this_thread::yield();
  };
  hand_off(release, spin, Waiter::spins);
}

void by_descriptors(
    std::array<int, 2> ends, const std::function<void()>& wait_until_readable = [] {}) {
  const auto release = [&](std::uint64_t round) {
    require(write(ends[1], &round, sizeof round) == sizeof round);
  };
  hand_off(release, [&](std::uint64_t round) {
    wait_until_readable();
    require(read(ends[0], &round, sizeof round) == sizeof round);
  });
}

void by_pipe(bool polls) {
  std::array<int, 2> ends{};
  require(pipe(ends.data()) == 0);
  pollfd watched{ends[0], POLLIN, 0};
  by_descriptors(ends, [&] { require(!polls || poll(&watched, 1, -1) == 1); });
}

void by_socket() {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  by_descriptors(ends);
}

void by_epoll() {
  const int counter = eventfd(0, 0);
  const int watcher = epoll_create1(0);
  epoll_event event{EPOLLIN, {}};
  require(epoll_ctl(watcher, EPOLL_CTL_ADD, counter, &event) == 0);
  by_descriptors({counter, counter}, [&] { require(epoll_wait(watcher, &event, 1, -1) == 1); });
}

void by_join() {
  for (int round = 0; round < kRounds; ++round) {
    std::thread([] {
      usleep(100);
      use_device();
    }).join();
    ASSAY_PROGRESS("rounds");
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> ways{
      {"mutex", by_lock<std::mutex, std::lock_guard<std::mutex>>},
      {"shared-mutex", by_lock<std::shared_mutex, std::shared_lock<std::shared_mutex>>},
      {"condition", [] { by_condition(false); }},
      {"timed-condition", [] { by_condition(true); }},
      {"semaphore", by_semaphore},
      {"barrier", by_barrier},
      {"future", by_future},
      {"atomic-wait", by_atomic_wait},
      {"marked-spin", by_marked_spin},
      {"pipe", [] { by_pipe(false); }},
      {"poll", [] { by_pipe(true); }},
      {"socket", by_socket},
      {"epoll", by_epoll},
      {"join", by_join}};
  if (argc != 2 || !ways.contains(argv[1])) return 2;
  ways.at(argv[1])();
}
