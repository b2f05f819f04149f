#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

// A share of the usable cores' time, over a whole run and over its windows of half a second or more.
struct LoadRange {
  double mean = 0;
  double min = 0;
  double max = 0;

  void describe(auto& field) {
    field("mean", mean, "Over the whole run, in percent of the usable cores' time.");
    field("min", min, "In the calmest window of half a second or more, in percent.");
    field("max", max, "In the busiest such window, in percent.");
  }
};

// The machine, and how busy it was while measuring.
struct HostFacts {
  std::string cpu;
  std::optional<std::string> architecture;
  std::optional<int> physical_cores;
  int logical_cores = 0;
  int usable_cores = 0;
  std::map<std::string, std::int64_t> cache_bytes;
  std::optional<std::string> kernel;
  std::optional<std::string> operating_system;
  std::optional<std::string> virtualisation;
  std::optional<std::string> container;
  std::optional<std::string> governor;
  std::optional<bool> turbo;
  std::optional<bool> address_randomisation;
  std::optional<double> quota_cores;
  std::optional<std::int64_t> memory_bytes;
  std::optional<std::int64_t> available_memory_bytes;
  std::map<std::string, std::string> environment;
  std::optional<LoadRange> utilisation_percent;
  std::optional<LoadRange> other_load_percent;
  std::optional<LoadRange> steal_percent;
  std::optional<double> throttled_ms;
  std::optional<int> jobs;

  void describe(auto& field) {
    field("cpu", cpu, symbol_text("The processor's model name."));
    field("architecture", architecture, symbol_text("The instruction set, such as x86_64."));
    field("physical_cores", physical_cores, "Cores online, counting one for all the threads of a core.");
    field("logical_cores", logical_cores, "Hardware threads online.");
    field("usable_cores", usable_cores, "Hardware threads that Assay was allowed to run on.");
    field("cache_bytes", cache_bytes, "The size of each cache of one core, in bytes: L1d, L1i, L2, L3.");
    field("kernel", kernel, "The kernel's name and release.");
    field("operating_system", operating_system, symbol_text("The distribution's name and version."));
    field("virtualisation", virtualisation,
          symbol_text("The hypervisor, `unknown` if it gives no name, or `none`."));
    field("container", container, "The kind of container, if one was detected.");
    field("governor", governor, "The CPU frequency governor; absent if the kernel shows none.");
    field("turbo", turbo, "Whether the CPU may boost its clock; absent if the kernel does not say.");
    field("address_randomisation", address_randomisation, "Whether each process gets new addresses.");
    field("quota_cores", quota_cores, "The cgroup's CPU quota, in cores; absent if there is none.");
    field("memory_bytes", memory_bytes, "Physical memory, in bytes.");
    field("available_memory_bytes", available_memory_bytes,
          "Memory free for use at the start, within the cgroup's limit.");
    field("environment", environment, "Inherited variables from a short, fixed list that affects speed.");
    field("utilisation_percent", utilisation_percent,
          "How busy the usable cores were, with anything; absent if the run was too short to tell.");
    field("other_load_percent", other_load_percent, "The part of that which was not Assay or its workloads.");
    field("steal_percent", steal_percent, "Time that the hypervisor gave to other machines.");
    field("throttled_ms", throttled_ms, "Time that the CPU quota held the cgroup back, in milliseconds.");
    field("jobs", jobs,
          "How many cases were measured at once, each on a physical core of its own; absent if no other case "
          "ran "
          "beside this one. Solo pairs always run alone.");
  }
};

}  // namespace assay
