#include "team.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>

namespace differential {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

// The kernel counts it down, whatever happens to the process.
void start_timer(int timer, double nanoseconds) {
  const itimerspec setting{.it_interval = {}, .it_value = {0, static_cast<long>(nanoseconds)}};
  require(::timerfd_settime(timer, 0, &setting, nullptr) == 0);
}

void await_timer(int timer) {
  std::uint64_t expirations = 0;
  while (::read(timer, &expirations, sizeof expirations) < 0) continue;
}

}  // namespace

double seconds_by_cycle_counter() {
#if defined(__x86_64__)
  return static_cast<double>(__builtin_ia32_rdtsc()) / 3e9;  // nominal, like all times here
#else
  std::uint64_t ticks = 0;
  std::uint64_t frequency = 0;
  asm volatile("mrs %0, cntvct_el0; mrs %1, cntfrq_el0" : "=r"(ticks), "=r"(frequency));
  return static_cast<double>(ticks) / static_cast<double>(frequency);
#endif
}

Team::Team(const Spec& spec)
    : spec_(spec),
      pieces_(std::max<std::int64_t>(static_cast<std::int64_t>(spec.handoffs), 1)),
      device_(::timerfd_create(CLOCK_MONOTONIC, spec.device_spins ? TFD_NONBLOCK : 0)),
      alarm_(::timerfd_create(CLOCK_MONOTONIC, 0)),
      table_(static_cast<std::size_t>(spec.table_bytes) / sizeof(std::uint32_t)),
      helper_([this] { help(); }) {
  if (spec.disk_bytes > 0) file_ = ::open("/var/tmp", O_TMPFILE | O_WRONLY, 0600);
  // Sattolo's shuffle makes one cycle through the whole table.
  std::iota(table_.begin(), table_.end(), 0);
  std::minstd_rand random;
  for (std::size_t i = table_.size(); i > 1; --i) std::swap(table_[i - 1], table_[random() % (i - 1)]);
}

Team::~Team() {
  is_over_ = true;
  ++asked_;
  asked_.notify_one();
  for (const int descriptor : {device_, alarm_, file_}) ::close(descriptor);
}

void Team::await(const std::atomic<std::int64_t>& counter, std::int64_t value) const {
  while (counter < value) {
    if (!spec_.helper_spins) counter.wait(value - 1);
  }
}

void Team::help() {
  for (std::int64_t piece = 1;; ++piece) {
    await(asked_, piece);
    if (is_over_) return;
    work(spec_.helper_ns / static_cast<double>(pieces_));
    done_ = piece;
    done_.notify_one();
  }
}

void Team::work_together(double own_ns) {
  if (spec_.helper_idles) return work(own_ns + spec_.helper_ns);
  for (std::int64_t piece = 0; piece < pieces_; ++piece) {
    ++asked_;
    asked_.notify_one();
    work(own_ns / static_cast<double>(pieces_));
    if (spec_.kernel_sleep_ns > 0) {
      start_timer(alarm_, spec_.kernel_sleep_ns);
      await_timer(alarm_);
    }
    await(done_, asked_);
  }
}

void Team::read_table() {
  for (auto reads = static_cast<std::int64_t>(spec_.table_reads); reads > 0; --reads)
    position_ = table_[position_];
}

void Team::use_kernel() {
  if (spec_.disk_bytes > 0) {
    const std::vector<char> bytes(static_cast<std::size_t>(spec_.disk_bytes), 'x');
    require(::pwrite(file_, bytes.data(), bytes.size(), 0) > 0 && ::fdatasync(file_) == 0);
  }
  // Saved up, so that the system call outlasts several turns.
  constexpr std::int64_t kCallsPerMapping = 10;
  if (spec_.mapped_bytes > 0 && asked_ % kCallsPerMapping == 0) {
    const auto size = static_cast<std::size_t>(spec_.mapped_bytes * kCallsPerMapping);
    void* memory = ::mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    require(memory != MAP_FAILED && ::munmap(memory, size) == 0);
  }
}

void Team::call(double own_ns) {
  if (spec_.device_ns > 0) start_timer(device_, spec_.device_ns);
  work_together(own_ns);
  read_table();
  use_kernel();
  if (spec_.device_ns > 0) await_timer(device_);
}

}  // namespace differential
