#pragma once

// What the runner knows of profilers and timelines. harness/profilers implements it, and the workflow hands
// it in.

#include <memory>
#include <variant>

#include "evidence/base/error.hpp"
#include "evidence/observation/observations.hpp"
#include "harness/os/environment.hpp"

namespace assay {

using Profile = std::variant<CpuProfile, HeapProfile, CausalProfile>;

// The program gave the profiler nothing to work with.
struct NothingToProfile : Error {
  using Error::Error;
};

// The runner's side of one kind of profile, for one arm. For each process of that arm the runner calls
// `prepare`, launches the process, and calls `collect` once it has ended.
class Profiler {
 public:
  virtual ~Profiler() = default;

  // Adds to `environment` what makes the next process load the probe and write its trace under `folder`,
  // which exists and is empty. LD_PRELOAD may already be set.
  virtual void prepare(const fs::path& folder, Environment& environment) = 0;

  // Reads what the process left in `folder`; not called for warm-ups. May add metrics to `process.values`.
  virtual void collect(const fs::path& folder, Process& process) = 0;

  // Whether more processes would add little to the profile.
  virtual bool has_enough() const = 0;

  // Experiments change a process's times, so they run only while allowed, in processes that are not timed.
  // Returns whether the next processes may run any.
  virtual bool allow_experiments(bool /*allowed*/) { return false; }

  // The samples so far with their names, if this is a sampler. Throws Error.
  virtual std::optional<CpuProfile> samples_so_far() const { return std::nullopt; }

  // Resolves names, and returns the profile unless there is none to show. Throws Error, such as
  // NothingToProfile.
  virtual std::optional<Profile> finish(bool has_workload_failed) = 0;
};

struct ProfilerSetup {
  ProfileKind kind = ProfileKind::cpu;
  SamplerRequest sampler;
  HeapRequest heap;
  fs::path executable;           // the program that will be launched
  bool timed_part_only = false;  // for callables, and benchmarks whose hooks are in place
  CausalRequest causal;
  std::uint64_t seed = 0;
  bool is_untimed = false;  // no time is taken from its processes, so samples may cost more
};

// Collects what the processes of one case record through Assay::timeline.
class TimelineCollector {
 public:
  virtual ~TimelineCollector() = default;

  // Makes a process record, and leave its timeline inside its scratch folder; unless `environment` has
  // ASSAY_TIMELINE=off. Call it for both arms alike, so that both do the same work.
  virtual void prepare(const fs::path& scratch, Environment& environment) const = 0;

  // For an unprofiled process that has ended. Adds the plan's zone, phase and mark metrics to
  // `process.values`, and returns why, in a sentence, if one that this arm needs is missing. Only solo
  // processes after the warm-up are to be pooled into the arm's timeline. Trouble with the files is never an
  // exception.
  virtual std::optional<std::string> collect(const fs::path& scratch, Arm arm, bool is_pooled,
                                             Process& process) = 0;

  // A profiled process only shows what profiling cost, so it is neither pooled nor blamed for what it lacks.
  virtual void collect_profiled(const fs::path& scratch, Process& process) const = 0;

  // Absent if no pooled process of the arm recorded anything.
  virtual std::optional<TimelineLog> timeline_of(Arm arm) const = 0;
};

struct Instruments {
  // Throws Error if this machine cannot do what is asked.
  std::unique_ptr<Profiler> (*make_profiler)(const ProfilerSetup& setup) = nullptr;
  std::unique_ptr<TimelineCollector> (*make_timeline_collector)(const Plan& plan,
                                                                bool is_comparison) = nullptr;
};

}  // namespace assay
