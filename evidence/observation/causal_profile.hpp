#pragma once

#include "evidence/observation/cpu_profile.hpp"

namespace assay {

enum class ProgressKind { point, span, calls };
constexpr auto names_of(ProgressKind) { return enum_names("point", "span", "calls"); }

struct ProgressFacts {
  std::string name;
  ProgressKind kind = ProgressKind::point;
  std::int64_t visits = 0;

  void describe(auto& field) {
    field("name", name, symbol_text("As the program gave it."));
    field("kind", kind, "point: a progress point. span: a latency span. calls: the timed calls of the case.");
    field("visits", visits, "Its visits, ended spans or calls in all profiled processes.");
  }
};

enum class TargetKind { function, line, wait };
constexpr auto names_of(TargetKind) { return enum_names("function", "line", "wait"); }

// The first three end by the clock or from outside the process, and can be targets. Another thread ends the
// rest.
enum class WaitKind {
  sleep,
  io,
  marked,
  lock,
  condition,
  semaphore,
  barrier,
  futex,
  join,
  pipe,
  marked_thread
};
constexpr auto names_of(WaitKind) {
  return enum_names("sleep", "io", "marked", "lock", "condition", "semaphore", "barrier", "futex", "join",
                    "pipe", "marked_thread");
}
constexpr bool is_ended_by_thread(WaitKind kind) { return kind > WaitKind::marked; }

// A place in the user's own code.
struct CodePlace {
  std::string symbol;
  std::optional<std::string> source;

  bool operator==(const CodePlace&) const = default;

  void describe(auto& field) {
    field("symbol", symbol, symbol_text("The function, or the name of a marked wait."));
    field("source", source,
          "file:line; for a whole function its hottest line. Absent without debug information.");
  }
};

struct TargetFacts : CodePlace {
  TargetKind kind = TargetKind::function;
  std::optional<WaitKind> wait;
  std::optional<std::string> asked_as;
  std::int64_t samples = 0;
  std::int64_t waited_ns = 0;
  double time_error = 0;

  void describe(auto& field) {
    CodePlace::describe(field);
    field("kind", kind,
          "function and line: their running time, callees included. wait: the time waited there.");
    field("wait", wait, "The kind of wait.");
    field("asked_as", asked_as, "The text by which the user asked for it.");
    field("samples", samples, "The samples that fell in it.");
    field("waited_ns", waited_ns, "The time waited in it, in nanoseconds.");
    field("time_error", time_error, "The relative standard error of its time, as samples estimated it.");
  }
};

// The measured part of one half of an experiment.
struct CausalWindow {
  std::int64_t real_ns = 0;
  std::int64_t delay_ns = 0;
  std::int64_t paused_ns = 0;
  std::vector<std::int64_t> visits;
  std::vector<std::int64_t> in_flight_ns;
  bool settled = true;

  void describe(auto& field) {
    field("real_ns", real_ns, "Its length, without untimed parts, in nanoseconds.");
    field("delay_ns", delay_ns, "What the speed-up took off that, in nanoseconds. The rest is virtual time.");
    field("paused_ns", paused_ns, "The time that threads were really paused, added up, in nanoseconds.");
    field("visits", visits, "For each progress point, its visits.");
    field("in_flight_ns", in_flight_ns,
          "For each progress point, the virtual time of its open spans, added up, in nanoseconds.");
    field("settled", settled, "False if queues were still filling or draining when it began.");
  }
};

struct CausalExperiment {
  int target = 0;
  int speedup_percent = 0;
  bool baseline_first = true;
  CausalWindow baseline;
  CausalWindow sped_up;

  void describe(auto& field) {
    field("target", target, "An index into targets.");
    field("speedup_percent", speedup_percent, "The part of the target's time that was taken away, 1 to 100.");
    field("baseline_first", baseline_first, "The order of the two neighbouring windows.");
    field("baseline", baseline, "The window without a speed-up.");
    field("sped_up", sped_up, "The window with it.");
  }
};

// One profiled repetition, from its first progress to its last.
struct CausalProcess {
  std::vector<CausalExperiment> experiments;
  std::int64_t progress_ns = 0;
  std::int64_t samples = 0;
  std::int64_t running_ns = 0;
  std::int64_t unseen_ns = 0;
  std::int64_t threads = 0;
  std::int64_t missed_threads = 0;
  std::int64_t busy_images = 1;
  bool lost_records = false;

  void describe(auto& field) {
    field("experiments", experiments, "In the order that they ran; empty in a process without delays.");
    field("progress_ns", progress_ns, "The virtual time over which it made progress, in nanoseconds.");
    field("samples", samples, "The samples of running threads.");
    field("running_ns", running_ns,
          "Threads' time outside known waits and pauses, added up, in nanoseconds.");
    field("unseen_ns", unseen_ns, "The part of that which samples do not account for, in nanoseconds.");
    field("threads", threads, "Threads that the probe saw start.");
    field("missed_threads", missed_threads, "Those of them that it could not sample or pause.");
    field("busy_images", busy_images, "Programs and forked children that did a notable part of the work.");
    field("lost_records", lost_records, "Whether the trace or a table of the probe was full.");
  }
};

// All waits of one kind at one place that one piece of code ended.
struct WaitFacts {
  WaitKind kind = WaitKind::lock;
  CodePlace place;
  std::optional<CodePlace> held_up_by;
  std::optional<CodePlace> released_at;
  std::int64_t count = 0;
  std::int64_t waited_ns = 0;

  void describe(auto& field) {
    field("kind", kind, "What was waited on.");
    field("place", place, "Where the thread waited.");
    field("held_up_by", held_up_by,
          "The hottest code of the lock's holder, or of the thread that was awaited.");
    field("released_at", released_at, "Where that thread ended the wait.");
    field("count", count, "The number of waits.");
    field("waited_ns", waited_ns, "Their time, in nanoseconds.");
  }
};

struct CausalProfile {
  std::string schema = "assay.causal-profile/1";
  SamplerEngine engine = SamplerEngine::timer;
  int usable_cores = 1;
  std::vector<ProgressFacts> progress;
  std::vector<TargetFacts> targets;
  std::vector<std::string> unmatched_targets;
  std::vector<CausalProcess> processes;
  std::vector<WaitFacts> waits;
  std::int64_t waits_over_ns = 0;

  void describe(auto& field) {
    field("schema", schema, generated_text("The format and its version."));
    field("engine", engine, "The sampling engine.");
    field("usable_cores", usable_cores, "The CPUs that the workload was allowed to run on.");
    field("progress", progress,
          "The progress points. The first paced the experiments, and ranks the targets.");
    field("targets", targets, "What was sped up.");
    field("unmatched_targets", unmatched_targets, "What the user asked for and no sample or wait fell in.");
    field("processes", processes, "Each profiled repetition.");
    field("waits", waits, "The waits of the processes that ran without delays.");
    field("waits_over_ns", waits_over_ns, "The time over which those made progress, in nanoseconds.");
  }
};

}  // namespace assay
