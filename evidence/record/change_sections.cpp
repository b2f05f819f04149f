#include "evidence/record/change_sections.hpp"

#include <cmath>

#include "evidence/sections/change/call_time.hpp"
#include "evidence/sections/change/change_limitations.hpp"
#include "evidence/sections/change/change_line.hpp"

namespace assay {
namespace {

void add_attribution(const Observations& observations, const Edition& edition, Record& record) {
  const auto& baseline = observations.arms.reference.cpu_profile;
  const auto& candidate = observations.arms.subject.cpu_profile;
  if (!baseline || !candidate) return;
  const SampledEvent event = candidate->sampler.event;
  const auto time = call_time_of(observations, *record.comparison, event, edition);
  if (!time) return;
  const auto compared = observations.compared_functions.value_or(std::vector<ComparedFunction>{});
  record.change_attribution = attribute_change(*baseline, *candidate, *time, compared, edition);
  if (!record.change_attribution) return;

  ChangeAttribution& attribution = *record.change_attribution;
  attribution.sampling = observations.comparison->change_sampling;
  if (attribution.look_at) make_repository_relative(observations.identity, *attribution.look_at);
  const auto off_cpu_ns = change_off_cpu_ns(observations, *record.comparison, event, *time, edition);
  if (!off_cpu_ns) return add_change_limitations(attribution, compared, record.limitations);
  record.limitations.push_back(Limitation("change_off_cpu", {{"change_ns", std::abs(*off_cpu_ns)}}));
  if (edition.former.changes_go_by_name) return;
  attribution.accounted_for = true;
  attribution.look_at.reset();
}

// Other limitations say why there are no samples, or why sampling broke off.
std::optional<Limitation> change_unexplained(const ChangeSampling& sampling, const Record& record) {
  const auto& attribution = record.change_attribution;
  const bool had_no_time = sampling.duration_s <= 0;
  const bool is_unexplained = attribution ? attribution->accounted_for == false : had_no_time;
  if (sampling.ending != SamplingEnd::time_up || !is_unexplained) return std::nullopt;
  return Limitation("change_unexplained",
                    {{"limit_ns", sampling.limit_s * 1e9}, {"had_no_time", had_no_time}});
}

}  // namespace

void add_change_sections(const Observations& observations, const Edition& edition, Record& record) {
  if (observations.main().build && observations.baseline().build)
    record.build_differences = build_differences(observations, edition);
  if (!record.comparison) return;
  add_attribution(observations, edition, record);
  if (const auto& sampling = observations.comparison->change_sampling) {
    if (auto limitation = change_unexplained(*sampling, record))
      record.limitations.push_back(std::move(*limitation));
  }
}

}  // namespace assay
