#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

// One stretch of timed calls inside a benchmark or callable process.
struct Turn {
  std::int64_t calls = 0;
  std::int64_t wall_ns = 0;
  std::int64_t cpu_ns = 0;
  std::optional<std::int64_t> waits;

  void describe(auto& field) {
    field("calls", calls, "Timed calls or iterations.");
    field("wall_ns", wall_ns, "Their wall time, in nanoseconds.");
    field("cpu_ns", cpu_ns, "Their CPU time on all threads, in nanoseconds.");
    field("waits", waits, "Voluntary context switches meanwhile; absent if another tool timed the turn.");
  }
};

struct Output {
  std::int64_t bytes = 0;
  std::string sha256;

  void describe(auto& field) {
    field("bytes", bytes, "Bytes written.");
    field("sha256", sha256, generated_text("Their SHA-256."));
  }
};

// What a relay did to a process and its descendants.
struct RelayTimes {
  std::int64_t stops = 0;
  std::int64_t turns_ns = 0;
  std::int64_t displaced_ns = 0;
  std::int64_t stopped_ns = 0;

  void describe(auto& field) {
    field("stops", stops, "How often they were stopped, in the loops that count if there are such.");
    field("turns_ns", turns_ns, "The length of the turns that ended so, in nanoseconds.");
    field("displaced_ns", displaced_ns,
          "The part of that which they lost to other programs, in nanoseconds.");
    field("stopped_ns", stopped_ns,
          "For how long they were stopped, in nanoseconds. `wall_ns` includes it; `turns` do not.");
  }
};

// One fresh process, from launch to exit.
struct Process {
  std::int64_t wall_ns = 0;
  std::optional<std::int64_t> user_ns;
  std::optional<std::int64_t> system_ns;
  std::optional<std::int64_t> peak_rss_bytes;
  std::optional<std::int64_t> waits;
  std::optional<int> exit_code;
  std::optional<int> signal;
  std::optional<bool> cut_short;
  std::optional<Output> standard_output;
  std::optional<Output> standard_error;
  std::optional<std::int64_t> setup_ns;
  std::optional<std::int64_t> queued_ns;
  std::optional<std::int64_t> other_threads_cpu_ns;
  std::vector<Turn> turns;
  std::optional<std::int64_t> batch_size;
  std::optional<std::int64_t> failed_checks;
  std::optional<std::string> label;
  std::map<std::string, double> values;
  std::optional<std::int64_t> first_call_ns;
  std::optional<double> library_ns;
  std::optional<bool> exit_accepted;
  std::optional<Output> output_files;
  std::optional<RelayTimes> relay;
  std::optional<std::int64_t> tree_cpu_ns;
  std::optional<double> output_step;

  // The wall time of each batch of a callable's calls. Stored apart, in calls.bin.
  std::vector<std::int64_t> batches_ns;

  void describe(auto& field) {
    field("wall_ns", wall_ns, "From launch to exit, in nanoseconds.");
    field("user_ns", user_ns, "CPU time in user mode, awaited children included, in nanoseconds.");
    field("system_ns", system_ns, "CPU time in the kernel, awaited children included, in nanoseconds.");
    field("peak_rss_bytes", peak_rss_bytes,
          "Peak resident memory of the process or its largest child, in bytes.");
    field("waits", waits, "Voluntary context switches.");
    field("exit_code", exit_code, "Its exit code; absent if a signal ended it.");
    field("signal", signal, "The signal that ended it.");
    field("cut_short", cut_short,
          "Whether it ended before its work was done, so that its times are not used.");
    field("stdout", standard_output, "What it wrote to standard output.");
    field("stderr", standard_error, "What it wrote to standard error.");
    field("setup_ns", setup_ns, "From launch to its first timed call, in nanoseconds.");
    field("queued_ns", queued_ns, "Time that its main thread waited for a CPU, in nanoseconds.");
    field("other_threads_cpu_ns", other_threads_cpu_ns,
          "CPU time of its other threads while it was timed, in nanoseconds.");
    field("turns", turns, "Its timed turns, in order. Empty for a command, which is timed whole.");
    field("batch_size", batch_size,
          "Calls per entry of calls.bin; present for callables and pooled imports.");
    field("failed_checks", failed_checks,
          "Calls whose result failed its check; absent if there is no check.");
    field("label", label, "The label that the benchmark set.");
    field("values", values,
          TypedText{TextKind::metric,
                    "Other metrics by name, such as counter:items_per_second or instructions."});
    field("first_call_ns", first_call_ns, "A callable's first call, which is in no turn, in nanoseconds.");
    field("library_ns", library_ns,
          "The time per iteration that the library reported for its own run, in nanoseconds.");
    field("exit_accepted", exit_accepted, "Present if its exit code is not 0, and the workload allows it.");
    field("output_files", output_files, "What it left in the declared output files, their names included.");
    field("relay", relay, "Present if it ran in a relay.");
    field("tree_cpu_ns", tree_cpu_ns,
          "CPU time with that of all its descendants, awaited or not, in nanoseconds. Absent if those used "
          "under a millisecond.");
    field("output_step", output_step,
          "What the last digit of the printed figure is worth; absent if it has no decimal point.");
  }
};

}  // namespace assay
