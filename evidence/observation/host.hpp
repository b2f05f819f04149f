#pragma once

#include <cstdint>

#include "evidence/json/fields.hpp"

namespace assay {

// The machine, and how busy it was while measuring.
struct HostFacts {
  std::string cpu;
  int logical_cores = 0;
  int usable_cores = 0;
  std::optional<double> quota_cores;
  std::optional<std::int64_t> available_memory_bytes;

  void describe(auto& field) {
    field("cpu", cpu, "The processor's model name.");
    field("logical_cores", logical_cores, "Hardware threads online.");
    field("usable_cores", usable_cores, "Hardware threads that Assay was allowed to run on.");
    field("quota_cores", quota_cores, "The cgroup's CPU quota, in cores; absent if there is none.");
    field("available_memory_bytes", available_memory_bytes,
          "Memory free for use at the start, within the cgroup's limit.");
  }
};

}  // namespace assay
