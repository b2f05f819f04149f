// What this machine lets a sampler do, found by trying.
#pragma once

#include "evidence/base/descriptor.hpp"
#include "evidence/observation/cpu_profile.hpp"
#include "harness/guest/wire/sampler_settings.hpp"

namespace assay {

struct Refusal {
  std::string cause;   // a clause: "the kernel has no perf events"
  std::string remedy;  // a sentence
};

struct EventSupport {
  std::optional<Refusal> refusal;
  int precise_ip = 0;  // the best that was granted
};

probe::Event probe_event(SampledEvent event);

// Whether the probe could open this perf event, to sample at this rate; 0 takes every occurrence.
EventSupport try_perf_event(SampledEvent event, std::uint64_t rate_hz = 1);

// The most samples a second that the kernel grants an event other than time. It lowers this by itself when
// samples take long.
std::optional<double> highest_event_rate_hz();

// Why perf_event_open failed with `error` at this level of kernel.perf_event_paranoid.
Refusal explain_perf_error(SampledEvent event, int error, std::optional<int> paranoid_level);

std::optional<int> perf_paranoid_level();
std::optional<Refusal> try_cpu_timer();
std::optional<Refusal> try_watching_waits();

// The most that a CPU timer can fire per second.
double kernel_tick_hz();

// The time that one sample takes from ordinary code, with the caches that it must fill again. A program runs
// under the probe for about a tenth of a second. Absent if no sample came.
std::optional<double> measure_sample_cost_ns(SamplerEngine engine);

// The first perf event on an idle machine makes the kernel rewrite its scheduler hooks, which takes
// milliseconds. While this is held, no profiled process pays for that.
Descriptor keep_perf_events_ready();

}  // namespace assay
