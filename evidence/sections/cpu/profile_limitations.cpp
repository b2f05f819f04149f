#include "evidence/sections/cpu/profile_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/sections/cpu/profiler_summary.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

constexpr std::int64_t kFewSamples = 400;  // a share of 50% is then known to within 5 points
constexpr double kFewSamplesPerProcess = 5;
constexpr double kNotableShare = 0.05;
constexpr double kLowestCompleteShare = 0.995;
constexpr double kLowestRateShare = 0.8;

struct ProfileFacts {
  const CpuProfile& profile;
  ProfilerSummary summary;

  const TraceSummary& trace() const { return summary.trace; }
  double share_of_samples(std::int64_t count) const {
    return static_cast<double>(count) / static_cast<double>(std::max<std::int64_t>(trace().samples, 1));
  }
  std::int64_t sum(std::int64_t ProcessSamples::*count) const {
    std::int64_t total = 0;
    for (const ProcessSamples& process : profile.processes) total += process.*count;
    return total;
  }
};

using ProfileFinding = std::optional<Limitation>;

std::string_view obstacle_of(Attachment attachment) {
  switch (attachment) {
    case Attachment::static_program:
      return "it is linked statically";
    case Attachment::setuid_program:
      return "it is set-user-ID, set-group-ID or has file capabilities";
    case Attachment::sanitised_program:
      return "its sanitiser refuses to run behind a preloaded library";
    case Attachment::foreign_program:
      return "it is built for another machine or C library than the probe";
    default:
      return "it never loaded the probe, or could not write to the temporary folder";
  }
}

ProfileFinding probe_not_attached(const ProfileFacts& facts) {
  const Attachment attachment = facts.summary.attachment;
  const bool should_attach = attachment == Attachment::preloaded || attachment == Attachment::linked;
  if (should_attach && (facts.profile.processes.empty() || facts.sum(&ProcessSamples::images) > 0)) return {};
  return Limitation{"probe_not_attached",
                    fmt::format("The program itself was not sampled: {}.", obstacle_of(attachment)),
                    "Link the probe into it: target_link_libraries(<target> PRIVATE Assay::probe)."};
}

ProfileFinding timed_part_not_seen(const ProfileFacts& facts) {
  if (facts.sum(&ProcessSamples::images) == 0 || facts.sum(&ProcessSamples::calls) > 0) return {};
  return Limitation{"timed_part_not_seen",
                    "The probe saw no timed call end, so it could not tell them from set-up.",
                    "Register the target with assay_add_benchmarks or assay_add_callables, and rebuild it."};
}

ProfileFinding too_short(const ProfileFacts& facts) {
  const auto repetitions = static_cast<double>(facts.trace().repetitions);
  const double per_process = static_cast<double>(facts.trace().samples) / std::max(repetitions, 1.0);
  if (facts.summary.basis != ProfileBasis::time || facts.sum(&ProcessSamples::images) == 0 ||
      per_process >= kFewSamplesPerProcess) {
    return {};
  }
  return Limitation{
      "too_short_to_sample",
      fmt::format("A process ran long enough for only {:.1f} samples on average. Its start and its end "
                  "are under-sampled, however often it is repeated.",
                  per_process),
      "Give each process more work, or raise --rate. If it mostly waits, use --event wall-time."};
}

ProfileFinding few_samples(const ProfileFacts& facts) {
  if (facts.sum(&ProcessSamples::images) == 0 || facts.trace().samples >= kFewSamples) return {};
  return Limitation{"few_samples",
                    fmt::format("The profile has {}, so its shares and their order are rough.",
                                counted(facts.trace().samples, "sample")),
                    "Measure for longer, with --time or --pairs."};
}

ProfileFinding one_process(const ProfileFacts& facts) {
  const auto sampled = std::count_if(facts.profile.processes.begin(), facts.profile.processes.end(),
                                     [](const ProcessSamples& process) { return !process.stacks.empty(); });
  if (sampled != 1) return {};
  return Limitation{
      "one_profiled_process",
      "All samples come from one process, so the intervals of shares leave out variation between runs.",
      "Profile at least five processes, with --pairs."};
}

