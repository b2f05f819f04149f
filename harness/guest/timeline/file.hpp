#pragma once

#include <assay/timeline/sample.hpp>
#include <utility>

namespace assay::timeline::detail {

// "cannot <action> <path>: <what errno says>".
Error file_error(std::string_view action, std::string_view path);

// An open file. Both transfers are at an offset, so a write that failed can be made again.
class File {
 public:
  File() = default;
  File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  // A new file named `stem` + a unique part + `suffix`. Throws Error.
  static File create_unique(const std::string& stem, std::string_view suffix);

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }

  // Each throws Error. A read is short only at the end of the file.
  void write_at(std::int64_t offset, const void* data, std::size_t size) const;
  std::size_t read_at(std::int64_t offset, void* data, std::size_t size) const;

 private:
  int descriptor_ = -1;
  std::string path_;
};

}  // namespace assay::timeline::detail
