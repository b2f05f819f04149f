#include "harness/guest/client/channel.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "harness/guest/wire/socket_io.hpp"

namespace assay::client {
namespace {

constexpr char kClaimed = '-';

void require_runner(bool is_there) {
  if (is_there) return;
  std::fputs("assay: the workload lost its connection to the runner; did it close descriptor 3?\n", stderr);
  ::_exit(protocol::kExitWithoutChannel);
}

}  // namespace

Channel Channel::claim() {
  Channel channel;
  char* offer = std::getenv(protocol::kChannelVariable);
  if (offer == nullptr || *offer == kClaimed || *offer == '\0') return channel;
  channel.socket_ = std::atoi(offer);
  ::fcntl(channel.socket_, F_SETFD, FD_CLOEXEC);
  *offer = kClaimed;  // in place, because unsetenv races with other threads' getenv
  return channel;
}

void Channel::send(const protocol::Report& report, const std::int64_t* batches) const {
  require_runner(send_all(socket_, &report, sizeof report) &&
                 send_all(socket_, batches, report.batches * sizeof *batches));
}

protocol::Order Channel::receive() {
  protocol::Order order;
  require_runner(receive_all(socket_, &order, sizeof order));
  if (order.cpu >= 0 && order.cpu != cpu_) {
    cpu_ = order.cpu;
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu_, &set);
    ::sched_setaffinity(0, sizeof set, &set);
  }
  return order;
}

}  // namespace assay::client
