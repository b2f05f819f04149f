#pragma once

#include <sys/types.h>

#include <array>

namespace assay {

struct SpawnRequest {
  const char* program = nullptr;  // a path; PATH is not searched
  char* const* arguments = nullptr;
  char* const* environment = nullptr;
  const char* working_directory = nullptr;         // null keeps ours
  std::array<int, 4> descriptors{-1, -1, -1, -1};  // become the child's 0 to 3; -1 keeps ours
  bool own_process_group = false;
  bool dies_with_parent = false;
};

struct Spawned {
  pid_t pid = -1;  // the caller reaps it
  int error = 0;   // the errno that kept it from starting
};

// Starts a process with no signal blocked or ignored.
Spawned spawn(const SpawnRequest& request);

}  // namespace assay
