#pragma once

// Runs processes under assay-tracer (harness/os/tracer/format.hpp), and reads what it saw.

#include <set>

#include "harness/os/launch.hpp"

namespace assay {

// A program or library, with a trap at each of these places in its file, which ascend.
struct TrappedImage {
  fs::path file;
  std::vector<std::uint64_t> offsets;
};

// How a run depended on a file as that was before the run, from least to most.
enum class FileUse { missing, looked_at, read, listed, read_and_changed };
constexpr auto names_of(FileUse) {
  return enum_names("missing", "looked_at", "read", "listed", "read_and_changed");
}

struct TracedRun {
  std::map<std::size_t, std::set<std::size_t>>
      reached;  // each image that was loaded, and its traps that sprang
  // By absolute paths. An image counts as read only if that was not to load it. Left out are the files that
  // the run replaced before anything else.
  std::map<std::string, FileUse> files;
  std::set<std::string> written;  // or replaced, or removed
  bool has_many_file_calls = false;
  std::optional<std::string> failure;  // of the tracer
};

class TrapPlan {
 public:
  // Writes `file`, which must stay while launches are traced.
  TrapPlan(std::vector<TrappedImage> images, fs::path file);

  // Makes the launch add to `log`, with every process that it starts.
  void trace(Launch& launch, const fs::path& log) const;

  // Once all those processes have ended. A missing or damaged log is a failure.
  TracedRun read(const fs::path& log) const;

 private:
  std::vector<TrappedImage> images_;
  fs::path file_;
  fs::path tracer_;
};

}  // namespace assay
