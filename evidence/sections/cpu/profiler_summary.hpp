#pragma once

#include "evidence/observation/cpu_profile.hpp"

namespace assay {

enum class ProfileBasis { time, event };
constexpr auto names_of(ProfileBasis) { return enum_names("time", "event"); }

enum class Skid { precise, may_skid };
constexpr auto names_of(Skid) { return enum_names("precise", "may_skid"); }

enum class Privilege { unprivileged, kernel_profiling };
constexpr auto names_of(Privilege) { return enum_names("unprivileged", "kernel_profiling"); }

struct SamplePrecision {
  Skid address = Skid::may_skid;
  Skid stack = Skid::may_skid;

  void describe(auto& field) {
    field("address", address,
          "Whether a sample names the instruction that took the time or caused the event.");
    field("stack", stack, "Whether the callers were read at the very instruction that the sample names.");
  }
};

struct TraceSummary {
  std::int64_t samples = 0;
  std::int64_t lost_samples = 0;
  std::int64_t truncated_stacks = 0;
  double duration_ms = 0;
  std::int64_t repetitions = 0;
  std::int64_t threads = 0;
  std::int64_t missed_threads = 0;
  std::optional<std::int64_t> events;
  std::optional<double> cpu_ms;
  std::optional<double> sampled_cpu_ms;
  std::optional<double> unsampled_kernel_cpu_ms;
  std::optional<double> unsampled_other_cpu_ms;
  std::optional<double> waiting_ms;

  void describe(auto& field) {
    field("samples", samples, "Samples kept, over all repetitions.");
    field("lost_samples", lost_samples, "Samples that were taken but not kept.");
    field("truncated_stacks", truncated_stacks, "Samples whose stack may lack callers.");
    field("duration_ms", duration_ms, "The wall time that was sampled, in milliseconds.");
    field("repetitions", repetitions, "Profiled processes, each with its children.");
    field("threads", threads, "Threads that the probe saw start.");
    field("missed_threads", missed_threads, "Those of them that it could not sample.");
    field("events", events, "The events that the samples stand for, in an event-based profile.");
    field("cpu_ms", cpu_ms,
          "The measured CPU time, in milliseconds: the sum of the next three in a time profile.");
    field("sampled_cpu_ms", sampled_cpu_ms, "The CPU time that the samples stand for, in milliseconds.");
    field("unsampled_kernel_cpu_ms", unsampled_kernel_cpu_ms,
          "Kernel time that no sample stands for, in milliseconds; absent where it cannot be told from the "
          "rest.");
    field(
        "unsampled_other_cpu_ms", unsampled_other_cpu_ms,
        "Other CPU time that no sample stands for, in milliseconds: start-up, missed threads and processes.");
    field("waiting_ms", waiting_ms,
          "The time that threads were blocked, in milliseconds, in a wall-clock profile.");
  }
};

struct ShareIntervals {
  std::string method;
  double level = 0;
  std::string covers;

  void describe(auto& field) {
    field("method", method, "How the intervals of shares are made, with its version.");
    field("level", level, "Their two-sided confidence level, from 0 to 1.");
    field("covers", covers, "Which errors they cover and which they do not.");
  }
};

// The record's `profiler` section.
struct ProfilerSummary {
  SamplerEngine engine = SamplerEngine::perf;
  ProfileBasis basis = ProfileBasis::time;
  SampledEvent event = SampledEvent::cpu_time;
  Attachment attachment = Attachment::preloaded;
  bool timed_part_only = false;
  SamplePrecision precision;
  Privilege privilege = Privilege::unprivileged;
  bool jittered = false;
  std::optional<double> requested_rate_hz;
  std::optional<double> sample_rate_hz;
  std::optional<double> sample_cost_ns;
  TraceSummary trace;
  ShareIntervals intervals;
  std::vector<ProfileModule> modules;

  void describe(auto& field) {
    field("engine", engine, "perf: perf events. timer: per-thread CPU timers.");
    field("basis", basis,
          "time: code is weighed by the time it takes. event: by how often it causes the event.");
    field("event", event, "What was sampled.");
    field("attachment", attachment, "How the probe got into the program, or what kept it out.");
    field("timed_part_only", timed_part_only, "Whether samples outside the timed calls were dropped.");
    field("precision", precision, "Systematic error in where a sample lands.");
    field("privilege", privilege, "What the sampler needed: nothing, or the right to profile the kernel.");
    field("jittered", jittered,
          "Whether the period varied at random, so that periodic work cannot alias with it.");
    field("requested_rate_hz", requested_rate_hz,
          "Samples asked for per second of a thread's CPU time; absent if every event was sampled.");
    field("sample_rate_hz", sample_rate_hz,
          "Samples of running threads achieved per second of CPU time, unsampled kernel time aside.");
    field("sample_cost_ns", sample_cost_ns,
          "What one sample cost here, in nanoseconds, if Assay chose the rate.");
    field("trace", trace, "What was and was not sampled.");
    field("intervals", intervals, "The statistical error of the shares in sampled_cpu_attribution.");
    field("modules", modules, "The files that were sampled, and how their symbols were resolved.");
  }
};

// Throws Error if the profile is malformed.
ProfilerSummary summarise_profiler(const CpuProfile& profile);

}  // namespace assay
