#pragma once

#include <poll.h>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/units.hpp"
#include "harness/os/clock.hpp"
#include "harness/os/launch.hpp"

namespace assay {

// How a process ended.
struct Outcome {
  Process process;
  int start_error = 0;  // an errno
  bool timed_out = false;
  std::optional<std::int64_t> instructions;
};

// Runs one process at a time, through an assay-launcher of its own (harness/os/launcher/messages.hpp).
class Launcher {
 public:
  // Waiting for one launcher keeps the output of its whole group flowing. The group must outlive its members.
  using Group = std::vector<Launcher*>;

  explicit Launcher(Group& group);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  // Of the launcher itself, which this starts if need be. It is also the number of its process group.
  pid_t pid();

  void start(const Launch& launch, Seconds timeout);
  // Ends the launcher, and with it the process and all that it started.
  void stop();

  // Returns once something has happened in the group. Only this launcher's process can time out meanwhile.
  // If `interruptible`, throws Interrupted.
  void wait(bool interruptible = true) { wait_until(Clock::time_point::max(), interruptible); }
  // The same, but returns at that time if nothing has happened.
  void wait_until(Clock::time_point latest, bool interruptible = true);
  void await_exit(bool interruptible = true);

  // The process's channel, if its launch asked for one: `inbox` holds what has arrived and was not yet taken.
  void send(const void* bytes, std::size_t size);
  std::string& inbox() { return inbox_; }

  bool running() const { return running_; }
  Clock::time_point started_at() const { return started_at_; }
  Seconds timeout() const { return timeout_; }
  const Outcome& outcome() const { return outcome_; }  // once it has ended
  std::string stderr_tail() const { return stderr_sink_.tail(); }
  // The start of both output streams, in the order in which they arrived.
  const std::string& transcript() const { return transcript_; }

 private:
  static constexpr std::size_t kWatched = 4;

  void start_launcher();
  // Returns whether the launcher is still there.
  bool receive_result();
  void restart_timeout();
  void take_output(std::string_view bytes, OutputSink& sink);
  // Appends `kWatched` entries to poll; `serve` takes those same entries after the poll.
  void watch(std::vector<pollfd>& watched) const;
  void serve(const pollfd* watched);

  Group& group_;
  std::vector<pollfd> watched_;
  pid_t launcher_ = -1;
  Descriptor control_;
  Descriptor channel_;
  Descriptor stdout_;
  Descriptor stderr_;
  Descriptor instruction_counter_;
  OutputSink stdout_sink_;
  OutputSink stderr_sink_;
  std::string transcript_;
  std::size_t transcript_bytes_ = 0;
  std::string inbox_;
  bool running_ = false;
  Clock::time_point started_at_;
  Clock::time_point deadline_;
  Seconds timeout_{};
  Outcome outcome_;
};

}  // namespace assay
