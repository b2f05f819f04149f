#include "harness/os/job.hpp"

#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>

#include "evidence/base/error.hpp"
#include "harness/guest/wire/clock.hpp"
#include "harness/os/cpu_pin.hpp"
#include "harness/os/host.hpp"
#include "harness/os/interrupt.hpp"

namespace assay {
namespace {

Job* current_job = nullptr;

// Locks on bytes of the board's file, which the kernel drops when their process dies. A job keeps the byte of
// its number locked. The byte after those guards the content.
constexpr int kGuardByte = kMostJobs;

bool set_byte_lock(const Descriptor& file, int command, short type, int byte) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = byte;
  lock.l_len = 1;
  return ::fcntl(file.get(), command, &lock) == 0;
}

bool is_locked_by_another(const Descriptor& file, int first_byte, int bytes) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = first_byte;
  lock.l_len = bytes;
  return ::fcntl(file.get(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

}  // namespace

// The content of the file, which every job maps.
struct Job::Board {
  JobQueue queue;
  std::array<sem_t, kMostJobs> granted{};
  std::int64_t cpu_ns = 0;  // of the steps that are over
};

class Job::Access {
 public:
  explicit Access(const Job& job) : file_(job.file_) {
    if (!set_byte_lock(file_, F_OFD_SETLKW, F_WRLCK, kGuardByte)) throw os_error("lock the list of jobs");
  }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access() { set_byte_lock(file_, F_OFD_SETLK, F_UNLCK, kGuardByte); }

 private:
  const Descriptor& file_;
};

Job::Job(const fs::path& board, int at_once, Hindrance hindrance)
    : at_once_(at_once), hindrance_(std::move(hindrance)), cores_(one_cpu_per_core()) {
  try {
    join(board);
    take(Need::core);
  } catch (...) {
    leave();
    throw;
  }
  current_job = this;
}

Job::~Job() {
  current_job = nullptr;
  leave();
}

Job* Job::current() { return current_job; }

void Job::join(const fs::path& board) {
  file_ = Descriptor(::open(board.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (!file_) throw os_error("open " + board.string());
  const Access access(*this);
  if (const int error = ::posix_fallocate(file_.get(), 0, sizeof(Board)))
    throw os_error("write " + board.string(), error);
  void* memory = ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (memory == MAP_FAILED) throw os_error("map " + board.string());
  board_ = is_locked_by_another(file_, 0, kMostJobs) ? static_cast<Board*>(memory) : new (memory) Board;
  for (int number = 0; number < kMostJobs && number_ < 0; ++number) {
    if (set_byte_lock(file_, F_OFD_SETLK, F_WRLCK, number)) number_ = number;
  }
  if (number_ < 0) throw Error("more than {} cases are being measured at once", kMostJobs);
  ::sem_init(&board_->granted[number_], 1, 0);
}

void Job::leave() {
  if (number_ >= 0) {
    try {
      const Access access(*this);
      board_->queue.leave(number_, Clock::now());
      wake_granted();
    } catch (const Error&) {
      // The others find that the job's byte is free.
    }
  }
  if (board_ != nullptr) ::munmap(board_, sizeof(Board));
}

void Job::wake_granted() {
  for (const int job : board_->queue.grant(cores_, at_once_, Clock::now())) {
    if (job != number_) ::sem_post(&board_->granted[job]);
  }
}

void Job::ask(Need need) {
  const std::int64_t used_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID) + children_cpu_ns() + workload_cpu_ns_;
  const Access access(*this);
  board_->cpu_ns += used_ns - std::exchange(counted_cpu_ns_, used_ns);
  board_->queue.ask(number_, need, ::sched_getcpu(), Clock::now());
  wake_granted();
  cpu_ = -1;
  has_machine_since_.reset();
}

void Job::await_grant() {
  constexpr std::int64_t kBetweenLooksNs = 100'000'000;
  for (bool is_overdue = false;;) {
    {
      const Access access(*this);
      JobQueue& queue = board_->queue;
      for (int job = 0; is_overdue && job < queue.size(); ++job) {
        if (job != number_ && queue[job].need != Need::nothing && !is_locked_by_another(file_, job, 1))
          queue.leave(job, Clock::now());
      }
      if (is_overdue) wake_granted();
      cpu_ = queue[number_].is_granted ? queue[number_].core : -1;
      if (queue[number_].is_granted) return;
    }
    if (interrupt_signal() != 0) {
      ask(Need::nothing);
      throw Interrupted{};
    }
    // glibc 2.28 waits on no other clock. If it is set back, only the look for jobs that died comes late.
    const std::int64_t latest_ns = read_clock(CLOCK_REALTIME) + kBetweenLooksNs;
    const timespec latest{latest_ns / 1'000'000'000, latest_ns % 1'000'000'000};
    is_overdue = ::sem_timedwait(&board_->granted[number_], &latest) != 0;
  }
}

void Job::take(Need need) {
  constexpr std::chrono::milliseconds kTurnOnMachine{250};
  const auto asked_at = Clock::now();
  if (need == Need::machine && has_machine_since_ && asked_at - *has_machine_since_ < kTurnOnMachine) return;
  for (;;) {
    ask(need);
    await_grant();
    if (!hindrance_.is_present || !hindrance_.is_present()) break;
    ask(Need::nothing);
    hindrance_.wait_out();
  }
  time_waited_ += Clock::now() - asked_at;
  if (need == Need::machine) has_machine_since_ = Clock::now();
  if (cpu_ >= 0) const CpuPin move_there(cpu_);
}

bool Job::has_had_company() {
  const Access access(*this);
  return board_->queue[number_].had_company;
}

std::int64_t Job::cpu_ns_of_all() {
  const Access access(*this);
  std::int64_t used_ns = board_->cpu_ns;
  for (int job = 0; job < board_->queue.size(); ++job) {
    const JobQueue::Place& place = board_->queue[job];
    if (place.is_granted) used_ns += static_cast<std::int64_t>(nanoseconds_since(place.since));
  }
  return used_ns;
}

int jobs_at_once() { return current_job != nullptr ? current_job->at_once() : 1; }

void take_turn_among_jobs(Need need) {
  if (current_job != nullptr) current_job->take(need);
}

void take_turn_unless_interrupted(Need need) try { take_turn_among_jobs(need); } catch (const Interrupted&) {
  // The next wait for a process throws it again.
}

Clock::time_point working_time() {
  return Clock::now() - (current_job != nullptr ? current_job->time_waited() : Clock::duration{});
}

}  // namespace assay
