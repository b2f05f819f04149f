#include "harness/guest/timeline/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "harness/guest/timeline/system_clock.hpp"

namespace assay::timeline::detail {

Error file_error(std::string_view action, std::string_view path) {
  const std::string cause = std::generic_category().message(errno);
  return Error("cannot " + std::string(action) + " " + std::string(path) + ": " + cause);
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  path_.swap(other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

// Unlike mkstemp, this leaves the permissions to the umask.
File File::create_unique(const std::string& stem, std::string_view suffix) {
  for (;;) {
    std::string path = stem + std::to_string(monotonic_ns()) + '-' + std::to_string(::getpid());
    path += suffix;
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) return {descriptor, std::move(path)};
    if (errno != EEXIST && errno != EINTR)
      throw file_error("make a file in", stem.substr(0, stem.rfind('/')));
  }
}

void File::write_at(std::int64_t offset, const void* data, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        ::pwrite(descriptor_, static_cast<const char*>(data) + done, size - done, offset + done);
    if (count < 0 && errno != EINTR) throw file_error("write", path_);
    if (count > 0) done += count;
  }
}

std::size_t File::read_at(std::int64_t offset, void* data, std::size_t size) const {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = ::pread(descriptor_, static_cast<char*>(data) + done, size - done, offset + done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw file_error("read", path_);
    if (count > 0) done += count;
  }
  return done;
}

}  // namespace assay::timeline::detail