ProfileFinding fallback_engine(const ProfileFacts& facts) {
  const std::int64_t timer_threads = facts.sum(&ProcessSamples::timer_threads);
  const std::optional<std::string>& refusal = facts.profile.sampler.perf_refusal;
  if (!refusal && timer_threads == 0) return {};
  const std::string cause =
      refusal.value_or(fmt::format("{} could not open a perf event", counted(timer_threads, "thread")));
  return Limitation{
      "fallback_engine",
      fmt::format("CPU timers took the samples, at the kernel's tick rate at most, because {}.", cause),
      "Run `assay doctor`, which says what to change."};
}

ProfileFinding fixed_period(const ProfileFacts& facts) {
  if (facts.summary.jittered || !facts.summary.requested_rate_hz || facts.trace().samples == 0) return {};
  return Limitation{
      "aliasing_possible",
      "The sampling period could not be varied at random, so work that repeats in step with it may be "
      "over- or under-counted. The intervals do not cover this.",
      facts.summary.basis == ProfileBasis::time ? "Use the perf engine, which varies its period."
                                                : "Compare with a profile at another --rate."};
}

ProfileFinding rate_not_reached(const ProfileFacts& facts) {
  const std::optional<double> wanted = facts.summary.requested_rate_hz;
  const std::optional<double> achieved = facts.summary.sample_rate_hz;
  if (!wanted || !achieved || *achieved >= kLowestRateShare * *wanted) return {};
  return Limitation{
      "rate_not_reached",
      fmt::format("The sampler achieved {:.0f} Hz of the {:.0f} Hz asked for.", *achieved, *wanted),
      facts.summary.engine == SamplerEngine::timer
          ? "Timers fire at the kernel's tick rate at most. Use the perf engine, or measure for longer."
          : "Measure for longer, and see whether CPU time went unsampled."};
}

ProfileFinding lost_samples(const ProfileFacts& facts) {
  if (facts.trace().lost_samples == 0) return {};
  const std::int64_t for_room = facts.sum(&ProcessSamples::lost_to_full_trace);
  return Limitation{
      "lost_samples",
      fmt::format("{} lost beside the {} kept: {} for lack of room in the trace, {} in the kernel. They "
                  "need not be a fair selection.",
                  counted(facts.trace().lost_samples, "sample"), facts.trace().samples, for_room,
                  facts.trace().lost_samples - for_room),
      for_room > 0 ? "Free space in the temporary folder, or lower --rate." : "Set a lower --rate."};
}

ProfileFinding truncated_stacks(const ProfileFacts& facts) {
  const double share = facts.share_of_samples(facts.trace().truncated_stacks);
  if (1 - share >= kLowestCompleteShare) return {};
  return Limitation{
      "truncated_stacks",
      fmt::format("{:.1f}% of the stacks may lack callers, whose inclusive shares are then too low.",
                  100 * share),
      "Build with -fasynchronous-unwind-tables. Generated code, fibers and recursion beyond 1024 "
      "frames also end a stack."};
}

ProfileFinding unsampled_time(const ProfileFacts& facts) {
  const CpuAccount account = cpu_account(facts.profile);
  const auto total = static_cast<double>(account.total_ns());
  if (facts.trace().samples == 0 || account.unsampled_ns() <= kNotableShare * total) return {};
  std::string text =
      fmt::format("No sample stands for {:.0f}% of the CPU time", 100.0 * account.unsampled_ns() / total);
  if (account.kernel_ns > 0)
    text += fmt::format(" ({:.0f}% in the kernel)", 100.0 * account.kernel_ns / total);
  text += ". Shares are of the rest, and their intervals do not cover it.";
  const bool may_be_kernel = facts.summary.engine == SamplerEngine::perf &&
                             (account.kernel_ns > account.other_ns || !facts.trace().unsampled_kernel_cpu_ms);
  return Limitation{"unsampled_cpu_time", text,
                    may_be_kernel
                        ? "Use --engine timer, which charges kernel time to the code that asked for it."
                        : "Give each process more work than its start-up. Link Assay::probe into child "
                          "programs that are static, and let children keep their environment."};
}

