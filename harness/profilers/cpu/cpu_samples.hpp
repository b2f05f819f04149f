#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/cpu_profile.hpp"
#include "evidence/observation/process.hpp"
#include "harness/profilers/symbols/stack_namer.hpp"

namespace assay {

// Turns the sampler's traces into a profile, one repetition at a time.
class CpuSamples {
 public:
  explicit CpuSamples(const SamplerFacts& sampler) { profile_.sampler = sampler; }

  // Reads the traces that `process` and its children left in `folder`. Throws Error if one is damaged.
  void add_process(const fs::path& folder, const Process& process);

  std::int64_t samples() const { return samples_; }
  std::size_t processes() const { return profile_.processes.size(); }

  // Resolves the names, which is the slow part.
  CpuProfile profile() const;

 private:
  CpuProfile profile_;  // its stack indexes are the namer's raw numbers
  StackNamer namer_;
  std::int64_t samples_ = 0;
};

}  // namespace assay
