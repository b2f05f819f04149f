#pragma once

#include <assay/workload.hpp>

#include "harness/guest/client/channel.hpp"
#include "harness/guest/client/turn_clock.hpp"

namespace assay::client {

// Makes the calls that the runner orders, and reports on them.
class RunnerTimer final : public detail::CallTimer {
 public:
  explicit RunnerTimer(Channel channel) : channel_(channel) {}

  std::size_t next_batch() override;
  void start() override { clock_.start(); }
  void stop() override;
  void count_failures(std::size_t calls) override { failed_checks_ += calls; }

 private:
  void report_turn();
  bool begin_next_turn();

  Channel channel_;
  ProbeMarks probe_ = ProbeMarks::find();
  TurnClock clock_;
  protocol::Order order_;
  std::int64_t calls_left_ = 0;
  std::int64_t failed_checks_ = 0;
  std::vector<std::int64_t> batches_ns_;
};

}  // namespace assay::client
