#pragma once

#include "harness/guest/wire/protocol.hpp"

namespace assay::client {

// The workload's end of the socket to the runner. If the runner has gone, sending or receiving ends the
// process.
class Channel {
 public:
  // Takes the channel that the environment offers, so that no other copy of the client, here or in a child
  // process, can.
  static Channel claim();

  bool under_runner() const { return socket_ >= 0; }

  void send(const protocol::Report& report, const std::int64_t* batches = nullptr) const;

  // Waits for the next order, and moves to the CPU that it names.
  protocol::Order receive();

 private:
  int socket_ = -1;
  int cpu_ = -1;
};

}  // namespace assay::client
