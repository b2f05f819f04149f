#include "harness/profilers/sampler_support.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <numeric>
#include <thread>

#include "evidence/support/error.hpp"
#include "evidence/support/files.hpp"
#include "evidence/support/text.hpp"

namespace assay {
namespace {

constexpr int kBestPreciseIp = 3;
constexpr std::int64_t kLongestTrialNs = 1'000'000'000;

Descriptor open_perf_event(const probe::SamplerSettings& settings) {
  perf_event_attr attributes = probe::perf_attributes(settings);
  return Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

Refusal explain_denial(SampledEvent event, std::optional<int> level) {
  const int needed = event == SampledEvent::context_switches ? 1 : 2;
  if (level > needed) {
    return {fmt::format("it needs privilege while kernel.perf_event_paranoid is {}", *level),
            fmt::format("As root, run `sysctl kernel.perf_event_paranoid={}`.", needed)};
  }
  return {"a container or security policy denies perf_event_open",
          "Allow that system call; with Docker, add --cap-add PERFMON."};
}

// Raises SIGURG on the thread that made it, as the probe's engines do.
class TrialTicks {
 public:
  explicit TrialTicks(SamplerEngine engine) {
    struct sigaction action {};
    action.sa_handler = [](int /*number*/) { ++count; };
    action.sa_flags = SA_RESTART;
    sigaction(SIGURG, &action, &previous_action_);
    sigset_t tick;
    sigemptyset(&tick);
    sigaddset(&tick, SIGURG);
    pthread_sigmask(SIG_UNBLOCK, &tick, nullptr);
    if (engine == SamplerEngine::perf) {
      start_event();
    } else {
      start_timer();
    }
  }
  TrialTicks(const TrialTicks&) = delete;
  TrialTicks& operator=(const TrialTicks&) = delete;
  ~TrialTicks() {
    event_.reset();
    if (timer_) timer_delete(*timer_);
    sigaction(SIGURG, &previous_action_, nullptr);
  }

  static inline std::atomic<int> count = 0;

 private:
  static constexpr int kRateHz = 2000;

  void start_event() {
    event_ = open_perf_event({.rate_hz = kRateHz});
    const f_owner_ex owner{F_OWNER_TID, gettid()};
    fcntl(event_.get(), F_SETSIG, SIGURG);
    fcntl(event_.get(), F_SETOWN_EX, &owner);
    fcntl(event_.get(), F_SETFL, O_ASYNC);
    ioctl(event_.get(), PERF_EVENT_IOC_ENABLE, 0);
  }

  void start_timer() {
    sigevent notice{};
    notice.sigev_notify = SIGEV_THREAD_ID;
    notice.sigev_signo = SIGURG;
    notice._sigev_un._tid = gettid();
    timer_t timer{};
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &notice, &timer) != 0) return;
    timer_ = timer;
    const timespec period{0, 1'000'000'000 / kRateHz};
    const itimerspec schedule{period, period};
    timer_settime(timer, 0, &schedule, nullptr);
  }

  struct sigaction previous_action_ {};
  Descriptor event_;
  std::optional<timer_t> timer_;
};

// A loop that only reads a clock sees each tick as a gap between two readings. A timer fires just when the
// scheduler may switch threads, so it needs the CPU clock; that is read in the kernel, where a perf event
// would be dropped.
std::vector<double> time_ticks(SamplerEngine engine, std::size_t wanted) {
  const auto read_ns = [engine] {
    timespec now{};
    clock_gettime(engine == SamplerEngine::timer ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &now);
    return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
  };
  const TrialTicks ticks(engine);
  std::vector<double> gaps;
  gaps.reserve(wanted);
  std::int64_t before = read_ns();
  const std::int64_t deadline = before + kLongestTrialNs;
  int seen = TrialTicks::count;
  while (gaps.size() < wanted && before < deadline) {
    std::int64_t now = read_ns();
    if (TrialTicks::count != seen) {
      seen = TrialTicks::count;
      now = read_ns();
      gaps.push_back(static_cast<double>(now - before));
    }
    before = now;
  }
  return gaps;
}

}  // namespace

probe::Event probe_event(SampledEvent event) {
  static_assert(static_cast<int>(probe::Event::branch_misses) ==
                static_cast<int>(SampledEvent::branch_misses));
  return static_cast<probe::Event>(event);
}

std::optional<int> perf_paranoid_level() {
  const auto level = parse_integer(trim(try_read_file("/proc/sys/kernel/perf_event_paranoid").value_or("")));
  return level ? std::optional<int>(*level) : std::nullopt;
}

Refusal explain_perf_error(SampledEvent event, int error, std::optional<int> paranoid_level) {
  if (error == EACCES || error == EPERM) return explain_denial(event, paranoid_level);
  if (error == ENOSYS) {
    return {"the kernel, a sandbox or an emulator offers no perf events", "Use a machine that does."};
  }
  if (probe::needs_hardware(probe_event(event)) &&
      (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)) {
    return {"this CPU offers no such counter, as is usual in a virtual machine",
            "Use bare metal, or a virtual machine with a virtual PMU."};
  }
  return {fmt::format("perf_event_open failed: {}", std::strerror(error)),
          "See whether `perf record` works here."};
}

EventSupport try_perf_event(SampledEvent event) {
  probe::SamplerSettings settings{.event = probe_event(event)};
  int error = 0;
  for (int precision = probe::needs_hardware(settings.event) ? kBestPreciseIp : 0; precision >= 0;
       --precision) {
    settings.precision = precision;
    if (open_perf_event(settings)) return {std::nullopt, precision};
    error = errno;
  }
  return {explain_perf_error(event, error, perf_paranoid_level())};
}

std::optional<Refusal> try_cpu_timer() {
  sigevent notice{};
  notice.sigev_notify = SIGEV_NONE;
  timer_t timer{};
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &notice, &timer) != 0) {
    return Refusal{fmt::format("timer_create failed: {}", std::strerror(errno)),
                   "Raise the limit on pending signals (ulimit -i), or leave the sandbox."};
  }
  timer_delete(timer);
  return std::nullopt;
}

std::optional<Refusal> try_watching_waits() {
  if (try_read_file("/proc/thread-self/syscall")) return std::nullopt;
  return Refusal{"/proc does not show where threads are blocked", "Mount /proc, or leave the sandbox."};
}

double kernel_tick_hz() {
  timespec tick{};
  if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) != 0 || tick.tv_nsec == 0) return 100;
  return std::round(1e9 / static_cast<double>(tick.tv_nsec));
}

std::optional<double> measure_sample_cost_ns(SamplerEngine engine) {
  std::vector<double> gaps;
  std::thread([&] { gaps = time_ticks(engine, engine == SamplerEngine::perf ? 64 : 8); }).join();
  if (gaps.empty()) return std::nullopt;
  // The longest gaps also hold other processes' turns on this CPU.
  std::sort(gaps.begin(), gaps.end());
  gaps.resize(gaps.size() - gaps.size() / 4);
  return std::accumulate(gaps.begin(), gaps.end(), 0.0) / static_cast<double>(gaps.size());
}

Descriptor keep_perf_events_ready() { return open_perf_event({}); }

}  // namespace assay
