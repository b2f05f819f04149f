#include "harness/os/workers.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <list>
#include <memory>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"
#include "harness/guest/wire/socket_io.hpp"
#include "harness/os/interrupt.hpp"

namespace assay {
namespace {

using SharedCount = std::atomic<std::size_t>;

std::shared_ptr<SharedCount> make_shared_count() {
  void* memory =
      ::mmap(nullptr, sizeof(SharedCount), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw os_error("share memory");
  return {new (memory) SharedCount(0), [](SharedCount* count) { ::munmap(count, sizeof(SharedCount)); }};
}

// A worker that throws leaves the message after its last whole line. It never returns, since the objects on
// its stack, and the buffers of its streams, are the parent's.
[[noreturn]] void work_and_exit(const Descriptor& socket, const std::function<void()>& work) noexcept {
  try {
    work();
  } catch (const Interrupted&) {
    // What it had taken stays undone.
  } catch (const std::exception& error) {
    std::string message = error.what();
    std::ranges::replace(message, '\n', ' ');
    send_all(socket.get(), message.data(), message.size());
    ::_exit(1);
  }
  ::_exit(0);
}

class Worker {
 public:
  explicit Worker(const std::function<void(const Descriptor& socket)>& work) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw os_error("make a socket");
    socket_ = Descriptor(ends[0]);
    const Descriptor its_end(ends[1]);
    const pid_t parent = ::getpid();
    pid_ = ::fork();
    if (pid_ < 0) throw os_error("start a job");
    if (pid_ > 0) return;
    socket_.reset();
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    work_and_exit(its_end, [&] { work(its_end); });
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (pid_ <= 0) return;
    interrupt();
    socket_.reset();
    ::waitpid(pid_, nullptr, 0);
  }

  int socket() const { return socket_.get(); }
  void interrupt() const { ::kill(pid_, SIGTERM); }

  // False once it has closed its socket.
  bool read_lines(const std::function<void(std::string_view)>& receive) {
    std::array<char, 4096> bytes{};
    const ssize_t count = ::read(socket_.get(), bytes.data(), bytes.size());
    if (count <= 0) return false;
    unread_.append(bytes.data(), count);
    for (auto end = unread_.find('\n'); end != std::string::npos; end = unread_.find('\n')) {
      receive(std::string_view(unread_).substr(0, end));
      unread_.erase(0, end + 1);
    }
    return true;
  }

  // Returns why it did not end well, if so.
  std::optional<std::string> reap() {
    int status = 0;
    ::waitpid(std::exchange(pid_, -1), &status, 0);
    if (WIFSIGNALED(status))
      return fmt::format("a job was killed by signal {} ({})", WTERMSIG(status),
                         ::strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ? std::nullopt : std::optional(unread_);
  }

 private:
  pid_t pid_ = -1;
  Descriptor socket_;
  std::string unread_;
};

}  // namespace

std::vector<std::string> run_workers(int count, std::size_t items,
                                     const std::function<void(const WorkerLink&)>& work,
                                     const std::function<void(std::string_view line)>& receive) {
  catch_interrupts();  // so that all share one descriptor for it
  const auto taken = make_shared_count();
  const auto take_item = [&] {
    const std::size_t item = taken->fetch_add(1);
    return item < items ? std::optional(item) : std::nullopt;
  };
  std::list<Worker> workers;
  for (int i = 0; i < count; ++i) {
    workers.emplace_back([&](const Descriptor& socket) {
      work({take_item, [&](std::string line) {
              line += '\n';
              if (!send_all(socket.get(), line.data(), line.size())) throw os_error("report a job's result");
            }});
    });
  }

  std::vector<std::string> troubles;
  for (int interrupts = interrupt_descriptor(); !workers.empty();) {
    std::vector<pollfd> watched{{interrupts, POLLIN, 0}};
    for (const Worker& worker : workers) watched.push_back({worker.socket(), POLLIN, 0});
    if (::poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR) throw os_error("wait for the jobs");
    if (watched[0].revents != 0) {
      std::ranges::for_each(workers, &Worker::interrupt);
      interrupts = -1;
    }
    auto event = watched.begin();
    workers.remove_if([&](Worker& worker) {
      if ((++event)->revents == 0 || worker.read_lines(receive)) return false;
      if (auto trouble = worker.reap()) troubles.push_back(std::move(*trouble));
      return true;
    });
  }
  return troubles;
}

}  // namespace assay
