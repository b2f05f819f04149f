#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "harness/os/host.hpp"

namespace assay {
namespace {

// /proc/stat counts in steps of 10 ms, so shorter spans would be mostly rounding.
constexpr double kLoadWindowSeconds = 0.5;
constexpr double kShortestLoadSeconds = 0.1;

double percent_of(double part, double whole) {
  return std::round(1000 * std::clamp(part / whole, 0.0, 1.0)) / 10;
}

}  // namespace

LoadMonitor::LoadMonitor(fs::path root, std::vector<int> cpus, std::chrono::nanoseconds pause)
    : root_(std::move(root)),
      cpus_(std::move(cpus)),
      pause_(pause),
      cgroups_(root_),
      throttled_at_start_ns_(cgroups_.throttled_ns()),
      start_(read_times(0)),
      window_start_(start_) {}

LoadMonitor::CpuTimes LoadMonitor::read_times(std::int64_t own_cpu_ns) const {
  enum Column { name, user, nice, system, idle, io_wait, irq, soft_irq, steal, count };
  const auto ticks_per_second = static_cast<double>(::sysconf(_SC_CLK_TCK));
  CpuTimes times{.own = static_cast<double>(own_cpu_ns) / 1e9};
  for (const auto& line : split_lines(try_read_file(root_ / "proc/stat").value_or(""))) {
    if (!line.starts_with("cpu")) break;
    const auto columns = split(line, ' ');
    const auto cpu = parse_integer(columns[name].substr(3));
    if (columns.size() < count || !cpu || std::find(cpus_.begin(), cpus_.end(), *cpu) == cpus_.end())
      continue;
    const auto seconds = [&](Column column) {
      return parse_number(columns[column]).value_or(0) / ticks_per_second;
    };
    const double busy = seconds(user) + seconds(nice) + seconds(system) + seconds(irq) + seconds(soft_irq);
    times.busy += busy;
    times.stolen += seconds(steal);
    times.total += busy + seconds(idle) + seconds(io_wait) + seconds(steal);
  }
  return times;
}

double LoadMonitor::seconds_between(const CpuTimes& from, const CpuTimes& to) const {
  return cpus_.empty() ? 0 : (to.total - from.total) / static_cast<double>(cpus_.size());
}

LoadMonitor::Load LoadMonitor::load_between(const CpuTimes& from, const CpuTimes& to) {
  const double total = to.total - from.total;
  const double busy = to.busy - from.busy;
  return {.utilisation = percent_of(busy, total),
          .others = percent_of(busy - (to.own - from.own), total),
          .steal = percent_of(to.stolen - from.stolen, total)};
}

void LoadMonitor::close_window_if_full(const CpuTimes& now) {
  if (seconds_between(window_start_, now) < kLoadWindowSeconds) return;
  windows_.push_back(load_between(window_start_, now));
  window_start_ = now;
}

void LoadMonitor::sample(std::int64_t own_cpu_ns) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_read_ < pause_) return;
  last_read_ = now;
  close_window_if_full(read_times(own_cpu_ns));
}

void LoadMonitor::finish(HostFacts& host, std::int64_t own_cpu_ns) {
  if (const auto throttled_ns = cgroups_.throttled_ns(); throttled_ns && throttled_at_start_ns_) {
    host.throttled_ms = static_cast<double>(*throttled_ns - *throttled_at_start_ns_) / 1e6;
  }
  const CpuTimes end = read_times(own_cpu_ns);
  if (seconds_between(start_, end) < kShortestLoadSeconds) return;
  close_window_if_full(end);

  const Load whole = load_between(start_, end);
  const auto range_of = [&](double Load::*part) {
    LoadRange range{.mean = whole.*part, .min = whole.*part, .max = whole.*part};
    for (const Load& window : windows_) {
      range.min = std::min(range.min, window.*part);
      range.max = std::max(range.max, window.*part);
    }
    return range;
  };
  host.utilisation_percent = range_of(&Load::utilisation);
  host.other_load_percent = range_of(&Load::others);
  host.steal_percent = range_of(&Load::steal);
}

}  // namespace assay
