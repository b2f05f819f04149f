#include "harness/guest/client/runner_timer.hpp"

#include <stdexcept>

namespace assay::client {

std::size_t RunnerTimer::next_batch() {
  if (order_.action == protocol::Action::finish)
    throw std::logic_error("a workload may call measure() only once");
  if (calls_left_ <= 0) {
    report_turn();
    if (!begin_next_turn()) return 0;
  }
  calls_left_ -= order_.batch_size;
  return order_.batch_size;
}

void RunnerTimer::stop() {
  const std::int64_t wall_ns = clock_.stop(order_.batch_size);
  if (order_.send_batches != 0) batches_ns_.push_back(wall_ns);
}

void RunnerTimer::report_turn() {
  protocol::Report report = std::exchange(was_used, true) ? clock_.end_turn() : protocol::Report{};
  report.abilities = TurnClock::abilities() | (has_check ? protocol::kHasCheck : 0U);
  report.calls_per_process = calls_per_process;
  report.failed_checks = std::exchange(failed_checks_, 0);
  report.batches = std::ssize(batches_ns_);
  channel_.send(report, batches_ns_.data());
}

bool RunnerTimer::begin_next_turn() {
  order_ = channel_.receive();
  if (order_.action != protocol::Action::turn) return false;
  calls_left_ = order_.calls;
  // Touches the memory now, so that no page fault of ours falls between two calls.
  batches_ns_.assign(order_.send_batches != 0 ? order_.calls / order_.batch_size : 0, 0);
  batches_ns_.clear();
  clock_.begin_turn(order_, probe_);
  return true;
}

}  // namespace assay::client
