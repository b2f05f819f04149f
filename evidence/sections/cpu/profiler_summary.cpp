#include "evidence/sections/cpu/profiler_summary.hpp"

#include "evidence/sections/cpu/share_interval.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

double to_ms(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

SamplePrecision precision_of(const SamplerFacts& sampler) {
  switch (sampler.event) {
    // An interrupt lands after the slow instruction, and the stack is read just there.
    case SampledEvent::cpu_time:
    case SampledEvent::wall_time:
      return {Skid::may_skid, Skid::precise};
    // The thread stands still at the instruction that caused the event.
    case SampledEvent::page_faults:
    case SampledEvent::context_switches:
      return {Skid::precise, Skid::precise};
    // The CPU notes the address by itself, but the stack is read when the interrupt arrives.
    default:
      return {sampler.precise_ip >= 2 ? Skid::precise : Skid::may_skid, Skid::may_skid};
  }
}

// Sums over all repetitions that the summary is made from.
struct ProfileSums {
  std::int64_t running_hits = 0;
  std::int64_t weight = 0;
  std::int64_t waiting_ns = 0;
  std::int64_t cpu_ns = 0;
  std::int64_t timer_threads = 0;
  bool knows_cpu = false;
  bool knows_kernel = false;
};

ProfileSums add_up(const CpuProfile& profile, TraceSummary& trace) {
  ProfileSums sums;
  for (const StackTotal& total : stack_totals(profile)) {
    trace.samples += total.hits;
    if (!profile.stacks[total.stack].complete) trace.truncated_stacks += total.hits;
    sums.weight += total.weight;
    if (is_waiting(profile, total.stack)) {
      sums.waiting_ns += total.weight;
    } else {
      sums.running_hits += total.hits;
    }
  }
  for (const ProcessSamples& process : profile.processes) {
    trace.lost_samples += process.lost_to_full_trace + process.lost_in_kernel;
    trace.duration_ms += to_ms(process.wall_ns);
    trace.threads += process.threads;
    trace.missed_threads += process.missed_threads;
    ++trace.repetitions;
    sums.cpu_ns += process.cpu_ns.value_or(0);
    sums.timer_threads += process.timer_threads;
    sums.knows_cpu |= process.cpu_ns.has_value();
    sums.knows_kernel |= process.kernel_ns.has_value();
  }
  return sums;
}

void account_for_time(const CpuProfile& profile, const ProfileSums& sums, TraceSummary& trace) {
  const CpuAccount account = cpu_account(profile);
  trace.sampled_cpu_ms = to_ms(account.sampled_ns);
  if (sums.knows_kernel) trace.unsampled_kernel_cpu_ms = to_ms(account.kernel_ns);
  if (sums.knows_cpu) trace.unsampled_other_cpu_ms = to_ms(account.other_ns);
  if (profile.sampler.event == SampledEvent::wall_time) trace.waiting_ms = to_ms(sums.waiting_ns);
}

std::optional<double> achieved_rate(const CpuProfile& profile, const ProfileSums& sums) {
  const CpuAccount account = cpu_account(profile);
  const std::int64_t exposed_ns =
      is_time(profile.sampler.event) ? account.sampled_ns + account.other_ns : sums.cpu_ns;
  if (exposed_ns == 0 || sums.running_hits == 0) return std::nullopt;
  return static_cast<double>(sums.running_hits) * 1e9 / static_cast<double>(exposed_ns);
}

}  // namespace

ProfilerSummary summarise_profiler(const CpuProfile& profile) {
  check_profile(profile);
  const SamplerFacts& sampler = profile.sampler;
  ProfilerSummary summary{.engine = sampler.engine,
                          .basis = is_time(sampler.event) ? ProfileBasis::time : ProfileBasis::event,
                          .event = sampler.event,
                          .attachment = sampler.attachment,
                          .timed_part_only = sampler.timed_part_only,
                          .precision = precision_of(sampler),
                          .requested_rate_hz = sampler.requested_rate_hz,
                          .sample_cost_ns = sampler.sample_cost_ns,
                          .modules = profile.modules};
  if (sampler.event == SampledEvent::context_switches) summary.privilege = Privilege::kernel_profiling;

  const ProfileSums sums = add_up(profile, summary.trace);
  if (sums.knows_cpu) summary.trace.cpu_ms = to_ms(sums.cpu_ns);
  if (is_time(sampler.event)) {
    account_for_time(profile, sums, summary.trace);
  } else {
    summary.trace.events = sums.weight;
  }
  summary.jittered =
      is_time(sampler.event) && sampler.engine == SamplerEngine::perf && sums.timer_threads == 0;
  summary.sample_rate_hz = achieved_rate(profile, sums);
  summary.intervals = {std::string(kShareMethod), kShareLevel};
  return summary;
}

}  // namespace assay
