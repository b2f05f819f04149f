#pragma once

#include "evidence/observation/host.hpp"
#include "harness/profilers/cpu/sampler_support.hpp"

namespace assay {

struct EngineCheck {
  SamplerEngine engine = SamplerEngine::perf;
  std::optional<Refusal> refusal;
  std::optional<double> sample_cost_ns;
  double default_rate_hz = 0;
  double highest_rate_hz = 0;
};

struct EventCheck {
  SampledEvent event = SampledEvent::cpu_time;
  EventSupport support;
};

// How much the time of one fixed piece of work varied, as fractions of its median.
struct NoiseCheck {
  double typical = 0;  // half the distance between the quartiles
  double worst = 0;    // the slowest above the median
};

// What `assay doctor` finds out about this machine.
struct Examination {
  HostFacts host;
  std::optional<Refusal> probe_refusal;
  std::vector<EngineCheck> engines;
  std::vector<EventCheck> events;
  NoiseCheck noise;
};

// Tries everything for real. Takes about a second.
Examination examine_machine();

bool can_profile(const Examination& examination);

// What to change, most useful first.
std::vector<std::string> advice_for(const Examination& examination);

std::string describe_examination(const Examination& examination);

}  // namespace assay
