#include "harness/profilers/heap/heap_profiler.hpp"

#include <algorithm>
#include <chrono>

#include "evidence/base/error.hpp"
#include "evidence/sections/heap/heap_values.hpp"
#include "harness/guest/wire/heap_format.hpp"
#include "harness/os/installation.hpp"
#include "harness/profilers/attachment.hpp"
#include "harness/profilers/heap/heap_trace.hpp"

namespace assay {
namespace {

// Exact counts seldom differ between processes.
constexpr std::int64_t kEnoughHeapRepetitions = 5;
// A stack with a tenth of the bytes is then known to about 3%.
constexpr std::int64_t kEnoughHeapSamples = 10'000;
// The file is sparse.
constexpr std::uint64_t kHeapTraceBytes = 1 << 30;

std::int64_t ns_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

class HeapProfiler final : public Profiler {
 public:
  explicit HeapProfiler(const ProfilerSetup& setup)
      : request_{"heap", companion_file(kHeapProbeLibrary), attachment_for(setup.executable),
                 setup.timed_part_only} {
    sum_.request = setup.heap;
    sum_.hooks.attachment = request_.attachment;
    sum_.hooks.built_in_allocator = built_in_malloc_of(setup.executable);
  }

  void prepare(const fs::path& folder, Environment& environment) override {
    request_probe(request_, folder, environment);
    environment[probe::kTraceBytesVariable] = std::to_string(kHeapTraceBytes);
    environment[probe::kFreeStacksVariable] = sum_.request.free_stacks ? "1" : "0";
    environment[probe::kSampleBytesVariable] = std::to_string(sum_.request.sample_bytes.value_or(0));
    environment[probe::kOwnCostVariable] = sum_.request.own_cost ? "1" : "0";
  }

  void collect(const fs::path& folder, Process& process) override {
    const auto start = std::chrono::steady_clock::now();
    HeapProfile repetition = read_heap_traces(folder, namer_, finder_);
    repetition.own_cost->reading_ns = ns_since(start);
    if (!request_.timed_part_only) repetition.timed_calls.reset();
    // On a file system mounted nosuid, the program gains nothing and takes the probe after all.
    if (request_.attachment == Attachment::setuid_program && repetition.process.entries > 0)
      sum_.hooks.attachment = Attachment::preloaded;
    add_heap_repetition(sum_, repetition);

    repetition.request = sum_.request;
    repetition.hooks = sum_.hooks;
    for (const auto& [name, value] : heap_metric_values(repetition)) process.values[name] = value;
  }

  bool has_enough() const override {
    if (sum_.repetitions < kEnoughHeapRepetitions) return false;
    return !sum_.request.sample_bytes || are_hooks_bypassed(sum_) ||
           sum_.own_cost->events >= 2 * kEnoughHeapSamples;
  }

  std::optional<Profile> finish(bool /*has_workload_failed*/) override {
    const auto start = std::chrono::steady_clock::now();
    HeapProfile profile = sum_;
    const std::vector<int> named_stacks = namer_.name_stacks(profile);
    renumber_heap_stacks(profile, named_stacks);
    if (!profile.request.own_cost) profile.own_cost.reset();
    if (profile.own_cost) {
      profile.own_cost->distinct_stacks = std::ssize(named_stacks);
      profile.own_cost->naming_ns = ns_since(start);
    }
    return profile;
  }

 private:
  ProbeRequest request_;
  StackNamer namer_;
  DirectAllocationFinder finder_;
  HeapProfile sum_;  // with the namer's numbers for stacks
};

}  // namespace

std::unique_ptr<Profiler> make_heap_profiler(const ProfilerSetup& setup) {
  const std::uint64_t sample_bytes = setup.heap.sample_bytes.value_or(probe::kLeastSampleBytes);
  if (sample_bytes < probe::kLeastSampleBytes || sample_bytes > probe::kMostSampleBytes)
    throw Error("--heap-sample takes a size from 1KiB to 1GiB; 512KiB suits most programs");
  return std::make_unique<HeapProfiler>(setup);
}

}  // namespace assay