ProfileFinding missed_threads(const ProfileFacts& facts) {
  if (facts.trace().missed_threads == 0) return {};
  return Limitation{
      "missed_threads",
      fmt::format("{} of {} could not be sampled.", facts.trace().missed_threads,
                  counted(facts.trace().threads, "thread")),
      "Raise the limits on open files and locked memory (ulimit -n, -l), or run fewer threads at once."};
}

ProfileFinding counter_skid(const ProfileFacts& facts) {
  if (facts.summary.precision.stack == Skid::precise) return {};
  return Limitation{
      "sample_skid",
      facts.summary.precision.address == Skid::precise
          ? "Each event's instruction is exact, but its callers were read a little later and may be "
            "those of other code. The intervals do not cover this."
          : "Each event is charged to an instruction some way after its cause, perhaps in another "
            "function. The intervals do not cover this.",
      "Trust large functions and their callers more than single lines."};
}

// The share of samples whose innermost code is `affected`, and the module with most of them.
template <class Predicate>
std::pair<double, std::string> self_share_where(const ProfileFacts& facts, Predicate affected) {
  const CpuProfile& profile = facts.profile;
  std::map<std::string, std::int64_t> hits_by_module;
  std::int64_t hits = 0;
  for (const StackTotal& total : stack_totals(profile)) {
    const std::vector<int>& frames = profile.stacks[total.stack].frames;
    const ProfileFrame& frame =
        profile.frames[is_waiting(profile, total.stack) && frames.size() > 1 ? frames[1] : frames[0]];
    if (!affected(frame)) continue;
    const std::string path = frame.module ? profile.modules[*frame.module].path : "generated code";
    hits_by_module[path.substr(path.rfind('/') + 1)] += total.hits;
    hits += total.hits;
  }
  const auto most = std::max_element(hits_by_module.begin(), hits_by_module.end(),
                                     [](const auto& a, const auto& b) { return a.second < b.second; });
  return {facts.share_of_samples(hits), most == hits_by_module.end() ? "" : most->first};
}

ProfileFinding missing_symbols(const ProfileFacts& facts) {
  const auto [share, module] =
      self_share_where(facts, [](const ProfileFrame& frame) { return !frame.named; });
  if (share <= kNotableShare) return {};
  return Limitation{"missing_symbols",
                    fmt::format("{:.0f}% of the samples are in code without names, most of them in {}.",
                                100 * share, module),
                    "Build it with -g and do not strip it, or install its debug symbols."};
}

ProfileFinding missing_lines(const ProfileFacts& facts) {
  const auto [share, module] =
      self_share_where(facts, [](const ProfileFrame& frame) { return frame.named && !frame.line; });
  if (share <= kNotableShare) return {};
  return Limitation{
      "missing_debug_info",
      fmt::format("{:.0f}% of the samples are in code without debug information, most of them in {}: "
                  "they have no source line, and inlined functions count as their callers.",
                  100 * share, module),
      "Build it with -g, which changes no machine code, or install its debug symbols."};
}

constexpr std::array kProfileRules{probe_not_attached, timed_part_not_seen, too_short,      few_samples,
                                   one_process,        fallback_engine,     fixed_period,   rate_not_reached,
                                   lost_samples,       truncated_stacks,    unsampled_time, missed_threads,
                                   counter_skid,       missing_symbols,     missing_lines};

}  // namespace

Limitations profile_limitations(const CpuProfile& profile) {
  const ProfileFacts facts{profile, summarise_profiler(profile)};
  Limitations found;
  for (const auto rule : kProfileRules) {
    if (ProfileFinding finding = rule(facts)) found.push_back(std::move(*finding));
  }
  return found;
}

}  // namespace assay
