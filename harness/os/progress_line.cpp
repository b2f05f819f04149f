#include "harness/os/progress_line.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "evidence/base/text.hpp"
#include "harness/os/environment.hpp"
#include "harness/os/job.hpp"

namespace assay {

int terminal_width(int descriptor) {
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0 || environment_variable("TERM") == "dumb") return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

ProgressLine::ProgressLine(bool is_silent)
    : width_(!is_silent && Job::current() == nullptr ? terminal_width(STDERR_FILENO) : 0) {}

bool ProgressLine::is_due() const {
  return width_ > 0 && std::chrono::steady_clock::now() - shown_at_ >= std::chrono::milliseconds(100);
}

void ProgressLine::show(std::string_view text) {
  fmt::print(stderr, "\r{}\x1b[K", abbreviate(printable(text), std::max(width_ - 1, 1)));
  is_showing_ = true;
  shown_at_ = std::chrono::steady_clock::now();
}

void ProgressLine::clear() {
  if (std::exchange(is_showing_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace assay
