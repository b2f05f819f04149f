#include "harness/profilers/cpu/sampler_support.hpp"

#include <sys/syscall.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "evidence/base/error.hpp"
#include "evidence/base/files.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/tool.hpp"
#include "harness/profilers/attachment.hpp"
#include "harness/profilers/cpu/cpu_profiler.hpp"

namespace assay {
namespace {

constexpr int kBestPreciseIp = 3;
// Frequent samples keep their own code in the caches, and would look cheaper than they are.
constexpr int kTrialRateHz = 500;
constexpr int kTrialSamples = 40;
constexpr double kLeastSampleCostNs = 1000;  // noise can make a difference negative

Descriptor open_perf_event(const probe::SamplerSettings& settings) {
  perf_event_attr attributes = probe::perf_attributes(settings);
  return Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

Refusal explain_denial(SampledEvent event, std::optional<int> level) {
  const int needed = event == SampledEvent::context_switches ? 1 : 2;
  if (level > needed) {
    return {fmt::format("it needs privilege while kernel.perf_event_paranoid is {}", *level),
            fmt::format("As root, run `sysctl kernel.perf_event_paranoid={}`.", needed)};
  }
  return {"a container or security policy denies perf_event_open",
          "Allow that system call; with Docker, add --cap-add PERFMON."};
}

}  // namespace

probe::Event probe_event(SampledEvent event) {
  static_assert(static_cast<int>(probe::Event::branch_misses) ==
                static_cast<int>(SampledEvent::branch_misses));
  return static_cast<probe::Event>(event);
}

std::optional<int> perf_paranoid_level() {
  const auto level = parse_integer(trim(try_read_file("/proc/sys/kernel/perf_event_paranoid").value_or("")));
  return level ? std::optional<int>(*level) : std::nullopt;
}

Refusal explain_perf_error(SampledEvent event, int error, std::optional<int> paranoid_level) {
  if (error == EACCES || error == EPERM) return explain_denial(event, paranoid_level);
  if (error == ENOSYS) {
    return {"the kernel, a sandbox or an emulator offers no perf events", "Use a machine that does."};
  }
  if (probe::needs_hardware(probe_event(event)) &&
      (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)) {
    return {"this CPU offers no such counter, as is usual in a virtual machine",
            "Use bare metal, or a virtual machine with a virtual PMU."};
  }
  return {fmt::format("perf_event_open failed: {}", std::strerror(error)),
          "See whether `perf record` works here."};
}

std::optional<double> highest_event_rate_hz() {
  return parse_number(trim(try_read_file("/proc/sys/kernel/perf_event_max_sample_rate").value_or("")));
}

EventSupport try_perf_event(SampledEvent event, std::uint64_t rate_hz) {
  probe::SamplerSettings settings{.event = probe_event(event), .rate_hz = rate_hz};
  int error = 0;
  for (int precision = probe::needs_hardware(settings.event) ? kBestPreciseIp : 0; precision >= 0;
       --precision) {
    settings.precision = precision;
    if (open_perf_event(settings)) return {std::nullopt, precision};
    error = errno;
  }
  if (const auto highest = highest_event_rate_hz(); error == EINVAL && highest && rate_hz > *highest) {
    return {Refusal{
        fmt::format("{} Hz is above kernel.perf_event_max_sample_rate, which is {}", rate_hz, *highest),
        "Give a lower --rate."}};
  }
  return {explain_perf_error(event, error, perf_paranoid_level())};
}

std::optional<Refusal> try_cpu_timer() {
  sigevent notice{};
  notice.sigev_notify = SIGEV_NONE;
  timer_t timer{};
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &notice, &timer) != 0) {
    return Refusal{fmt::format("timer_create failed: {}", std::strerror(errno)),
                   "Raise the limit on pending signals (ulimit -i), or leave the sandbox."};
  }
  timer_delete(timer);
  return std::nullopt;
}

std::optional<Refusal> try_watching_waits() {
  if (try_read_file("/proc/thread-self/syscall")) return std::nullopt;
  return Refusal{"/proc does not show where threads are blocked", "Mount /proc, or leave the sandbox."};
}

double kernel_tick_hz() {
  timespec tick{};
  if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) != 0 || tick.tv_nsec == 0) return 100;
  return std::round(1e9 / static_cast<double>(tick.tv_nsec));
}

std::optional<double> measure_sample_cost_ns(SamplerEngine engine) {
  const bool is_perf = engine == SamplerEngine::perf;
  const TemporaryFolder folder;
  ToolOptions options{.directory = folder.path()};
  request_probe({.tool = "cpu", .library = companion_file(kProbeLibrary)}, folder.path(),
                options.environment);
  options.environment[probe::kEngineVariable] =
      std::to_string(static_cast<int>(is_perf ? probe::Engine::perf : probe::Engine::timer));
  options.environment[probe::kRateVariable] = std::to_string(is_perf ? kTrialRateHz : 1);
  // A timer rides on the scheduler's tick, which would have come anyway: it adds only the signal.
  const ToolResult trial = run_tool({companion_file("assay-sample-trial"), std::to_string(kTrialSamples),
                                     std::to_string(is_perf ? 0 : 1'000'000'000 / kTrialRateHz)},
                                    options);
  std::vector<double> costs;
  for (const std::string& line : split_lines(trial.out)) {
    if (const auto cost = parse_number(line)) costs.push_back(*cost);
  }
  if (costs.empty()) return std::nullopt;
  // The cost swings with the program and with the machine's other guests, so this errs towards a low rate.
  // The highest quarter also holds other processes' turns on this CPU.
  std::sort(costs.begin(), costs.end());
  return std::max(costs[(costs.size() - 1) * 3 / 4], kLeastSampleCostNs);
}

Descriptor keep_perf_events_ready() { return open_perf_event({}); }

}  // namespace assay
