#include "harness/os/interrupt.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <cerrno>
#include <csignal>
#include <initializer_list>

namespace assay {
namespace {

volatile std::sig_atomic_t caught_signal = 0;
int caught_event = -1;

void note_interrupt(int number) {
  const int saved_errno = errno;
  caught_signal = number;
  ::eventfd_write(caught_event, 1);
  errno = saved_errno;
}

}  // namespace

void catch_interrupts() {
  if (caught_event >= 0) return;
  caught_event = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    ::sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = note_interrupt;
    action.sa_flags = SA_RESTART;
    ::sigaction(number, &action, nullptr);
  }
}

int interrupt_signal() { return caught_signal; }

int interrupt_descriptor() { return caught_event; }

void sleep_unless_interrupted(std::chrono::milliseconds time) {
  pollfd interrupt{caught_event, POLLIN, 0};
  ::poll(&interrupt, 1, static_cast<int>(time.count()));
  if (caught_signal != 0) throw Interrupted{};
}

void reraise_interrupt() {
  if (caught_signal == 0) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

}  // namespace assay
