// One thread's perf event and its ring buffer. Safe in a signal handler.
#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace assay::probe {

class PerfEvent {
 public:
  /// Opens and enables the event on the calling thread. `ring_bytes` is a power of two, or 0 for no ring.
  /// Each overflow sends `signal_number` to the thread, unless that is 0.
  bool open(const perf_event_attr& attributes, size_t ring_bytes, int signal_number);
  void close();
  /// For the child of a fork, which inherits the descriptor but not the mapping.
  void close_inherited();
  bool is_open() const { return id_ != 0; }

  /// False if the host has closed our descriptor.
  bool set_period(uint64_t period) const;
  void set_enabled(bool enabled) const;

  /// Copies as much of the oldest record as fits into `words`, header first, and consumes it. False if none
  /// waits.
  bool take_record(std::span<uint64_t> words);
  void discard_records();

 private:
  /// The host may have closed the descriptor, and been given its number again.
  bool is_still_ours() const;

  long descriptor_ = 0;
  uint64_t id_ = 0;
  perf_event_mmap_page* page_ = nullptr;
  size_t mapped_bytes_ = 0;
};

}  // namespace assay::probe
