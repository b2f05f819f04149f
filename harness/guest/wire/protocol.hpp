#pragma once

// What the runner and a benchmark or callable process say to each other, over a stream socket.
//
// The process runs its set-up, reports `ready` and waits. Each order of a `turn` is answered by a report of
// that turn, after which the process waits again, so the runner decides who runs when.
//
// A baseline may embed an older Assay: never change these layouts without a new version, and keep the runner
// speaking the old ones.

#include <cstdint>

namespace assay::protocol {

inline constexpr std::uint32_t kVersion = 1;

inline constexpr const char* kChannelVariable = "ASSAY_CHANNEL";  // the socket's descriptor
inline constexpr int kChannelDescriptor = 3;
inline constexpr int kExitWithoutChannel = 70;

// A space, then the iterations of each run of a benchmark's loop; 0 leaves them to the library.
// So does a negative number, but one step of the library's calibration then has that many.
inline constexpr const char* kIterationsVariable = "ASSAY_ITERATIONS";
inline constexpr const char* kCaseVariable = "ASSAY_CASE";  // the callable to run
// A file to list the callables in: each name and description ends in a NUL.
inline constexpr const char* kListVariable = "ASSAY_LIST_TO";
// The bytes that a program in a matched layout allocates before anything else of its own.
inline constexpr const char* kHeapOffsetVariable = "ASSAY_HEAP_OFFSET";
#define ASSAY_CALLABLES_SECTION ".assay_callables"

// After `finish` a benchmark runs on by itself, and still marks its timed part for the probe.
// `next_loop` is the same, but it reports and waits again when its next loop is about to start.
enum class Action : std::uint32_t { turn, finish, next_loop };

enum class Counter : std::uint32_t { none, hardware, valgrind };

struct Order {
  Action action = Action::turn;
  std::int32_t cpu = -1;         // move to this CPU first
  std::uint32_t is_warm_up = 0;  // hide the turn from the probe and the counter
  Counter counter = Counter::none;
  std::int64_t calls = 0;  // for callables, a multiple of `batch_size`
  std::int64_t batch_size = 1;
  std::uint64_t send_batches = 0;  // follow the report with the time of each batch
};

enum Ability : std::uint32_t { kHasCheck = 1, kSetsIterations = 2, kTogglesValgrind = 4, kWaitsAtLoops = 8 };

// The first report, of no calls, means `ready`.
struct Report {
  std::uint32_t version = kVersion;
  std::uint32_t abilities = 0;
  std::int64_t calls_per_process = 0;  // if the source fixes them
  std::int64_t calls = 0;
  std::int64_t wall_ns = 0;
  std::int64_t cpu_ns = 0;  // of all threads
  std::int64_t other_threads_cpu_ns = 0;
  std::int64_t waits = 0;
  std::int64_t failed_checks = 0;
  std::int64_t instructions = 0;  // from the hardware counter; negative if it missed some
  std::int64_t setup_ns = 0;      // between the order and the timed part
  std::int64_t untimed_ns = 0;    // CPU time in checks and pauses
  std::int64_t batches = 0;       // this many int64 times follow
};

}  // namespace assay::protocol
