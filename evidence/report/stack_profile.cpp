#include "evidence/report/stack_profile.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/heap_cases.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

StackQuantity weight_quantity(SampledEvent event) {
  if (event == SampledEvent::cpu_time) return {"cpu", "nanoseconds"};
  if (event == SampledEvent::wall_time) return {"wall", "nanoseconds"};
  return {std::string(name_of(event)), "count"};
}

StackProfile from_cpu_profile(const std::string& name, const CpuProfile& profile) {
  CpuProfile whole = whole_profile(profile);
  const ProcessSamples samples = std::move(whole.processes.front());
  StackProfile result{.name = name,
                      .named = std::move(whole),
                      .quantities = {{"samples", "count"}, weight_quantity(profile.sampler.event)},
                      .weight = 1,
                      // As the record's shares: by samples where they all stand for the same.
                      .folded = profile.sampler.event == SampledEvent::cpu_time ? 0U : 1U,
                      .duration_ns = samples.wall_ns};
  for (std::size_t i = 0; i < samples.stacks.size(); ++i) {
    result.rows.push_back({samples.stacks[i], {samples.hits[i], samples.weights[i]}});
  }
  return result;
}

std::vector<StackProfile> cpu_stack_profiles(const Report& report, const ReportOptions& options) {
  std::vector<StackProfile> profiles;
  for (const Evidence& evidence : report.cases) {
    const Observations& seen = evidence.observations;
    const auto& profile = seen.arms[options.arm].cpu_profile;
    if (profile) profiles.push_back(from_cpu_profile(seen.workload.name, *profile));
  }
  if (profiles.empty()) {
    throw Error(
        "this evidence holds no profile{}: none was taken, or its trace was withheld. Measure with --profile "
        "cpu.",
        options.arm == Arm::subject ? "" : " of a baseline");
  }
  return profiles;
}

}  // namespace

std::string format_plain_number(double value) {
  std::string text = fmt::format("{:.{}f}", value, value < 0.01 ? 12 : 6);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::vector<StackProfile> stack_profiles(const Report& report, const ReportOptions& options) {
  std::vector<StackProfile> profiles = shows_heap(report, options) ? heap_stack_profiles(report, options)
                                                                   : cpu_stack_profiles(report, options);
  for (const StackProfile& profile : profiles) {
    if (profile.quantities == profiles.front().quantities) continue;
    throw Error("the profiles of {} and {} count different things; report one record at a time",
                printable(profiles.front().name), printable(profile.name));
  }
  return profiles;
}

}  // namespace assay
