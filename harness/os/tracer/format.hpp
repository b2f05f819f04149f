#pragma once

// assay-tracer PLAN LOG PROGRAM ARGV0 ARGUMENTS...
//
// It becomes the program, after it has started a process that traces it and all its descendants. Each of its
// variables has one more letter in front than the program's is to have, so that none is heeded too early.
// If tracing fails or the tracer dies, every traced process is killed.
//
// PLAN holds for each program or library: its real path and a NUL, a uint64 count, and that many ascending
// uint64 offsets in the file, at which functions start.
//
// LOG is appended to, before the traced process goes on. Each entry is an Event, a text and a NUL.

namespace assay::tracer {

inline constexpr char kVariablePrefix = '_';

// A benchmark that makes so many calls on files is slowed too much to run a loop of its own length.
inline constexpr int kManyFileCalls = 5000;

enum class Event : char {
  // These name an image by its index in the plan.
  reached = 'f',   // then a space, and the index of the offset
  executed = 'e',  // by the kernel
  opened = 'o',    // each time
  mapped = 'i',    // each time that it was opened to be loaded

  // These have an absolute path, with the links that the process spelled.
  missing = 'm',
  looked_at = 'l',
  read = 'r',
  listed = 'd',
  written = 'c',
  replaced = 'w',  // or removed: nothing remains of what was there

  many_file_calls = 'b',
  failed = 'x',  // with the cause
};

}  // namespace assay::tracer
