#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <thread>
#include <vector>

namespace assay {

using TwoCpus = std::array<int, 2>;

// The caller's CPU, and one of another physical core with the same last cache. Absent if there is none, or a
// quota would not pay for both.
std::optional<TwoCpus> two_neighbouring_cores();

// While this lives, two sets of tasks each have one of two CPUs, and change places every few milliseconds. So
// both meet the speed of both cores, in half the time that sharing one would take.
class CoreSwapper {
 public:
  CoreSwapper(TwoCpus cpus, std::array<std::vector<pid_t>, 2> tasks);

 private:
  std::jthread thread_;
};

}  // namespace assay
