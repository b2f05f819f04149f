#pragma once

#include <poll.h>

#include <chrono>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/units.hpp"
#include "harness/guest/wire/protocol.hpp"
#include "harness/runner/launch.hpp"

namespace assay {

using Clock = std::chrono::steady_clock;

inline double nanoseconds_since(Clock::time_point then) {
  return std::chrono::duration<double, std::nano>(Clock::now() - then).count();
}

// How a process ended.
struct Outcome {
  Process process;
  int start_error = 0;  // an errno
  bool timed_out = false;
  std::optional<std::int64_t> instructions;
};

// A place for one process at a time, behind a launcher of its own (harness/os/launcher/messages.hpp). Nothing
// here waits for the process, except `stop`: a Stage does.
class Slot {
 public:
  Slot() = default;
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { stop(); }

  void start(const Launch& launch, Seconds timeout);
  // Ends the launcher, and with it the process and all that it started.
  void stop();
  // The same, for a process that has passed its deadline.
  void time_out();
  void restart_timeout();

  bool running() const { return running_; }
  Clock::time_point started_at() const { return started_at_; }
  Clock::time_point deadline() const { return deadline_; }
  Seconds timeout() const { return timeout_; }
  const Outcome& outcome() const { return outcome_; }  // once it has ended
  std::string stderr_tail() const { return stderr_sink_.tail(); }

  void send(const protocol::Order& order);
  // The next report, if all of it has arrived; its batches are appended to `batches_ns`. Throws Error if the
  // process speaks a newer protocol.
  std::optional<protocol::Report> take_report(std::vector<std::int64_t>& batches_ns);

  // Appends what to poll; `serve` takes those same entries after the poll.
  void watch(std::vector<pollfd>& watched) const;
  void serve(const pollfd* watched);
  static constexpr std::size_t kWatched = 4;

 private:
  void start_launcher();
  // Returns whether the launcher is still there.
  bool receive_result();

  pid_t launcher_ = -1;
  Descriptor control_;
  Descriptor channel_;
  Descriptor stdout_;
  Descriptor stderr_;
  Descriptor instruction_counter_;
  OutputSink stdout_sink_;
  OutputSink stderr_sink_;
  std::string inbox_;
  bool running_ = false;
  Clock::time_point started_at_;
  Clock::time_point deadline_;
  Seconds timeout_{};
  Outcome outcome_;
};

}  // namespace assay
