#include "harness/os/cgroup.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

bool lists_controller(std::string_view list, std::string_view controller) {
  const auto names = split(list, ',');
  return std::find(names.begin(), names.end(), controller) != names.end();
}

// Our group in the hierarchy that has `controller`. Version 2 has one hierarchy, which lists no controller.
std::optional<fs::path> own_group(const fs::path& root, std::string_view controller) {
  for (const auto& line : split_lines(read_value(root / "proc/self/cgroup").value_or(""))) {
    const auto fields = split(line, ':');
    if (fields.size() < 3 || !lists_controller(fields[1], controller)) continue;
    return line.substr(fields[0].size() + fields[1].size() + 2);
  }
  return std::nullopt;
}

// The folders of our group and of those above it, as far up as is mounted.
std::vector<fs::path> group_folders(const fs::path& root, std::string_view controller) {
  const auto version_1_group = own_group(root, controller);
  const auto group = version_1_group ? version_1_group : own_group(root, "");
  if (!group) return {};

  for (const auto& line : split_lines(read_value(root / "proc/self/mountinfo").value_or(""))) {
    const auto fields = split(line, ' ');  // id parent device root mount-point ... - type source options
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    const bool wanted =
        version_1_group ? type == "cgroup" && lists_controller(fields.back(), controller) : type == "cgroup2";
    if (!wanted) continue;

    std::vector<fs::path> folders{root / fs::path(fields[4]).relative_path()};
    if (!is_within(*group, fields[3])) return folders;
    for (const auto& name : group->lexically_relative(fields[3])) {
      if (name != ".") folders.push_back(folders.back() / name);
    }
    return folders;
  }
  return {};
}

std::optional<std::int64_t> integer_in(const fs::path& file) {
  return parse_integer(read_value(file).value_or(""));
}

std::optional<std::int64_t> statistic_in(const fs::path& file, std::string_view key) {
  return parse_integer(keyed_value(read_value(file).value_or(""), key).value_or(""));
}

std::optional<double> quota_of_group(const fs::path& group) {
  auto quota = integer_in(group / "cpu.cfs_quota_us");
  auto period = integer_in(group / "cpu.cfs_period_us");
  if (const auto words = split(read_value(group / "cpu.max").value_or(""), ' '); words.size() == 2) {
    quota = parse_integer(words[0]);
    period = parse_integer(words[1]);
  }
  if (quota.value_or(0) <= 0 || period.value_or(0) <= 0) return std::nullopt;
  return static_cast<double>(*quota) / static_cast<double>(*period);
}

std::optional<std::int64_t> free_memory_of_group(const fs::path& group) {
  const bool version_2 = is_present(group / "memory.max");
  const auto limit = integer_in(group / (version_2 ? "memory.max" : "memory.limit_in_bytes"));
  if (!limit) return std::nullopt;
  const auto used = integer_in(group / (version_2 ? "memory.current" : "memory.usage_in_bytes"));
  const auto idle = statistic_in(group / "memory.stat", version_2 ? "inactive_file" : "total_inactive_file");
  const std::int64_t needed = std::max<std::int64_t>(0, used.value_or(0) - idle.value_or(0));
  return std::max<std::int64_t>(0, *limit - needed);
}

}  // namespace

Cgroups::Cgroups(const fs::path& root)
    : cpu_groups_(group_folders(root, "cpu")), memory_groups_(group_folders(root, "memory")) {}

std::optional<fs::path> Cgroups::tightest_quota_group() const {
  std::optional<fs::path> tightest;
  double least = 0;
  for (const auto& group : cpu_groups_) {
    const auto quota = quota_of_group(group);
    if (!quota || (tightest && *quota > least)) continue;
    tightest = group;
    least = *quota;
  }
  return tightest;
}

std::optional<double> Cgroups::quota_cores() const {
  const auto group = tightest_quota_group();
  return group ? quota_of_group(*group) : std::nullopt;
}

std::optional<std::int64_t> Cgroups::free_memory_bytes() const {
  std::optional<std::int64_t> least;
  for (const auto& group : memory_groups_) {
    if (const auto free = free_memory_of_group(group)) least = std::min(*free, least.value_or(*free));
  }
  return least;
}

std::optional<std::int64_t> Cgroups::throttled_ns() const {
  const auto group = tightest_quota_group();
  if (!group) return std::nullopt;
  if (const auto microseconds = statistic_in(*group / "cpu.stat", "throttled_usec")) {
    return *microseconds * 1000;
  }
  return statistic_in(*group / "cpu.stat", "throttled_time");
}

}  // namespace assay
