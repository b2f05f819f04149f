#include "evidence/sections/cpu/profile_limitations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/sections/cpu/profiler_summary.hpp"
#include "evidence/sections/cpu/unread_debug_info.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

struct ProfileFacts {
  const CpuProfile& profile;
  ProfilerSummary summary;
  const LimitationThresholds& notable;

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

ProfileFinding probe_not_attached(const ProfileFacts& facts) {
  const Attachment attachment = facts.summary.attachment;
  const bool should_attach = attachment == Attachment::preloaded || attachment == Attachment::linked;
  if (should_attach && (facts.profile.processes.empty() || facts.sum(&ProcessSamples::images) > 0)) return {};
  return Limitation("probe_not_attached", {{"attachment", attachment}});
}

ProfileFinding timed_part_not_seen(const ProfileFacts& facts) {
  if (facts.sum(&ProcessSamples::images) == 0 || facts.sum(&ProcessSamples::calls) > 0) return {};
  return Limitation("timed_part_not_seen");
}

ProfileFinding too_short(const ProfileFacts& facts) {
  const auto repetitions = static_cast<double>(facts.trace().repetitions);
  const double per_process = static_cast<double>(facts.trace().samples) / std::max(repetitions, 1.0);
  if (facts.summary.basis != ProfileBasis::time || facts.sum(&ProcessSamples::images) == 0 ||
      per_process >= facts.notable.few_samples_per_process) {
    return {};
  }
  return Limitation("too_short_to_sample", {{"samples", per_process}});
}

ProfileFinding few_samples(const ProfileFacts& facts) {
  if (facts.sum(&ProcessSamples::images) == 0 || facts.trace().samples >= facts.notable.few_samples)
    return {};
  return Limitation("few_samples", {{"samples", facts.trace().samples}});
}

ProfileFinding one_process(const ProfileFacts& facts) {
  const auto sampled = std::count_if(facts.profile.processes.begin(), facts.profile.processes.end(),
                                     [](const ProcessSamples& process) { return !process.stacks.empty(); });
  if (sampled != 1) return {};
  return Limitation("one_profiled_process");
}

ProfileFinding fallback_engine(const ProfileFacts& facts) {
  const std::int64_t timer_threads = facts.sum(&ProcessSamples::timer_threads);
  const std::optional<std::string>& refusal = facts.profile.sampler.perf_refusal;
  if (!refusal && timer_threads == 0) return {};
  return Limitation("fallback_engine", {{"refusal", refusal}, {"threads", timer_threads}});
}

ProfileFinding fixed_period(const ProfileFacts& facts) {
  if (facts.summary.jittered || !facts.summary.requested_rate_hz || facts.trace().samples == 0) return {};
  return Limitation("aliasing_possible", {{"by_time", facts.summary.basis == ProfileBasis::time}});
}

ProfileFinding rate_not_reached(const ProfileFacts& facts) {
  const std::optional<double> wanted = facts.summary.requested_rate_hz;
  const std::optional<double> achieved = facts.summary.sample_rate_hz;
  if (!wanted || !achieved || *achieved >= facts.notable.lowest_rate_share * *wanted) return {};
  return Limitation("rate_not_reached",
                    {{"achieved_hz", achieved}, {"requested_hz", wanted}, {"engine", facts.summary.engine}});
}

ProfileFinding lost_samples(const ProfileFacts& facts) {
  if (facts.trace().lost_samples == 0) return {};
  const std::int64_t for_room = facts.sum(&ProcessSamples::lost_to_full_trace);
  return Limitation("lost_samples", {{"lost", facts.trace().lost_samples},
                                     {"kept", facts.trace().samples},
                                     {"for_room", for_room},
                                     {"in_kernel", facts.trace().lost_samples - for_room},
                                     {"trace_was_full", for_room > 0}});
}

ProfileFinding truncated_stacks(const ProfileFacts& facts) {
  const double share = facts.share_of_samples(facts.trace().truncated_stacks);
  if (1 - share >= facts.notable.lowest_complete_share) return {};
  return Limitation("truncated_stacks", {{"percent", 100 * share}});
}

ProfileFinding unsampled_time(const ProfileFacts& facts) {
  const CpuAccount account = cpu_account(facts.profile);
  const auto total = static_cast<double>(account.total_ns());
  if (facts.trace().samples == 0 || account.unsampled_ns() <= facts.notable.notable_share * total) return {};
  const auto kernel_percent =
      account.kernel_ns > 0 ? std::optional(100.0 * account.kernel_ns / total) : std::nullopt;
  const bool may_be_kernel = facts.summary.engine == SamplerEngine::perf &&
                             (account.kernel_ns > account.other_ns || !facts.trace().unsampled_kernel_cpu_ms);
  return Limitation("unsampled_cpu_time", {{"percent", 100.0 * account.unsampled_ns() / total},
                                           {"kernel_percent", kernel_percent},
                                           {"may_be_kernel", may_be_kernel}});
}

ProfileFinding missed_threads(const ProfileFacts& facts) {
  if (facts.trace().missed_threads == 0) return {};
  return Limitation("missed_threads",
                    {{"missed", facts.trace().missed_threads}, {"threads", facts.trace().threads}});
}

ProfileFinding counter_skid(const ProfileFacts& facts) {
  if (facts.summary.precision.stack == Skid::precise) return {};
  return Limitation("sample_skid", {{"address_is_exact", facts.summary.precision.address == Skid::precise}});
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
      self_share_where(facts, [](const ProfileFrame& frame) { return !frame.named && !frame.debug_gap; });
  if (share <= facts.notable.notable_share) return {};
  return Limitation("missing_symbols", {{"percent", 100 * share}, {"module", module}});
}

ProfileFinding missing_lines(const ProfileFacts& facts) {
  const auto [share, module] = self_share_where(
      facts, [](const ProfileFrame& frame) { return frame.named && !frame.line && !frame.debug_gap; });
  if (share <= facts.notable.notable_share) return {};
  return Limitation("missing_debug_info", {{"percent", 100 * share}, {"module", module}});
}

ProfileFinding unread_lines(const ProfileFacts& facts) {
  std::vector<std::int64_t> hits(facts.profile.stacks.size());
  for (const StackTotal& total : stack_totals(facts.profile)) hits[total.stack] = total.hits;
  return unread_debug_info(facts.profile, hits, facts.notable);
}

constexpr std::array kProfileRules{probe_not_attached, timed_part_not_seen, too_short,      few_samples,
                                   one_process,        fallback_engine,     fixed_period,   rate_not_reached,
                                   lost_samples,       truncated_stacks,    unsampled_time, missed_threads,
                                   counter_skid,       missing_symbols,     missing_lines,  unread_lines};

}  // namespace

Limitations profile_limitations(const CpuProfile& profile, const Edition& edition) {
  const ProfileFacts facts{profile, summarise_profiler(profile), edition.notable};
  Limitations found;
  for (const auto rule : kProfileRules) {
    if (ProfileFinding finding = rule(facts)) found.push_back(std::move(*finding));
  }
  return found;
}

}  // namespace assay
