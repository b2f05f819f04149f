#include "harness/profilers/cpu/sampler_choice.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/environment.hpp"
#include "harness/profilers/cpu/sampler_support.hpp"

namespace assay {
namespace {

constexpr double kOverheadBudget = 0.02;
constexpr double kHighestDefaultRateHz = 4000;
constexpr double kLowestDefaultRateHz = 50;
constexpr double kUnmeasuredRateHz = 250;

SampledEvent parse_event(const std::string& written) {
  static const std::map<std::string, SampledEvent> other_names{
      {"time", SampledEvent::cpu_time},      {"cpu", SampledEvent::cpu_time},
      {"cpu-clock", SampledEvent::cpu_time}, {"task-clock", SampledEvent::cpu_time},
      {"wall", SampledEvent::wall_time},     {"wall-clock", SampledEvent::wall_time},
      {"faults", SampledEvent::page_faults}, {"cs", SampledEvent::context_switches},
      {"cpu-cycles", SampledEvent::cycles}};
  const std::string name = replace_all(written, "_", "-");
  if (const auto event = enum_named<SampledEvent>(name)) return *event;
  if (const auto other = other_names.find(name); other != other_names.end()) return other->second;
  constexpr auto kNames = names_of(SampledEvent{});
  throw Error("unknown event \"{}\"; the events are {}.{}", printable(written), all_names<SampledEvent>(),
              did_you_mean(name, {kNames.begin(), kNames.end()}));
}

std::optional<SamplerEngine> parse_engine(const SamplerRequest& request) {
  const std::string name =
      request.engine.value_or(environment_variable(kEngineOverrideVariable).value_or("auto"));
  if (name == "auto") return std::nullopt;
  if (const auto engine = enum_named<SamplerEngine>(name)) return engine;
  throw Error("unknown sampling engine \"{}\"; the engines are auto, {}", printable(name),
              all_names<SamplerEngine>());
}

void require_support(const std::optional<Refusal>& refusal, SampledEvent event) {
  if (refusal) throw Error("cannot sample {} here: {}. {}", name_of(event), refusal->cause, refusal->remedy);
}

void choose_engine(std::optional<SamplerEngine> wanted, SamplerFacts& sampler) {
  if (wanted == SamplerEngine::timer && !is_time(sampler.event)) {
    throw Error("the timer engine samples only time; {} needs the perf engine", name_of(sampler.event));
  }
  if (sampler.event == SampledEvent::wall_time) require_support(try_watching_waits(), sampler.event);
  if (wanted != SamplerEngine::timer) {
    const EventSupport support = try_perf_event(sampler.event);
    if (wanted || !is_time(sampler.event)) require_support(support.refusal, sampler.event);
    if (!support.refusal) return;
    sampler.perf_refusal = "perf events are unavailable: " + support.refusal->cause;
  }
  sampler.engine = SamplerEngine::timer;
  require_support(try_cpu_timer(), sampler.event);
}

// Measured once, so that all arms and cases of a run are sampled alike.
std::optional<double> sample_cost_ns(SamplerEngine engine) {
  static std::map<SamplerEngine, std::optional<double>> costs;
  if (!costs.contains(engine)) costs[engine] = measure_sample_cost_ns(engine);
  return costs[engine];
}

void choose_rate(std::optional<double> wanted, bool is_untimed, SamplerFacts& sampler) {
  if (wanted) {
    if (!(*wanted >= 1 && *wanted <= probe::kHighestRateHz)) {
      throw Error("the sampling rate must be between 1 and {} Hz, not {}", probe::kHighestRateHz, *wanted);
    }
    sampler.requested_rate_hz = std::round(*wanted);
    return;
  }
  // These are rare enough to count every one.
  if (sampler.event == SampledEvent::page_faults || sampler.event == SampledEvent::context_switches) return;
  sampler.sample_cost_ns = sample_cost_ns(sampler.engine);
  const auto rate_at_cost = is_untimed ? untimed_rate_hz : affordable_rate_hz;
  const double rate = sampler.sample_cost_ns ? rate_at_cost(*sampler.sample_cost_ns) : kUnmeasuredRateHz;
  const auto highest = sampler.engine == SamplerEngine::timer ? kernel_tick_hz()
                       : is_time(sampler.event)               ? rate
                                                              : highest_event_rate_hz().value_or(rate);
  sampler.requested_rate_hz = std::min(rate, highest);
}

// What the kernel grants an event, and how precisely, depends on the rate.
void try_at_chosen_rate(SamplerFacts& sampler) {
  if (is_time(sampler.event)) return;
  const EventSupport support =
      try_perf_event(sampler.event, static_cast<std::uint64_t>(sampler.requested_rate_hz.value_or(0)));
  require_support(support.refusal, sampler.event);
  if (probe::needs_hardware(probe_event(sampler.event))) sampler.precise_ip = support.precise_ip;
}

}  // namespace

double affordable_rate_hz(double sample_cost_ns) {
  const double rate = std::floor(kOverheadBudget * 1e9 / sample_cost_ns / 10) * 10;
  return std::clamp(rate, kLowestDefaultRateHz, kHighestDefaultRateHz);
}

// The cost was measured at a low rate, where it is two or three times what it is at these.
double untimed_rate_hz(double sample_cost_ns) {
  constexpr double kPartOfTime = 0.5;
  return std::clamp(std::floor(kPartOfTime * 1e9 / sample_cost_ns / 100) * 100, 2000.0, 5000.0);
}

SamplerFacts choose_sampler(const SamplerRequest& request, bool is_untimed) {
  SamplerFacts sampler;
  if (request.event) sampler.event = parse_event(*request.event);
  choose_engine(parse_engine(request), sampler);
  choose_rate(request.rate_hz, is_untimed, sampler);
  try_at_chosen_rate(sampler);
  return sampler;
}

}  // namespace assay
