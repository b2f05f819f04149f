#include "harness/guest/client/gbench_turns.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "harness/guest/client/channel.hpp"
#include "harness/guest/client/turn_clock.hpp"

namespace assay::client {
namespace {

// A registered target with a shared libbenchmark has both copies of the hooks, and only the preloaded one
// sees the constructor. It says so in the value of this variable, where the linked copy can read it.
constexpr char kIterationsWereSet = '+';

// Turns are ordered only for cases with one thread. With several, the hooks only mark the timed part.
Channel loop_channel;
ProbeMarks loop_probe;
TurnClock loop_clock;
protocol::Order loop_order;
bool meets_at_loops = false;
std::int64_t ordered_at_ns = 0;
std::int64_t loop_setup_ns = 0;

// The library calls its own PauseTiming and ResumeTiming when the loop starts and finishes. Those come
// outside.
[[gnu::tls_model("initial-exec")]] thread_local bool in_loop = false;
[[gnu::tls_model("initial-exec")]] thread_local bool is_timing = false;

bool takes_turns() { return loop_channel.under_runner() && loop_order.action == protocol::Action::turn; }

void report_and_wait(protocol::Report report) {
  const char* iterations = std::getenv(protocol::kIterationsVariable);
  const bool sets_iterations = iterations != nullptr && *iterations == kIterationsWereSet;
  report.abilities =
      TurnClock::abilities() | protocol::kWaitsAtLoops | (sets_iterations ? protocol::kSetsIterations : 0U);
  loop_channel.send(report);
  loop_order = loop_channel.receive();
  ordered_at_ns = read_clock(CLOCK_MONOTONIC);
}

void connect_to_runner() {
  loop_channel = Channel::claim();
  if (!loop_channel.under_runner()) return;
  loop_probe = ProbeMarks::find();
  report_and_wait({});
  meets_at_loops = loop_order.action == protocol::Action::next_loop;
}

// The library's other threads wait for the main one, at the barrier with which a loop starts.
void wait_at_later_loop() {
  static bool has_begun_one = false;
  if (::syscall(SYS_gettid) == ::getpid() && std::exchange(has_begun_one, true)) report_and_wait({});
}

void start_timing() {
  if (is_timing) return;
  is_timing = true;
  takes_turns() ? loop_clock.start() : loop_probe.begin();
}

void stop_timing(std::int64_t calls) {
  if (!is_timing) return;
  is_timing = false;
  if (takes_turns()) {
    loop_clock.stop(calls);
  } else {
    loop_probe.end(calls);
  }
}

}  // namespace

void start_loop(GbenchState* state, GbenchMethod* real) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  ::pthread_once(&once, connect_to_runner);
  stop_timing(0);  // a benchmark that breaks out of its loop never finishes it
  in_loop = false;
  if (meets_at_loops) wait_at_later_loop();
  real(state);
  if (!loop_channel.under_runner()) return;
  if (takes_turns()) {
    loop_setup_ns = read_clock(CLOCK_MONOTONIC) - ordered_at_ns;
    loop_clock.begin_turn(loop_order, loop_probe);
  }
  in_loop = true;
  start_timing();
}

void finish_loop(GbenchState* state, GbenchMethod* real) {
  if (!in_loop) return real(state);
  in_loop = false;
  start_timing();
  stop_timing(state->max_iterations + state->batch_leftover);
  protocol::Report report = takes_turns() ? loop_clock.end_turn() : protocol::Report{};
  real(state);
  report.setup_ns = loop_setup_ns;
  if (takes_turns()) report_and_wait(report);
}

void pause_loop(GbenchState* state, GbenchMethod* real) {
  stop_timing(0);
  real(state);
}

void resume_loop(GbenchState* state, GbenchMethod* real) {
  real(state);
  if (in_loop) start_timing();
}

std::int64_t loop_iterations(std::int64_t library_choice) {
  char* setting = std::getenv(protocol::kIterationsVariable);
  if (setting == nullptr || *setting == '\0') return library_choice;
  __atomic_store_n(setting, kIterationsWereSet, __ATOMIC_RELAXED);
  const std::int64_t iterations = std::atoll(setting + 1);
  if (iterations > 0) return iterations;
  // The steps grow tenfold, so one of them is within a factor of about three.
  static bool has_taken_step = false;
  const bool is_nearest_step = iterations < 0 && 3 * library_choice > -iterations;
  return is_nearest_step && !std::exchange(has_taken_step, true) ? -iterations : library_choice;
}

}  // namespace assay::client
