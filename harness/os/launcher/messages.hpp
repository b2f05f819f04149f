#pragma once

// The launcher is a small process between the runner and one arm's workloads. It exists because
//  - a child's peak memory counts its parent's as a floor, and the launcher has next to none;
//  - as a subreaper it inherits whatever a workload leaves behind, and can end the whole tree, even when the
//    runner is killed outright.
// Requests arrive on its standard input, a socket, and results go back on it. Workloads inherit its standard
// output and error. SIGTERM ends the running workload, whose result is still sent, and then the launcher.

#include <cstdint>

namespace assay::launcher {

// Followed by `text_bytes` of NUL-terminated strings: program, working directory, standard input, arguments,
// environment.
struct Request {
  std::uint32_t text_bytes = 0;
  std::uint32_t arguments = 0;
  std::int32_t cpu = -1;              // the only CPU that it may use
  std::int32_t first_cpu = -1;        // the launcher goes there first
  bool pass_channel = false;          // let it inherit descriptor 3
  bool keep_descendants = false;      // they live until the launcher ends
  bool read_scheduler_times = false;  // fill in the last two of the result
};

struct Result {
  std::int32_t start_error = 0;  // an errno
  std::int32_t wait_status = 0;
  std::int64_t wall_ns = 0;
  std::int64_t user_ns = 0;
  std::int64_t system_ns = 0;
  std::int64_t peak_rss_bytes = 0;
  std::int64_t waits = 0;
  std::int64_t own_cpu_ns = -1;  // without any child
  std::int64_t tree_cpu_ns = 0;  // with all descendants, awaited or not
  std::int64_t queued_ns = -1;
  std::int64_t other_threads_cpu_ns = -1;
};

}  // namespace assay::launcher
