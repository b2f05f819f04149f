#pragma once

#include "evidence/observation/call_stacks.hpp"

namespace assay {

enum class SamplerEngine { perf, timer };
constexpr auto names_of(SamplerEngine) { return enum_names("perf", "timer"); }

enum class SampledEvent {
  cpu_time,
  wall_time,
  page_faults,
  context_switches,
  cycles,
  instructions,
  cache_misses,
  branch_misses,
};
constexpr auto names_of(SampledEvent) {
  return enum_names("cpu-time", "wall-time", "page-faults", "context-switches", "cycles", "instructions",
                    "cache-misses", "branch-misses");
}
constexpr bool is_time(SampledEvent event) {
  return event == SampledEvent::cpu_time || event == SampledEvent::wall_time;
}

// How the probe gets into the program, or why it cannot.
enum class Attachment {
  preloaded,
  linked,
  static_program,
  setuid_program,
  sanitised_program,
  foreign_program
};
constexpr auto names_of(Attachment) {
  return enum_names("preloaded", "linked", "static_program", "setuid_program", "sanitised_program",
                    "foreign_program");
}

// The innermost frame of a blocked thread's stack in a wall-clock profile.
inline constexpr std::string_view kWaitingFrame = "[waiting]";

struct SamplerFacts {
  SamplerEngine engine = SamplerEngine::perf;
  SampledEvent event = SampledEvent::cpu_time;
  Attachment attachment = Attachment::preloaded;
  bool timed_part_only = false;
  std::optional<double> requested_rate_hz;
  std::optional<double> sample_cost_ns;
  std::optional<int> precise_ip;
  std::optional<std::string> perf_refusal;

  void describe(auto& field) {
    field("engine", engine, "perf: perf events. timer: per-thread CPU timers.");
    field("event", event, "What was sampled.");
    field("attachment", attachment, "How the probe got into the program, or what kept it out.");
    field("timed_part_only", timed_part_only, "Whether samples outside the timed calls were dropped.");
    field("requested_rate_hz", requested_rate_hz,
          "Samples asked for per second of a thread's CPU time; absent if every event was sampled.");
    field("sample_cost_ns", sample_cost_ns,
          "What one sample cost here, in nanoseconds, if Assay chose the rate.");
    field("precise_ip", precise_ip, "The precision that the kernel granted a hardware event, from 0 to 3.");
    field("perf_refusal", perf_refusal, "Why perf events could not be used, if the timer was a fallback.");
  }
};

// One profiled repetition, its child processes included.
struct ProcessSamples {
  std::vector<int> stacks;
  std::vector<std::int64_t> hits;
  std::vector<std::int64_t> weights;
  std::int64_t calls = 1;
  std::int64_t wall_ns = 0;
  std::optional<std::int64_t> cpu_ns;
  std::optional<std::int64_t> kernel_ns;
  std::int64_t images = 0;
  std::int64_t threads = 0;
  std::int64_t missed_threads = 0;
  std::int64_t timer_threads = 0;
  std::int64_t lost_to_full_trace = 0;
  std::int64_t lost_in_kernel = 0;
  std::int64_t outside_timed_part = 0;

  void describe(auto& field) {
    field("stacks", stacks, "Indexes into the profile's stacks, each at most once.");
    field("hits", hits, "The samples of each of those stacks.");
    field("weights", weights,
          "What those samples stand for: nanoseconds in a time profile, otherwise events.");
    field("calls", calls, "The timed calls that the samples cover; 1 for a whole process.");
    field("wall_ns", wall_ns, "The wall time that the samples cover, in nanoseconds.");
    field("cpu_ns", cpu_ns,
          "The CPU time that they should cover, as the kernel measured it, in nanoseconds.");
    field("kernel_ns", kernel_ns, "The part of it spent in the kernel; known for whole processes only.");
    field("images", images, "Programs and forked children that loaded the probe.");
    field("threads", threads, "Threads that the probe saw start.");
    field("missed_threads", missed_threads, "Those of them that it could not sample.");
    field("timer_threads", timer_threads, "Those that were refused a perf event and took a timer.");
    field("lost_to_full_trace", lost_to_full_trace,
          "Samples dropped because the trace or its disk was full.");
    field("lost_in_kernel", lost_in_kernel,
          "Samples that the kernel took but could not hand over with a stack.");
    field("outside_timed_part", outside_timed_part, "Samples dropped because no timed call was running.");
  }
};

// Why it is not known which version of a source file a program was built from.
enum class SourceDoubt { unreadable, newer_than_program, shared_by_arms };
constexpr auto names_of(SourceDoubt) {
  return enum_names("unreadable", "newer_than_program", "shared_by_arms");
}

// A file that a profile's frames name, as it was when they were sampled.
struct SourceFile {
  std::string path;
  std::optional<std::string> sha256;
  std::optional<SourceDoubt> doubt;
  std::optional<std::string> text;

  void describe(auto& field) {
    field("path", path, "As the frames have it.");
    field("sha256", sha256, generated_text("SHA-256 of its text, with each CRLF read as LF."));
    field("doubt", doubt, "Why it has no digest: the file may not be what the program was built from.");
    field("text", text, TypedText{TextKind::source, "Its text, redacted, if the user asked to store it."});
  }
};

// One arm's samples, with their stacks resolved to names. evidence/sections/cpu/weights.hpp checks and sums
// them.
struct CpuProfile : CallStacks {
  std::string schema = "assay.cpu-profile/1";
  SamplerFacts sampler;
  std::vector<ProcessSamples> processes;
  std::optional<std::vector<SourceFile>> sources;

  void describe(auto& field) {
    field("schema", schema, generated_text("The format and its version."));
    field("sampler", sampler, "How the samples were taken.");
    CallStacks::describe(field);
    field("processes", processes, "The samples of each repetition.");
    field("sources", sources, "The most sampled of the project's own source files.");
  }
};

}  // namespace assay
