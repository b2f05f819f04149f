// The flame graphs of CPU profiles. Each has the basis of the table that stands above it.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "evidence/base/units.hpp"
#include "evidence/report/html/flame_tree.hpp"
#include "evidence/report/html/html_sections.hpp"
#include "evidence/report/own_frames.hpp"
#include "evidence/sections/change/function_matching.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

// As in the record's attribution: the samples alone, with overloads apart.
void add_graph_of_shares(CasePage& page, const CpuProfile& profile) {
  const Record& record = page.evidence.record;
  check_profile(profile);
  std::vector<double> weights(profile.stacks.size());
  for (const StackTotal& total : stack_totals(profile)) {
    weights[total.stack] =
        static_cast<double>(profile.sampler.event == SampledEvent::cpu_time ? total.hits : total.weight);
  }
  CallStacks stacks = profile;
  hide_assay_frames(stacks);
  for (ProfileFrame& frame : stacks.frames) frame.function += frame.parameters.value_or("");
  FlameTree tree;
  tree.add(stacks, weights);
  if (!tree.has_weight_in(Arm::subject)) return;
  page.add("flame", record.comparison ? "Flame graph of the candidate" : "Flame graph",
           (record.profiler ? profile_basis(record) + " " : "") + "Callers are above their callees.",
           tree.to_members(page.most_flame_nodes, page.names));
}

void rename_functions(const std::map<std::string, std::string>& new_names, CallStacks& profile) {
  for (ProfileFrame& frame : profile.frames) {
    if (const auto found = new_names.find(frame.function); found != new_names.end())
      frame.function = found->second;
  }
}

// As in the record's change attribution: with the time that no sample stands for, and scaled to what the
// pairs measured. Without one, the weights are divided by the calls that they cover.
void add_arm_to_tree(const Evidence& evidence, Arm arm, const CommonNames& common, FlameTree& tree) {
  const auto& change = evidence.record.change_attribution;
  CpuProfile whole = whole_profile(*evidence.observations.arms[arm].cpu_profile);
  hide_assay_frames(whole);
  rename_functions(common[arm], whole);
  const ProcessSamples& samples = whole.processes.front();
  const double total = std::accumulate(samples.weights.begin(), samples.weights.end(), 0.0);
  const double scale =
      change && total > 0
          ? (change->baseline_ns + (arm == Arm::subject ? change->change_ns.estimate : 0)) / total
          : 1 / std::max(static_cast<double>(samples.calls), 1.0);
  std::vector<double> weights(whole.stacks.size());
  for (std::size_t i = 0; i < samples.stacks.size(); ++i)
    weights[samples.stacks[i]] = static_cast<double>(samples.weights[i]) * scale;
  tree.add(whole, weights, arm);
}

std::string differential_basis(const Record& record, const CpuProfile& profile) {
  const auto moves = shown_change(record, 0, MovesShown::largest);
  if (!moves) {
    const bool counts_calls =
        std::ranges::any_of(profile.processes, [](const ProcessSamples& each) { return each.calls > 1; });
    return fmt::format("Width is {} per {}, as sampled in unpaired processes; it is not the measured change.",
                       name_of(profile.sampler.event), counts_calls ? "call" : "process");
  }
  const ChangeAttribution& change = *record.change_attribution;
  const std::string before = format_ns(change.baseline_ns);
  const std::string after = format_ns(change.baseline_ns + change.change_ns.estimate);
  if (moves->basis.empty() && before == format_ns(moves->times_ns.reference) &&
      after == format_ns(moves->times_ns.subject))
    return "Width is a function's part of the times above, with its callees.";
  return fmt::format(
      "Width is a function's part of the {} time, with its callees. That is {} and {} in all, "
      "and not what heads the case.",
      change.event == SampledEvent::cpu_time ? "CPU" : "wall", before, after);
}

// Shares would mislead: a function's share rises when the others get faster.
void add_differential_graph(CasePage& page, const CpuProfile& candidate) {
  const Observations& observations = page.evidence.observations;
  const CommonNames common =
      common_names(*observations.arms.reference.cpu_profile, candidate,
                   observations.compared_functions.value_or(std::vector<ComparedFunction>{}));
  FlameTree tree;
  for (const Arm arm : kArms) add_arm_to_tree(page.evidence, arm, common, tree);
  if (!tree.has_weight_in(Arm::subject)) return;
  json::Object members = tree.to_members(page.most_flame_nodes, page.names);
  members.emplace_back("unit", is_time(candidate.sampler.event) ? "ns" : "count");
  members.emplace_back("differential", true);
  page.add("flame", "Differential flame graph",
           differential_basis(page.evidence.record, candidate) +
               " Colour is its change; pale colours may be sampling noise.",
           std::move(members));
}

}  // namespace

void add_cpu_flame_graphs(CasePage& page) {
  const auto& arms = page.evidence.observations.arms;
  const Record& record = page.evidence.record;
  if (!arms.subject.cpu_profile) {
    // Raw files that do not verify are not read at all.
    if (record.profiler && page.evidence.observations.experiment() != nullptr)
      page.add("note", "Flame graph", "The trace is withheld, so there is none.", {});
    return;
  }
  if (!record.change_attribution || !arms.reference.cpu_profile)
    add_graph_of_shares(page, *arms.subject.cpu_profile);
  if (arms.reference.cpu_profile) add_differential_graph(page, *arms.subject.cpu_profile);
}

}  // namespace assay
