#include "harness/guest/probe/causal/channels.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace assay::probe {
namespace {

constexpr int64_t kChannelMemoryNs = 20'000'000;
/// The ends of these cannot be matched by inode.
constexpr uint64_t kAnySocketOrEvent = 1;

struct KnownDescriptor {
  std::atomic<int> descriptor{-1};
  std::atomic<int64_t> until_ns{0};
  std::atomic<uint64_t> identity{0};
};
constinit std::array<KnownDescriptor, 1024> known_descriptors{};

KnownDescriptor& memory_of(int descriptor) {
  return known_descriptors[static_cast<unsigned>(descriptor) % known_descriptors.size()];
}

bool is_local_socket(int descriptor) {
  sockaddr_in6 own{};
  sockaddr_in6 peer{};
  socklen_t bytes = sizeof(own);
  if (system_call(SYS_getsockname, descriptor, &own, &bytes) != 0) return false;
  if (own.sin6_family == AF_UNIX) {
    ucred credentials{};
    bytes = sizeof(credentials);
    system_call(SYS_getsockopt, descriptor, SOL_SOCKET, SO_PEERCRED, &credentials, &bytes);
    return credentials.pid == system_call(SYS_getpid);
  }
  bytes = sizeof(peer);
  if (system_call(SYS_getpeername, descriptor, &peer, &bytes) != 0) return false;
  // An IPv4 address lies where the flow label does.
  if (own.sin6_family == AF_INET) return own.sin6_flowinfo == peer.sin6_flowinfo;
  return std::equal(std::begin(own.sin6_addr.s6_addr), std::end(own.sin6_addr.s6_addr),
                    peer.sin6_addr.s6_addr);
}

uint64_t identity_of(int descriptor) {
  struct stat status {};
  if (descriptor <= STDERR_FILENO || system_call(SYS_fstat, descriptor, &status) != 0) return 0;
  if (S_ISFIFO(status.st_mode)) return status.st_ino;
  const bool is_event = (status.st_mode & S_IFMT) == 0;
  return is_event || (S_ISSOCK(status.st_mode) && is_local_socket(descriptor)) ? kAnySocketOrEvent : 0;
}

}  // namespace

Channel channel_of(int descriptor, int64_t now_ns) {
  KnownDescriptor& known = memory_of(descriptor);
  if (known.descriptor != descriptor || known.until_ns < now_ns) {
    known.identity = identity_of(descriptor);
    known.descriptor = descriptor;
    known.until_ns = now_ns + kChannelMemoryNs;
  }
  // Odd numbers are no object's address.
  const uint64_t identity = known.identity;
  return identity == 0 ? Channel{} : Channel{identity * 4 + 1, identity * 4 + 3};
}

void forget_channel(int descriptor) { memory_of(descriptor).until_ns = 0; }

}  // namespace assay::probe
