// assay-sample-trial SAMPLES PERIOD, run under the probe: prints what each sample cost, in nanoseconds.
// Unless PERIOD is 0, it sends itself the timer engine's signal once in that many nanoseconds.
//
// The interrupt is only part of the cost. Between samples a real program pushes the kernel's and the probe's
// code out of the caches, and after each it must fill its own caches and branch predictors again. So this
// does ordinary work in small even pieces, and compares the pieces that follow a sample with those before it.

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "harness/guest/probe/cpu/tick_signal.hpp"

// glibc's own name for sigaction, which the probe does not wrap.
extern "C" int assay_plain_sigaction(int, const struct sigaction*, struct sigaction*) __asm__("__sigaction");

namespace {

// Together some hundred microseconds, by when a program has recovered.
constexpr std::size_t kPiecesCompared = 16;
constexpr std::int64_t kLongestTrialNs = 1'000'000'000;

struct sigaction probes_action {};
std::atomic<int> samples_taken{0};

void count_samples() {
  assay_plain_sigaction(assay::probe::kTickSignal, nullptr, &probes_action);
  if ((probes_action.sa_flags & SA_SIGINFO) == 0) std::exit(1);
  struct sigaction counting = probes_action;
  counting.sa_sigaction = [](int number, siginfo_t* info, void* context) {
    ++samples_taken;
    probes_action.sa_sigaction(number, info, context);
  };
  assay_plain_sigaction(assay::probe::kTickSignal, &counting, nullptr);
}

void send_timer_signal() {
  static const pid_t self = getpid();
  siginfo_t info{};
  info.si_code = SI_TIMER;
  info.si_value.sival_int = assay::probe::kTickTimerMark;
  syscall(SYS_rt_tgsigqueueinfo, self, self, assay::probe::kTickSignal, &info);
}

std::int64_t read_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
}

// Library calls, branches, and a table that is larger than a first-level cache.
class Work {
 public:
  void do_piece() {
    std::array<double, 8> numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      std::array<char, 32> text{};
      std::snprintf(text.data(), text.size(), "%g", static_cast<double>(i * 37 % 11 + 1) / 7);
      numbers[i] = std::strtod(text.data(), nullptr);
    }
    std::qsort(numbers.data(), numbers.size(), sizeof(double), compare);
    for (int step = 0; step < 400; ++step) place_ = (place_ * 5 + 1 + table_[place_]) % table_.size();
    table_[place_] = numbers.front() > numbers.back() ? 1 : 0;
  }

  void touch_memory() { table_.fill(0); }

 private:
  static int compare(const void* one, const void* other) {
    return *static_cast<const double*>(one) < *static_cast<const double*>(other) ? -1 : 1;
  }

  std::array<std::uint32_t, 1 << 15> table_{};
  std::size_t place_ = 0;
};

// Goes through more memory than a core's own caches hold.
void push_others_out_of_caches() {
  constexpr std::size_t kLineBytes = 64;
  static std::array<char, 4 << 20> memory;
  for (std::size_t at = 0; at < memory.size(); at += kLineBytes) {
    ++memory[at];
    __asm__ volatile("" : : "r"(memory.data()) : "memory");
  }
}

class Trial {
 public:
  explicit Trial(std::int64_t signal_period_ns) : signal_period_ns_(signal_period_ns) {
    work_.touch_memory();
  }

  // Waits for a sample that has undisturbed pieces before it: some to warm up, and those to compare with.
  // False if none came in time.
  bool await_sample() {
    push_others_out_of_caches();
    for (std::size_t undisturbed = 0; latest_ns(0) < deadline_ns_; ++undisturbed) {
      if (!do_piece()) continue;
      if (undisturbed > 2 * kPiecesCompared) return true;
      undisturbed = 0;
      push_others_out_of_caches();
    }
    return false;
  }

  std::int64_t cost_of_that_sample() {
    const std::int64_t before_ns = latest_ns(1) - latest_ns(kPiecesCompared + 1);
    for (std::size_t piece = 1; piece < kPiecesCompared; ++piece) do_piece();
    return latest_ns(0) - latest_ns(kPiecesCompared) - before_ns;
  }

 private:
  // Whether a sample fell into it.
  bool do_piece() {
    const int before = samples_taken;
    if (signal_period_ns_ != 0 && latest_ns(0) > next_signal_ns_) {
      next_signal_ns_ = latest_ns(0) + signal_period_ns_;
      send_timer_signal();
    }
    work_.do_piece();
    ends_ns_[++pieces_ % ends_ns_.size()] = read_ns();
    return samples_taken != before;
  }

  std::int64_t latest_ns(std::size_t pieces_ago) const {
    return ends_ns_[(pieces_ - pieces_ago) % ends_ns_.size()];
  }

  std::int64_t signal_period_ns_;
  std::int64_t next_signal_ns_ = 0;
  std::int64_t deadline_ns_ = read_ns() + kLongestTrialNs;
  Work work_;
  std::array<std::int64_t, 2 * kPiecesCompared> ends_ns_{};
  std::size_t pieces_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  count_samples();
  static Trial trial(std::strtol(argv[2], nullptr, 10));
  for (long left = std::strtol(argv[1], nullptr, 10); left > 0 && trial.await_sample(); --left) {
    std::printf("%lld\n", static_cast<long long>(trial.cost_of_that_sample()));
  }
  return 0;
}
