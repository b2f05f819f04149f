#pragma once

#include <chrono>
#include <string>

namespace assay {

// The width of the terminal on `descriptor`; 0 if it is no terminal, or a dumb one.
int terminal_width(int descriptor);

// One line on standard error that keeps being rewritten, if that is a terminal that no other job shares.
// Destruction wipes it.
class ProgressLine {
 public:
  explicit ProgressLine(bool is_silent = false);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  // Whether `show` is worth the text's making: at most ten times a second, so as not to disturb the
  // measurement.
  bool is_due() const;
  void show(std::string_view text);
  void clear();

 private:
  int width_;
  bool is_showing_ = false;
  std::chrono::steady_clock::time_point shown_at_;
};

}  // namespace assay
