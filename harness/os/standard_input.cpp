#include "harness/os/standard_input.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace assay {
namespace {

// Absent if there is no such file.
std::optional<bool> is_our_standard_input(const fs::path& path) {
  struct stat ours {};
  struct stat other {};
  if (::fstat(STDIN_FILENO, &ours) != 0 || ::stat(path.c_str(), &other) != 0) return std::nullopt;
  return ours.st_dev == other.st_dev && ours.st_ino == other.st_ino;
}

}  // namespace

bool standard_input_has_data(std::chrono::milliseconds patience) {
  struct stat input {};
  if (::fstat(STDIN_FILENO, &input) != 0) return false;
  if (S_ISREG(input.st_mode)) return ::lseek(STDIN_FILENO, 0, SEEK_CUR) < input.st_size;
  if (S_ISCHR(input.st_mode)) {
    return is_our_standard_input("/dev/zero") == true || is_our_standard_input("/dev/urandom") == true ||
           is_our_standard_input("/dev/random") == true;
  }
  pollfd watched{STDIN_FILENO, POLLIN, 0};
  ::poll(&watched, 1, static_cast<int>(patience.count()));
  int waiting = 0;
  return ::ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

std::optional<fs::path> file_of_standard_input() {
  std::error_code ignored;
  fs::path file = fs::read_symlink("/proc/self/fd/0", ignored);
  if (!fs::is_regular_file(file, ignored) || is_our_standard_input(file) != true ||
      ::lseek(STDIN_FILENO, 0, SEEK_CUR) != 0)
    return std::nullopt;
  return file;
}

bool shares_standard_input_with_parent() {
  return is_our_standard_input(fmt::format("/proc/{}/fd/0", ::getppid())).value_or(true);
}

}  // namespace assay
