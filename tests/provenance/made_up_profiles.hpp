#pragma once

#include "evidence/sections/change/change_attribution.hpp"

namespace assay {

struct SampledStack {
  std::vector<ProfileFrame> frames;  // innermost first
  std::int64_t hits = 0;
};

inline ProfileFrame project_frame(const std::string& name, bool inlined = false) {
  return {.function = name, .module = 0, .file = "${SOURCE}/a.cpp", .line = 7, .inlined = inlined};
}

// One process, in which each sample stands for a microsecond.
inline CpuProfile profile_of_stacks(const std::vector<SampledStack>& stacks) {
  CpuProfile profile;
  profile.modules = {{.path = "${BUILD}/bench"}, {.path = "/usr/lib/libc.so.6"}};
  ProcessSamples& process = profile.processes.emplace_back();
  for (const auto& [frames, hits] : stacks) {
    process.stacks.push_back(static_cast<int>(profile.stacks.size()));
    process.hits.push_back(hits);
    process.weights.push_back(hits * 1000);
    ProfileStack& stack = profile.stacks.emplace_back();
    for (const auto& frame : frames) {
      stack.frames.push_back(static_cast<int>(profile.frames.size()));
      profile.frames.push_back(frame);
    }
  }
  return profile;
}

inline CallTime exact_time(double baseline_ns, double ratio) { return {baseline_ns, {ratio, ratio, ratio}}; }

// Frames from the outermost, and the nanoseconds a call that the innermost takes.
struct TimedCalls {
  std::vector<ProfileFrame> frames;
  std::int64_t ns = 0;
};

// With so many samples that every move stands out.
inline ChangeAttribution attribution_of(const std::vector<TimedCalls>& baseline,
                                        const std::vector<TimedCalls>& candidate,
                                        const std::vector<ComparedFunction>& compared = {},
                                        const Edition& edition = kNewestEdition) {
  const auto profile_of = [](const std::vector<TimedCalls>& calls, double& total_ns) {
    std::vector<SampledStack> stacks;
    for (const auto& [frames, ns] : calls) {
      stacks.push_back({{frames.rbegin(), frames.rend()}, ns * 10'000});
      total_ns += static_cast<double>(ns);
    }
    return profile_of_stacks(stacks);
  };
  double before_ns = 0;
  double after_ns = 0;
  const CpuProfile before = profile_of(baseline, before_ns);
  const CpuProfile after = profile_of(candidate, after_ns);
  return attribute_change(before, after, exact_time(before_ns, after_ns / before_ns), compared, edition)
      .value();
}

}  // namespace assay
