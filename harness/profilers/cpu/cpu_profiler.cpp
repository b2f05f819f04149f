#include "harness/profilers/cpu/cpu_profiler.hpp"

#include "harness/os/installation.hpp"
#include "harness/profilers/attachment.hpp"
#include "harness/profilers/cpu/cpu_samples.hpp"
#include "harness/profilers/cpu/sampler_choice.hpp"
#include "harness/profilers/cpu/sampler_support.hpp"

namespace assay {
namespace {

// No share's interval is then wider than a point each way, unless processes differ.
constexpr std::int64_t kEnoughSamples = 10'000;
constexpr std::size_t kEnoughProcesses = 5;

SamplerFacts sampler_for(const ProfilerSetup& setup) {
  SamplerFacts sampler = choose_sampler(setup.sampler, setup.is_untimed);
  sampler.attachment = attachment_for(setup.executable);
  // Context switches are read after the fact, when it is no longer known whether a timed call was running.
  sampler.timed_part_only = setup.timed_part_only && sampler.event != SampledEvent::context_switches;
  return sampler;
}

class CpuProfiler final : public Profiler {
 public:
  explicit CpuProfiler(const ProfilerSetup& setup)
      : sampler_(sampler_for(setup)),
        request_{"cpu", companion_file(kProbeLibrary), sampler_.attachment, sampler_.timed_part_only},
        samples_(sampler_) {
    if (sampler_.engine == SamplerEngine::perf) perf_events_ready_ = keep_perf_events_ready();
  }

  void prepare(const fs::path& folder, Environment& environment) override {
    request_probe(request_, folder, environment);
    const auto set = [&environment](const char* name, auto value) {
      environment[name] = std::to_string(static_cast<int>(value));
    };
    set(probe::kEngineVariable,
        sampler_.engine == SamplerEngine::perf ? probe::Engine::perf : probe::Engine::timer);
    set(probe::kEventVariable, probe_event(sampler_.event));
    set(probe::kRateVariable, sampler_.requested_rate_hz.value_or(0));
    set(probe::kPrecisionVariable, sampler_.precise_ip.value_or(0));
  }

  void collect(const fs::path& folder, Process& process) override { samples_.add_process(folder, process); }

  bool has_enough() const override {
    const bool is_attached =
        sampler_.attachment == Attachment::preloaded || sampler_.attachment == Attachment::linked;
    const bool is_hopeless = !is_attached && samples_.samples() == 0;
    return samples_.processes() >= kEnoughProcesses && (samples_.samples() >= kEnoughSamples || is_hopeless);
  }

  std::optional<CpuProfile> samples_so_far() const override { return samples_.profile(); }

  std::optional<Profile> finish(bool /*has_workload_failed*/) override { return samples_.profile(); }

 private:
  SamplerFacts sampler_;
  ProbeRequest request_;
  CpuSamples samples_;
  Descriptor perf_events_ready_;
};

}  // namespace

std::unique_ptr<Profiler> make_cpu_profiler(const ProfilerSetup& setup) {
  return std::make_unique<CpuProfiler>(setup);
}

}  // namespace assay
