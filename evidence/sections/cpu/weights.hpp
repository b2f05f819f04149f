#pragma once

#include <cstdint>

#include "evidence/observation/cpu_profile.hpp"

namespace assay {

// Throws Error if an index is out of range or a count is negative. Everything else in this folder, and any
// other reader of a stored profile, relies on it.
void check_profile(const CpuProfile& profile);

// Where one repetition's measured CPU time went. The three parts add up to it.
struct CpuAccount {
  std::int64_t sampled_ns = 0;
  std::int64_t kernel_ns = 0;  // unsampled: the perf engine does not interrupt the kernel
  std::int64_t other_ns = 0;   // unsampled: start-up, missed threads and processes, lost samples

  std::int64_t unsampled_ns() const { return kernel_ns + other_ns; }
  std::int64_t total_ns() const { return sampled_ns + unsampled_ns(); }
};

// Both are all zero for an event-based profile.
CpuAccount cpu_account(const CpuProfile& profile, const ProcessSamples& process);
CpuAccount cpu_account(const CpuProfile& profile);

bool is_waiting(const CallStacks& profile, int stack);

struct StackTotal {
  int stack = 0;
  std::int64_t hits = 0;
  std::int64_t weight = 0;
};

// Each sampled stack over all repetitions, by index.
std::vector<StackTotal> stack_totals(const CpuProfile& profile);

// The profile as one repetition, for exports and flame graphs. In a time profile the stacks "[kernel]" and
// "[unsampled]", with no hits, make the weights of running threads add up to the measured CPU time.
CpuProfile whole_profile(const CpuProfile& profile);

// "file:line"; absent without debug information.
std::optional<std::string> source_of(const ProfileFrame& frame);

}  // namespace assay
