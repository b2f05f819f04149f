#pragma once

// What a ground-truth workload is made of. A manifest names its targets by their zones: a function has the
// name of its zone, and a line or a wait is the statement that follows its zone.

#include <assay/timeline/zone.hpp>
#include <string_view>

#include "bench/truth/work.hpp"

#ifdef TRUTH_FOR_COZ
#include <coz.h>
#define TRUTH_PROGRESS COZ_PROGRESS_NAMED("item")
#else
#include <assay/causal.hpp>
#define TRUTH_PROGRESS ASSAY_PROGRESS("item")
#endif

namespace truth {

// What the command line asks of a workload.
class Job {
 public:
  Job(std::string_view variant, int items) : variant_(variant), items_(items) {}

  int items() const { return items_; }

  // Whether that part is the one to optimise.
  bool optimises(std::string_view part) {
    is_known_ |= part == variant_;
    return part == variant_;
  }

  // How that part works: in steps of `stride` if it is the one to optimise.
  Leap leap_for(std::string_view part, int stride) { return leap_of(optimises(part) ? stride : 1); }

  // Whether the workload has asked about the variant.
  bool names_a_known_variant() const { return is_known_ || variant_ == "base"; }

 private:
  std::string_view variant_;
  int items_;
  bool is_known_ = false;
};

// Each returns a checksum, which is the same for all its variants.
State run_allocator_pressure(Job& job);
State run_false_hotspot(Job& job);
State run_global_lock(Job& job);
State run_io_wait(Job& job);
State run_library_time(Job& job);
State run_lock_contention(Job& job);
State run_pipeline(Job& job);
State run_serial_hotspot(Job& job);

// Ends the program if a system call failed.
void require(bool succeeded, const char* call);

}  // namespace truth
