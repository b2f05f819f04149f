// Reads, writes and polls. Whether such a wait is I/O or a wait for another thread shows only when it ends.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "harness/guest/probe/causal/channels.hpp"
#include "harness/guest/probe/causal/waits.hpp"

namespace assay::probe {
namespace {

enum class Flow : uint8_t { in, out };

auto transfer_hook(uintptr_t caller, int descriptor, Flow flow, auto call) {
  CausalThread* self = enter_hook(caller);
  if (self == nullptr) return call();
  const Channel channel =
      live_causal_threads() > 1 ? channel_of(descriptor, self->clock.now_ns()) : Channel{};
  if (channel.data != 0) release_object(*self, flow == Flow::out ? channel.data : channel.room);
  if (channel.data != 0 && flow == Flow::out) release_object(*self, kAnyChannel);
  begin_wait(*self, flow == Flow::out ? channel.room : channel.data);
  const auto result = call();
  end_wait(*self, Waited::io);
  settle_debts(*self);
  leave_hook(*self);
  return result;
}

Waited io_unless_timed_out(int ready) { return ready == 0 ? Waited::sleep : Waited::io; }

}  // namespace

#define ASSAY_TRANSFER(flow, name, ...) \
  transfer_hook(ASSAY_CALLER, file, Flow::flow, [&] { return next_##name.get()(file, __VA_ARGS__); })
#define ASSAY_OUTSIDE(name, ...) \
  wait_hook(                     \
      ASSAY_CALLER, 0, [&] { return next_##name.get()(__VA_ARGS__); }, always(Waited::io))
#define ASSAY_POLL(name, ...) \
  wait_hook(                  \
      ASSAY_CALLER, kAnyChannel, [&] { return next_##name.get()(__VA_ARGS__); }, io_unless_timed_out)

ASSAY_HOOK(ssize_t, read, int file, void* data, size_t bytes) {
  return ASSAY_TRANSFER(in, read, data, bytes);
}
ASSAY_HOOK(ssize_t, readv, int file, const iovec* parts, int count) {
  return ASSAY_TRANSFER(in, readv, parts, count);
}
ASSAY_HOOK(ssize_t, recv, int file, void* data, size_t bytes, int flags) {
  return ASSAY_TRANSFER(in, recv, data, bytes, flags);
}
ASSAY_HOOK(ssize_t, recvfrom, int file, void* data, size_t bytes, int flags, sockaddr* peer,
           socklen_t* peer_bytes) {
  return ASSAY_TRANSFER(in, recvfrom, data, bytes, flags, peer, peer_bytes);
}
ASSAY_HOOK(ssize_t, recvmsg, int file, msghdr* message, int flags) {
  return ASSAY_TRANSFER(in, recvmsg, message, flags);
}
ASSAY_HOOK(int, eventfd_read, int file, uint64_t* value) { return ASSAY_TRANSFER(in, eventfd_read, value); }

ASSAY_HOOK(ssize_t, write, int file, const void* data, size_t bytes) {
  return ASSAY_TRANSFER(out, write, data, bytes);
}
ASSAY_HOOK(ssize_t, writev, int file, const iovec* parts, int count) {
  return ASSAY_TRANSFER(out, writev, parts, count);
}
ASSAY_HOOK(ssize_t, send, int file, const void* data, size_t bytes, int flags) {
  return ASSAY_TRANSFER(out, send, data, bytes, flags);
}
ASSAY_HOOK(ssize_t, sendto, int file, const void* data, size_t bytes, int flags, const sockaddr* peer,
           socklen_t peer_bytes) {
  return ASSAY_TRANSFER(out, sendto, data, bytes, flags, peer, peer_bytes);
}
ASSAY_HOOK(ssize_t, sendmsg, int file, const msghdr* message, int flags) {
  return ASSAY_TRANSFER(out, sendmsg, message, flags);
}
ASSAY_HOOK(int, eventfd_write, int file, uint64_t value) { return ASSAY_TRANSFER(out, eventfd_write, value); }

ASSAY_HOOK(ssize_t, pread, int file, void* data, size_t bytes, off_t offset) {
  return ASSAY_OUTSIDE(pread, file, data, bytes, offset);
}
ASSAY_HOOK(ssize_t, pread64, int file, void* data, size_t bytes, off_t offset) {
  return ASSAY_OUTSIDE(pread64, file, data, bytes, offset);
}
ASSAY_HOOK(ssize_t, pwrite, int file, const void* data, size_t bytes, off_t offset) {
  return ASSAY_OUTSIDE(pwrite, file, data, bytes, offset);
}
ASSAY_HOOK(ssize_t, pwrite64, int file, const void* data, size_t bytes, off_t offset) {
  return ASSAY_OUTSIDE(pwrite64, file, data, bytes, offset);
}
ASSAY_HOOK(int, fsync, int file) { return ASSAY_OUTSIDE(fsync, file); }
ASSAY_HOOK(int, fdatasync, int file) { return ASSAY_OUTSIDE(fdatasync, file); }
ASSAY_HOOK(int, connect, int file, const sockaddr* peer, socklen_t peer_bytes) {
  return ASSAY_OUTSIDE(connect, file, peer, peer_bytes);
}
ASSAY_HOOK(int, accept, int file, sockaddr* peer, socklen_t* peer_bytes) {
  return ASSAY_OUTSIDE(accept, file, peer, peer_bytes);
}
ASSAY_HOOK(int, accept4, int file, sockaddr* peer, socklen_t* peer_bytes, int flags) {
  return ASSAY_OUTSIDE(accept4, file, peer, peer_bytes, flags);
}
ASSAY_HOOK(pid_t, waitpid, pid_t child, int* status, int options) {
  return ASSAY_OUTSIDE(waitpid, child, status, options);
}

ASSAY_HOOK(int, poll, pollfd* files, nfds_t count, int limit_ms) {
  return ASSAY_POLL(poll, files, count, limit_ms);
}
ASSAY_HOOK(int, ppoll, pollfd* files, nfds_t count, const timespec* limit, const sigset_t* mask) {
  return ASSAY_POLL(ppoll, files, count, limit, mask);
}
ASSAY_HOOK(int, select, int count, fd_set* in, fd_set* out, fd_set* errors, timeval* limit) {
  return ASSAY_POLL(select, count, in, out, errors, limit);
}
ASSAY_HOOK(int, pselect, int count, fd_set* in, fd_set* out, fd_set* errors, const timespec* limit,
           const sigset_t* mask) {
  return ASSAY_POLL(pselect, count, in, out, errors, limit, mask);
}
ASSAY_HOOK(int, epoll_wait, int file, epoll_event* events, int count, int limit_ms) {
  return ASSAY_POLL(epoll_wait, file, events, count, limit_ms);
}
ASSAY_HOOK(int, epoll_pwait, int file, epoll_event* events, int count, int limit_ms, const sigset_t* mask) {
  return ASSAY_POLL(epoll_pwait, file, events, count, limit_ms, mask);
}

// What _FORTIFY_SOURCE makes of some of the above.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
ASSAY_HOOK(ssize_t, __read_chk, int file, void* data, size_t bytes, size_t room) {
  return ASSAY_TRANSFER(in, __read_chk, data, bytes, room);
}
ASSAY_HOOK(ssize_t, __recv_chk, int file, void* data, size_t bytes, size_t room, int flags) {
  return ASSAY_TRANSFER(in, __recv_chk, data, bytes, room, flags);
}
ASSAY_HOOK(int, __poll_chk, pollfd* files, nfds_t count, int limit_ms, size_t room) {
  return ASSAY_POLL(__poll_chk, files, count, limit_ms, room);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

ASSAY_HOOK(int, close, int file) {
  forget_channel(file);
  return next_close.get()(file);
}

}  // namespace assay::probe
