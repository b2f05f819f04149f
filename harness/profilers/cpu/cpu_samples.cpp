#include "harness/profilers/cpu/cpu_samples.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/sections/cpu/weights.hpp"
#include "harness/guest/wire/sampler_settings.hpp"
#include "harness/profilers/trace_file.hpp"

namespace assay {
namespace {

struct SampleSum {
  std::int64_t hits = 0;
  std::int64_t weight = 0;
};
using SumsByStack = std::map<int, SampleSum>;

// No process lives long enough for a larger count, and sums of these cannot overflow.
std::int64_t plausible(std::uint64_t count) {
  if (count >> 50 != 0) throw Error("the probe's trace is damaged: it holds the count {}", count);
  return static_cast<std::int64_t>(count);
}

void read_counters(const TraceFile& trace, ProcessSamples& samples) {
  for (const std::string_view record : trace.records(probe::RecordType::cpu_summary)) {
    const auto summary = TraceFile::decode<probe::CpuSummaryRecord>(record);
    ++samples.images;
    samples.calls += plausible(trace.timed_calls());
    samples.threads += plausible(trace.header().threads) + plausible(trace.header().missed_threads);
    samples.missed_threads += plausible(trace.header().missed_threads) + plausible(summary.unsampled_threads);
    samples.timer_threads += plausible(summary.timer_threads);
    samples.lost_to_full_trace += plausible(summary.lost_to_full_trace);
    samples.lost_in_kernel += plausible(summary.lost_in_kernel);
    samples.outside_timed_part += plausible(summary.outside_timed_part);
  }
}

void read_stacks(TraceFile& trace, StackNamer& namer, SumsByStack& sums) {
  for (const std::string_view bytes : trace.records(probe::RecordType::stack)) {
    const auto record = TraceFile::decode<probe::StackRecord>(bytes);
    if (record.hits == 0) continue;
    RawStack stack = trace.stack_of(bytes, namer);
    if (static_cast<probe::SampleKind>(record.tag) == probe::SampleKind::waiting) stack.state = kWaitingFrame;
    SampleSum& sum = sums[namer.add_stack(stack)];
    sum.hits += plausible(record.hits);
    sum.weight += plausible(record.weight);
  }
}

void store_sums(const SumsByStack& sums, ProcessSamples& samples) {
  samples.stacks.clear();
  samples.hits.clear();
  samples.weights.clear();
  for (const auto& [stack, sum] : sums) {
    samples.stacks.push_back(stack);
    samples.hits.push_back(sum.hits);
    samples.weights.push_back(sum.weight);
  }
}

void note_whole_process(const Process& process, ProcessSamples& samples) {
  samples.calls = 1;
  samples.wall_ns = process.wall_ns;
  samples.kernel_ns = process.system_ns;
  if (process.user_ns && process.system_ns) samples.cpu_ns = *process.user_ns + *process.system_ns;
}

// The brackets may also have held calls that no turn reports, such as those that chose the batch size.
void note_timed_part(const Process& process, ProcessSamples& samples) {
  Turn timed;
  for (const Turn& turn : process.turns) {
    timed.calls += turn.calls;
    timed.wall_ns += turn.wall_ns;
    timed.cpu_ns += turn.cpu_ns;
  }
  if (timed.calls == 0) return;
  const double scale = static_cast<double>(samples.calls) / static_cast<double>(timed.calls);
  samples.wall_ns = std::llround(scale * static_cast<double>(timed.wall_ns));
  if (timed.cpu_ns > 0) samples.cpu_ns = std::llround(scale * static_cast<double>(timed.cpu_ns));
}

// Periods can add up to more than the measured CPU time: by chance, or because a hypervisor took the CPU
// away.
void fit_to_cpu_time(const CpuProfile& profile, ProcessSamples& samples) {
  std::int64_t sampled = cpu_account(profile, samples).sampled_ns;
  if (!samples.cpu_ns || sampled <= *samples.cpu_ns) return;
  std::int64_t measured = *samples.cpu_ns;
  for (std::size_t i = 0; i < samples.stacks.size() && sampled > 0; ++i) {
    if (is_waiting(profile, samples.stacks[i])) continue;
    const double part = static_cast<double>(samples.weights[i]) / static_cast<double>(sampled);
    sampled -= samples.weights[i];
    samples.weights[i] = std::llround(part * static_cast<double>(measured));
    measured -= samples.weights[i];
  }
}

}  // namespace

void CpuSamples::add_process(const fs::path& folder, const Process& process) {
  ProcessSamples samples{.calls = 0};
  SumsByStack sums;
  for (const fs::path& path : TraceFile::list(folder)) {
    TraceFile trace(path);
    read_counters(trace, samples);
    read_stacks(trace, namer_, sums);
  }
  store_sums(sums, samples);
  if (profile_.sampler.timed_part_only) {
    note_timed_part(process, samples);
  } else {
    note_whole_process(process, samples);
  }
  for (const std::int64_t hits : samples.hits) samples_ += hits;
  profile_.processes.push_back(std::move(samples));
}

CpuProfile CpuSamples::profile() const {
  CpuProfile profile = profile_;
  const std::vector<int> named_stack = namer_.name_stacks(profile);
  for (ProcessSamples& samples : profile.processes) {
    SumsByStack sums;
    for (std::size_t i = 0; i < samples.stacks.size(); ++i) {
      SampleSum& sum = sums[named_stack[samples.stacks[i]]];
      sum.hits += samples.hits[i];
      sum.weight += samples.weights[i];
    }
    store_sums(sums, samples);
    fit_to_cpu_time(profile, samples);
    // On a file system mounted nosuid, the program gains nothing and takes the probe after all.
    if (samples.images > 0 && profile.sampler.attachment == Attachment::setuid_program) {
      profile.sampler.attachment = Attachment::preloaded;
    }
  }
  return profile;
}

}  // namespace assay
