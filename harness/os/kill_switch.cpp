#include "harness/os/kill_switch.hpp"

#include <fcntl.h>

#include <csignal>

#include "evidence/base/error.hpp"

namespace assay {

// Whichever end of the pipe closes first, the owner of the other is sent its signal.
KillSwitch::KillSwitch(pid_t group) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("make a pipe");
  pipe_ = {Descriptor(ends[0]), Descriptor(ends[1])};
  for (const int end : ends) {
    ::fcntl(end, F_SETOWN, -group);  // fails only if the group has gone
    ::fcntl(end, F_SETSIG, SIGKILL);
    ::fcntl(end, F_SETFL, O_ASYNC);
  }
}

}  // namespace assay
