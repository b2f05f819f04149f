#include "harness/guest/probe/cpu/perf_event.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>

#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

/// Hosts count on getting the lowest free descriptor, and shells take over small numbers of their choice.
long move_out_of_the_way(long descriptor) {
  rlimit limit{};
  system_call(SYS_prlimit64, 0, RLIMIT_NOFILE, nullptr, &limit);
  const rlim_t lowest = std::min<rlim_t>(limit.rlim_cur, 1024) / 4 * 3;
  const long moved = system_call(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, lowest);
  system_call(SYS_close, descriptor);
  return moved;
}

bool route_signal(long descriptor, int signal_number) {
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(system_call(SYS_gettid))};
  return system_call(SYS_fcntl, descriptor, F_SETSIG, signal_number) == 0 &&
         system_call(SYS_fcntl, descriptor, F_SETOWN_EX, &owner) == 0 &&
         system_call(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) == 0;
}

uint64_t ring_head(perf_event_mmap_page& page) {
  return std::atomic_ref(page.data_head).load(std::memory_order_acquire);
}

void set_ring_tail(perf_event_mmap_page& page, uint64_t tail) {
  std::atomic_ref(page.data_tail).store(tail, std::memory_order_release);
}

}  // namespace

bool PerfEvent::open(const perf_event_attr& attributes, size_t ring_bytes, int signal_number) {
  descriptor_ = system_call(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (descriptor_ >= 0) descriptor_ = move_out_of_the_way(descriptor_);
  if (descriptor_ < 0) return false;
  if (system_call(SYS_ioctl, descriptor_, PERF_EVENT_IOC_ID, &id_) != 0) {
    system_call(SYS_close, descriptor_);
    return false;
  }

  // Even without a ring, the mapping keeps the event alive if the host closes every descriptor.
  const size_t page_bytes = getauxval(AT_PAGESZ);
  mapped_bytes_ = page_bytes + (ring_bytes == 0 ? 0 : std::max(ring_bytes, page_bytes));
  const long address =
      system_call(SYS_mmap, nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  page_ = address < 0 ? nullptr : reinterpret_cast<perf_event_mmap_page*>(address);
  if (page_ != nullptr && ring_bytes != 0)
    discard_records();  // Takes the page's first fault before events count.

  const bool ready = (page_ != nullptr || ring_bytes == 0) &&
                     (signal_number == 0 || route_signal(descriptor_, signal_number)) &&
                     system_call(SYS_ioctl, descriptor_, PERF_EVENT_IOC_ENABLE, 0) == 0;
  if (!ready) close();
  return ready;
}

bool PerfEvent::is_still_ours() const {
  uint64_t id = 0;
  return is_open() && system_call(SYS_ioctl, descriptor_, PERF_EVENT_IOC_ID, &id) == 0 && id == id_;
}

void PerfEvent::close() {
  if (!is_open()) return;
  if (is_still_ours()) system_call(SYS_close, descriptor_);
  if (page_ != nullptr) system_call(SYS_munmap, page_, mapped_bytes_);
  *this = {};
}

void PerfEvent::close_inherited() {
  if (is_still_ours()) system_call(SYS_close, descriptor_);
  *this = {};
}

bool PerfEvent::set_period(uint64_t period) const {
  return system_call(SYS_ioctl, descriptor_, PERF_EVENT_IOC_PERIOD, &period) == 0;
}

void PerfEvent::set_enabled(bool enabled) const {
  if (is_still_ours())
    system_call(SYS_ioctl, descriptor_, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

bool PerfEvent::take_record(std::span<uint64_t> words) {
  if (page_ == nullptr) return false;
  const uint64_t tail = page_->data_tail;
  if (tail == ring_head(*page_)) return false;
  const auto* ring =
      reinterpret_cast<const uint64_t*>(reinterpret_cast<const char*>(page_) + page_->data_offset);
  const size_t mask = page_->data_size / sizeof(uint64_t) - 1;
  const size_t first = tail / sizeof(uint64_t);
  const auto header = std::bit_cast<perf_event_header>(ring[first & mask]);
  const size_t count = std::min(words.size(), header.size / sizeof(uint64_t));
  for (size_t i = 0; i < count; ++i) words[i] = ring[(first + i) & mask];
  set_ring_tail(*page_, tail + header.size);
  return true;
}

void PerfEvent::discard_records() { set_ring_tail(*page_, ring_head(*page_)); }

}  // namespace assay::probe
