#include "harness/workflow/doctor/examination.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>

#include "evidence/base/temporary_folder.hpp"
#include "harness/os/host.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/tool.hpp"
#include "harness/profilers/attachment.hpp"
#include "harness/profilers/cpu/cpu_profiler.hpp"
#include "harness/profilers/cpu/sampler_choice.hpp"
#include "harness/profilers/trace_file.hpp"

namespace assay {
namespace {

constexpr std::chrono::milliseconds kNoiseTime(800);
constexpr std::size_t kFewestNoiseSlices = 20;
constexpr int kStepsPerSlice = 4'000'000;

// Loads the probe into a real process, and looks for its trace.
std::optional<Refusal> try_probe() {
  try {
    const TemporaryFolder folder;
    ToolOptions options;
    request_probe({.tool = "cpu", .library = companion_file(kProbeLibrary)}, folder.path(),
                  options.environment);
    run_tool({"/bin/sh", "-c", ":"}, options);
    for (const fs::path& path : TraceFile::list(folder.path())) {
      if (TraceFile(path).header().threads > 0) return std::nullopt;
    }
    return Refusal{"a shell that was given the probe wrote no trace",
                   "Set TMPDIR to a folder with free space whose files can be mapped into memory."};
  } catch (const std::exception& error) {
    return Refusal{error.what(), "Check Assay's installation, and that TMPDIR is a writable folder."};
  }
}

EngineCheck check_engine(SamplerEngine engine) {
  const bool is_perf = engine == SamplerEngine::perf;
  EngineCheck check{engine, is_perf ? try_perf_event(SampledEvent::cpu_time).refusal : try_cpu_timer()};
  if (check.refusal) return check;
  const SamplerFacts sampler = choose_sampler({.engine = std::string(name_of(engine))});
  check.sample_cost_ns = sampler.sample_cost_ns;
  check.default_rate_hz = sampler.requested_rate_hz.value_or(0);
  check.highest_rate_hz = is_perf ? probe::kHighestRateHz : kernel_tick_hz();
  return check;
}

EventSupport check_event(SampledEvent event) {
  if (!is_time(event)) return try_perf_event(event);
  if (try_perf_event(event).refusal && try_cpu_timer()) return {try_cpu_timer()};
  return {event == SampledEvent::wall_time ? try_watching_waits() : std::nullopt};
}

void do_fixed_work() {
  std::uint64_t state = 1;
  for (int step = 0; step < kStepsPerSlice; ++step) {
    state = state * 6364136223846793005 + 1;
    __asm__ volatile("" : "+r"(state));
  }
}

NoiseCheck measure_noise() {
  using Clock = std::chrono::steady_clock;
  std::vector<double> slices;
  const auto deadline = Clock::now() + kNoiseTime;
  while (Clock::now() < deadline || slices.size() < kFewestNoiseSlices) {
    const auto start = Clock::now();
    do_fixed_work();
    slices.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::sort(slices.begin(), slices.end());
  const double median = slices[slices.size() / 2];
  return {(slices[slices.size() * 3 / 4] - slices[slices.size() / 4]) / 2 / median,
          slices.back() / median - 1};
}

std::int64_t own_cpu_time_ns() { return std::clock() * (std::int64_t{1'000'000'000} / CLOCKS_PER_SEC); }

}  // namespace

Examination examine_machine() {
  Examination examination{.host = describe_host(), .probe_refusal = try_probe()};
  examination.engines = {check_engine(SamplerEngine::perf), check_engine(SamplerEngine::timer)};
  for (std::size_t index = 0; index < names_of(SampledEvent{}).size(); ++index) {
    const auto event = static_cast<SampledEvent>(index);
    examination.events.push_back({event, check_event(event)});
  }
  LoadMonitor load;
  const std::int64_t cpu_before_ns = own_cpu_time_ns();
  examination.noise = measure_noise();
  load.finish(examination.host, own_cpu_time_ns() - cpu_before_ns);
  return examination;
}

bool can_profile(const Examination& examination) {
  return !examination.probe_refusal && std::any_of(examination.engines.begin(), examination.engines.end(),
                                                   [](const EngineCheck& check) { return !check.refusal; });
}

}  // namespace assay
