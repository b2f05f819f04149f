#pragma once

#include <vector>

#include "evidence/base/files.hpp"

namespace assay {

// The control groups, of version 1 or 2, that limit this process: its own and those above it.
class Cgroups {
 public:
  // `root` is where /proc and /sys are found.
  explicit Cgroups(const fs::path& root = "/");

  // The tightest CPU quota, in cores.
  std::optional<double> quota_cores() const;

  // What can still be allocated before a limit is hit. Idle page cache counts as free.
  std::optional<std::int64_t> free_memory_bytes() const;

  // How long the tightest quota has held its group back since the group was made.
  std::optional<std::int64_t> throttled_ns() const;

 private:
  std::optional<fs::path> tightest_quota_group() const;

  std::vector<fs::path> cpu_groups_;
  std::vector<fs::path> memory_groups_;
};

}  // namespace assay
