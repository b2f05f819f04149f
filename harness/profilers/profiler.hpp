#pragma once

#include <memory>

#include "evidence/base/files.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// The runner's side of one kind of profile, for one arm. For each process of that arm the runner calls
// `prepare`, launches the process, and calls `collect` once it has ended.
class Profiler {
 public:
  virtual ~Profiler() = default;

  // Adds to `environment` what makes the next process load the probe and write its trace under `folder`,
  // which exists and is empty. LD_PRELOAD may already be set.
  virtual void prepare(const fs::path& folder, std::map<std::string, std::string>& environment) = 0;

  // Reads what the process left in `folder`; not called for warm-ups. May add metrics to `process.values`.
  virtual void collect(const fs::path& folder, Process& process) = 0;

  // Whether more processes would add little to the profile.
  virtual bool has_enough() const = 0;

  // Experiments change a process's times, so they run only while allowed, in processes that are not timed.
  // Returns whether the next processes may run any.
  virtual bool allow_experiments(bool /*allowed*/) { return false; }

  // Resolves names and hands the profile over. `is_baseline` says which member of `observations` it is for.
  virtual void finish(Observations& observations, bool is_baseline) = 0;
};

struct ProfilerSetup {
  ProfileKind kind = ProfileKind::cpu;
  SamplerRequest sampler;
  HeapRequest heap;
  fs::path executable;           // the program that will be launched
  bool timed_part_only = false;  // for callables, and benchmarks whose hooks are in place
  CausalRequest causal;
  std::uint64_t seed = 0;
};

// Throws Error if this machine cannot do what is asked.
std::unique_ptr<Profiler> make_profiler(const ProfilerSetup& setup);

}  // namespace assay
