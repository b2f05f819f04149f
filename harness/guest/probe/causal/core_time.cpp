#include "harness/guest/probe/causal/core_time.hpp"

#include <fcntl.h>

#include "harness/guest/probe/causal/records.hpp"
#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {

void record_core_time(pid_t thread) {
  std::array<char, 64> path{};
  PathBuilder(path.data(), path.size()).add("/proc/self/task/").add(thread).add("/schedstat");
  const long file = system_call(SYS_openat, AT_FDCWD, path.data(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  std::array<char, 64> text{};
  system_call(SYS_read, file, text.data(), text.size() - 2);
  system_call(SYS_close, file);

  const char* digit = text.data();
  for (int64_t* total_ns : {&causal_summary().on_core_ns, &causal_summary().queued_ns}) {
    int64_t time_ns = 0;
    for (; *digit >= '0' && *digit <= '9'; ++digit) time_ns = time_ns * 10 + (*digit - '0');
    add_relaxed(*total_ns, time_ns);
    ++digit;
  }
}

}  // namespace assay::probe
