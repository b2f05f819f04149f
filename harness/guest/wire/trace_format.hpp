// The contract between the probe and the runner: the environment that asks for a trace, and the trace file.
//
// Each process image writes one file: a TraceHeader, then records from kFirstRecordOffset up to `used`. The
// file is a shared mapping, so it is complete at every instant and survives a crash, _exit or SIGKILL.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace assay::probe {

/// Raised whenever a variable or a layout in this file changes its meaning. A probe that is asked for another
/// version writes a bare header with its own, and stays idle.
inline constexpr uint32_t kProtocolVersion = 1;
inline constexpr uint64_t kTraceMagic = 0x4352'5459'4153'5341;  // "ASSAYTRC"

inline constexpr const char* kVersionVariable = "ASSAY_PROBE_VERSION";
inline constexpr const char* kToolVariable = "ASSAY_PROBE_TOOL";
inline constexpr const char* kFolderVariable = "ASSAY_PROBE_FOLDER";
inline constexpr const char* kTimedOnlyVariable = "ASSAY_PROBE_TIMED_ONLY";
inline constexpr const char* kTraceBytesVariable = "ASSAY_PROBE_TRACE_BYTES";

/// The name of the ELF note that marks an executable into which the probe is linked.
inline constexpr std::array<char, 8> kLinkedNoteName = {'A', 's', 's', 'a', 'y', 'P', 'r', '\0'};

/// A code location that outlives address-space layout: a module's id above an address in that module's ELF
/// file. In callers it points into the call instruction, not after it. Module 0 is code outside every module.
using Frame = uint64_t;

inline constexpr unsigned kFrameAddressBits = 48;
inline constexpr uint64_t kFrameAddressMask = (uint64_t{1} << kFrameAddressBits) - 1;

constexpr Frame make_frame(uint32_t module, uint64_t address) {
  return (uint64_t{module} << kFrameAddressBits) | (address & kFrameAddressMask);
}
constexpr uint32_t frame_module(Frame frame) { return static_cast<uint32_t>(frame >> kFrameAddressBits); }
constexpr uint64_t frame_address(Frame frame) { return frame & kFrameAddressMask; }

/// One thread's share of the timed-part brackets, alone on its cache line.
struct alignas(64) TimedSlot {
  int64_t depth;
  uint64_t calls;
};

struct TraceHeader {
  uint64_t magic;
  uint32_t version;
  uint32_t pid;
  uint64_t used;            ///< Bytes handed out so far. Passes the file's size once the trace is full.
  uint64_t threads;         ///< Threads that the probe followed.
  uint64_t missed_threads;  ///< Threads that it saw start but had no room for.
  uint64_t timed_slots_used;
  std::array<TimedSlot, 63> timed_slots;
};

inline constexpr size_t kFirstRecordOffset = 4096;
static_assert(sizeof(TraceHeader) <= kFirstRecordOffset);

enum class RecordType : uint32_t {
  unfinished = 0,  ///< The process died while writing it.
  module = 1,
  stack = 2,
  cpu_summary = 3,
  causal_summary = 32,
  causal_site = 33,
  causal_sample = 34,
  causal_wait = 35,
  causal_experiment = 36,
};

/// Starts every record. Records are 8-byte aligned, and zero words between them are to be skipped.
struct RecordHeader {
  uint32_t bytes;  ///< The whole record, padding included.
  RecordType type;
};

/// Followed by the module's path and a NUL.
struct ModuleRecord {
  RecordHeader header;
  uint32_t id;
  uint32_t build_id_bytes;
  std::array<uint8_t, 32> build_id;
};

/// How a walk up the stack ended.
enum class StackEnd : uint8_t {
  complete,  ///< Unwind tables led to the thread's first frame.
  guessed,   ///< Some frame had no table, so callers may be missing.
  broken,    ///< No way to go on.
  too_deep,
};

/// Followed by `depth` frames, innermost first. One stack may have several records; readers add them up.
struct StackRecord {
  RecordHeader header;
  uint32_t hash;
  uint16_t depth;
  StackEnd end;
  uint8_t tag;  ///< The tool's own; stacks with different tags are kept apart.
  uint64_t hits;
  uint64_t weight;
};

}  // namespace assay::probe
