#pragma once

#include <sys/types.h>

#include <array>

#include "evidence/base/descriptor.hpp"

namespace assay {

// The kernel kills a process group once this is destroyed, or Assay has died in whatever way. It takes no
// helper process, which could be killed first. A later group of the same number is safe.
class KillSwitch {
 public:
  // Throws Error.
  explicit KillSwitch(pid_t group);

 private:
  std::array<Descriptor, 2> pipe_;
};

}  // namespace assay
