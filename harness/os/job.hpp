#pragma once

// Several processes that measure at once, inside the machine lock. Each is a job. It runs only while it holds
// a physical core or the whole machine, and asks anew before each step. In a process that is no job, the free
// functions here do nothing.

#include <functional>
#include <optional>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/files.hpp"
#include "harness/os/job_queue.hpp"

namespace assay {

class Job {
 public:
  // Something outside the jobs that none should run beside.
  struct Hindrance {
    std::function<bool()> is_present;
    std::function<void()> wait_out;  // may throw Interrupted
  };

  // Makes this process one of the jobs that name the file `board`, of which `at_once` run together, and waits
  // for a core. A job that dies gives up what it held. Throws Error and Interrupted.
  Job(const fs::path& board, int at_once, Hindrance hindrance = {});
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  // Null if this process is no job.
  static Job* current();

  // Gives up what it holds, and waits for its turn. Brief steps that need the machine share one turn. Throws
  // Interrupted, and then holds nothing.
  void take(Need need);

  int at_once() const { return at_once_; }
  // The CPU of its core; negative if it holds the machine, or nothing.
  int cpu() const { return cpu_; }
  // Whether another job has run since the last `take`.
  bool has_had_company();
  Clock::duration time_waited() const { return time_waited_; }

  // For processes that are not its children.
  void count_workload_cpu(std::int64_t ns) { workload_cpu_ns_ += ns; }
  // What all jobs have used. A step that is under way counts as one busy core.
  std::int64_t cpu_ns_of_all();

 private:
  struct Board;
  class Access;

  void join(const fs::path& board);
  void ask(Need need);
  void await_grant();
  void wake_granted();
  void leave();

  int at_once_;
  Hindrance hindrance_;
  std::vector<int> cores_;
  Descriptor file_;
  Board* board_ = nullptr;
  int number_ = -1;
  int cpu_ = -1;
  std::optional<Clock::time_point> has_machine_since_;
  Clock::duration time_waited_{};
  std::int64_t workload_cpu_ns_ = 0;
  std::int64_t counted_cpu_ns_ = 0;
};

// 1 in a process that is no job.
int jobs_at_once();

// Job::take, for this process's job.
void take_turn_among_jobs(Need need);

// The same before bookkeeping, which has to be done even after an interrupt.
void take_turn_unless_interrupted(Need need);

// Like Clock::now(), but it stands still while this process waits for other jobs.
Clock::time_point working_time();

}  // namespace assay
