#pragma once

#include <array>

#include "harness/os/tracer/traps.hpp"

namespace assay::tracer {

// From now on this process and its descendants stop for their tracer at each system call that names a file
// or maps one as code, and at no other. Throws Error.
void stop_at_file_calls();

struct SystemCall {
  std::uint32_t architecture = 0;
  std::uint64_t number = 0;
  std::array<std::uint64_t, 6> arguments{};
};

// Notes what a call that the task is about to make does with which file. Throws Error if it is one after
// which that cannot be told.
void note_file_call(pid_t task, const SystemCall& call, const Traps& traps, Log& log);

}  // namespace assay::tracer
