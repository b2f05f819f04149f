#pragma once

#include "harness/os/progress_line.hpp"
#include "harness/runner/pacer.hpp"

namespace assay {

// Why the experiment will take much longer than is usual, and how long at most. Absent if it will not, or if
// the user has set its length.
std::optional<std::string> extension_notice(const Pacer& pacer, const Allowance& allowance, Seconds spent);

// Tells the user, on standard error, how an experiment is getting on.
class Progress {
 public:
  // A silent one leaves the line to its caller.
  explicit Progress(std::string case_name, bool is_silent = false)
      : case_name_(std::move(case_name)), line_(is_silent) {}

  void warming_up();
  void measuring(const Pacer& pacer, Seconds spent);
  void experimenting(Seconds spent);
  void linking();
  void profiling();
  void clear() { line_.clear(); }

  // Gives that notice once.
  void announce_extension(const Pacer& pacer, const Allowance& allowance, Seconds spent);

 private:
  void show(const std::string& state);

  std::string case_name_;
  ProgressLine line_;
  bool has_announced_extension_ = false;
};

}  // namespace assay
