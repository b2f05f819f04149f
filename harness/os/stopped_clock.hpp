#pragma once

#include "harness/guest/wire/clock_page.hpp"
#include "harness/os/environment.hpp"

namespace assay {

// The clocks of one process tree, as far as it reads them through the C library.
class StoppedClock {
 public:
  // Makes `file`, and has the processes that get this environment follow it. Throws Error.
  StoppedClock(fs::path file, Environment& environment);
  StoppedClock(const StoppedClock&) = delete;
  StoppedClock& operator=(const StoppedClock&) = delete;
  ~StoppedClock();

  void stop();
  // Time goes on from where it stopped, plus `skipped_ns`.
  void resume(std::int64_t skipped_ns);
  // How far it is behind the real clock, since it last resumed.
  std::int64_t lag_ns() const { return page_->lag_ns; }

 private:
  fs::path file_;
  protocol::ClockPage* page_;
};

}  // namespace assay
