#include "evidence/base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"

namespace assay {

std::string read_file(const fs::path& path, std::int64_t max_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw os_error("read " + path.string());
  const auto too_large = [&] {
    return Error("{} is larger than the limit of {} bytes", path.string(), max_bytes);
  };
  if (status.st_size > max_bytes) throw too_large();

  std::string content;
  content.reserve(status.st_size);
  std::array<char, 1 << 16> buffer;
  while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw os_error("read " + path.string());
    content.append(buffer.data(), count);
    if (std::ssize(content) > max_bytes) throw too_large();
  }
  return content;
}

std::optional<std::string> try_read_file(const fs::path& path) {
  try {
    return read_file(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void write_file_atomically(const fs::path& path, std::string_view content) {
  const fs::path partial =
      path.parent_path() / fmt::format(".{}.{}.partial", path.filename().string(), ::getpid());
  const auto fail = [&] {
    const int cause = errno;
    ::unlink(partial.c_str());
    return os_error("write " + path.string(), cause);
  };
  const Descriptor file(::open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (!file) throw fail();
  while (!content.empty()) {
    const ssize_t count = ::write(file.get(), content.data(), content.size());
    if (count < 0 && errno != EINTR) throw fail();
    if (count > 0) content.remove_prefix(count);
  }
  if (::fdatasync(file.get()) != 0 || ::rename(partial.c_str(), path.c_str()) != 0) throw fail();
}

}  // namespace assay
