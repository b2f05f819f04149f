#include "harness/provenance/code_comparison.hpp"

#include <algorithm>

#include "evidence/sections/change/own_calls.hpp"
#include "evidence/sections/cpu/weights.hpp"
#include "harness/provenance/source_comparison.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostComparedFunctions = 200;
// objdump reads a program's whole symbol table for each.
constexpr std::size_t kMostDisassembledFunctions = 40;

std::vector<std::string> most_sampled_functions(const Observations& observations) {
  std::map<std::string, std::int64_t> hits;
  for (const CpuProfile* profile :
       {&*observations.arms.reference.cpu_profile, &*observations.arms.subject.cpu_profile}) {
    for (const StackTotal& total : stack_totals(*profile)) {
      for (const int index : profile->stacks[total.stack].frames) {
        const ProfileFrame& frame = profile->frames[index];
        if (frame.named && is_own_code(*profile, frame)) hits[frame.function] += total.hits;
      }
    }
  }
  std::vector<std::string> functions;
  functions.reserve(hits.size());
  for (const auto& [function, count] : hits) functions.push_back(function);
  std::stable_sort(functions.begin(), functions.end(),
                   [&](const auto& a, const auto& b) { return hits[a] > hits[b]; });
  functions.resize(std::min(functions.size(), kMostComparedFunctions));
  return functions;
}

// For a function that only one arm sampled. Without a symbol in either, it may just be inlined everywhere.
std::optional<bool> is_defined_in_both(const std::string& function, const PerArm<SampledArm>& arms) {
  if (arms.reference.has_sampled(function) == arms.subject.has_sampled(function)) return std::nullopt;
  const Arm arm = arms.subject.has_sampled(function) ? Arm::subject : Arm::reference;
  if (arms[other(arm)].code_of(function) != nullptr) return true;
  return arms[arm].code_of(function) != nullptr ? std::optional(false) : std::nullopt;
}

}  // namespace

void compare_sampled_code(Observations& observations) {
  if (!observations.arms.subject.cpu_profile || !observations.arms.reference.cpu_profile) return;
  const PerArm<SampledArm> arms{{*observations.arms.reference.cpu_profile, observations.baseline().build},
                                {*observations.arms.subject.cpu_profile, observations.main().build}};
  std::vector<ComparedFunction> compared;
  std::size_t with_code = 0;
  for (const auto& function : most_sampled_functions(observations)) {
    ComparedFunction& row = compared.emplace_back(
        ComparedFunction{.symbol = function, .defined_in_both = is_defined_in_both(function, arms)});
    const FunctionCode* before = arms.reference.code_of(function);
    const FunctionCode* after = arms.subject.code_of(function);
    if (before == nullptr || after == nullptr) continue;
    row.same_instructions =
        have_same_instructions(*before, *after, ++with_code <= kMostDisassembledFunctions);
    row.alignment_differs = differ_in_alignment(*before, *after);
  }
  compare_sources(arms, compared);
  std::erase_if(compared, [](const ComparedFunction& row) {
    return !row.source_touched && !row.same_instructions && !row.defined_in_both;
  });
  observations.compared_functions = std::move(compared);
}

}  // namespace assay
