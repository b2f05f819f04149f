#include "evidence/report/annotate/line_profile.hpp"

#include <algorithm>
#include <numeric>

#include "evidence/sections/change/charging.hpp"
#include "evidence/sections/cpu/share_interval.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {

double LineWeights::total() const { return std::accumulate(by_process.begin(), by_process.end(), 0.0); }

void LineWeights::add(const LineWeights& more) {
  self += more.self;
  by_process.resize(std::max(by_process.size(), more.by_process.size()));
  for (std::size_t i = 0; i < more.by_process.size(); ++i) by_process[i] += more.by_process[i];
  for (const auto& [callee, weight] : more.callees) callees[callee] += weight;
}

LineProfile::LineProfile(const CpuProfile& profile, bool counts_samples)
    : profile_(profile), counts_samples_(counts_samples && profile.sampler.event == SampledEvent::cpu_time) {
  check_profile(profile);
  std::map<std::pair<std::string, std::optional<std::string>>, std::size_t> numbers;
  for (const ProfileFrame& frame : profile.frames) {
    const auto [entry, is_new] = numbers.try_emplace({frame.function, frame.file}, functions_.size());
    if (is_new) functions_.push_back({frame.function, frame.file, is_own_code(profile, frame)});
    function_by_frame_.push_back(entry->second);
  }
  for (const StackTotal& total : stack_totals(profile)) {
    const double weight = counts_samples_ ? total.hits : total.weight;
    add_stack(profile.stacks[total.stack], weight);
    sampled_weight_ += weight;
    samples_ += total.hits;
  }
  for (const ProcessSamples& process : profile.processes) {
    const double unsampled = counts_samples_ ? 0 : cpu_account(profile, process).unsampled_ns();
    const auto& weights = counts_samples_ ? process.hits : process.weights;
    process_weights_.push_back(std::accumulate(weights.begin(), weights.end(), unsampled));
  }
}

std::size_t LineProfile::charged_depth(const ProfileStack& stack) const {
  const auto own = std::ranges::find_if(
      stack.frames, [&](int frame) { return functions_[function_by_frame_[frame]].is_own; });
  return own == stack.frames.end() ? 0 : own - stack.frames.begin();
}

void LineProfile::add_stack(const ProfileStack& stack, double weight) {
  std::set<std::size_t> seen;
  const ProfileFrame* host = nullptr;
  for (auto index = stack.frames.rbegin(); index != stack.frames.rend(); ++index) {
    const ProfileFrame& frame = profile_.frames[*index];
    SampledFunction& function = functions_[function_by_frame_[*index]];
    if (seen.insert(function_by_frame_[*index]).second) function.total += weight;
    if (!frame.inlined) host = &frame;
    if (host != nullptr && host->function != frame.function) function.inlined_into.insert(host->function);
  }
  functions_[function_by_frame_[stack.frames[charged_depth(stack)]]].self += weight;
  if (charged_depth(stack) > 0) functions_[function_by_frame_[stack.frames.front()]].self += weight;
}

FunctionLines LineProfile::lines_of(const SampledFunction& function) const {
  const auto is_its = [&](int frame) { return &functions_[function_by_frame_[frame]] == &function; };
  FunctionLines lines;
  std::vector<LineWeights*> line_by_stack(profile_.stacks.size());
  for (const StackTotal& total : stack_totals(profile_)) {
    const ProfileStack& stack = profile_.stacks[total.stack];
    const auto found = std::ranges::find_if(stack.frames, is_its);
    if (found == stack.frames.end()) continue;
    LineWeights& line = lines[std::max(profile_.frames[*found].line.value_or(0), 0)];
    line.by_process.resize(process_weights_.size());
    line_by_stack[total.stack] = &line;
    const double weight = counts_samples_ ? total.hits : total.weight;
    const std::size_t depth = found - stack.frames.begin();
    if (depth == 0 || depth == charged_depth(stack)) line.self += weight;
    if (depth == 0) continue;
    const ProfileFrame& callee = profile_.frames[stack.frames[depth - 1]];
    // The accessors of the standard library are part of the line, to whoever reads it.
    if (!callee.inlined || is_own_code(profile_, callee) || !profile_.frames[stack.frames[0]].inlined)
      line.callees[callee.function] += weight;
  }
  for (std::size_t number = 0; number < profile_.processes.size(); ++number) {
    const ProcessSamples& process = profile_.processes[number];
    for (std::size_t i = 0; i < process.stacks.size(); ++i) {
      if (LineWeights* line = line_by_stack[process.stacks[i]])
        line->by_process[number] += (counts_samples_ ? process.hits : process.weights)[i];
    }
  }
  return lines;
}

double LineProfile::whole_weight() const {
  return std::accumulate(process_weights_.begin(), process_weights_.end(), 0.0);
}

Estimate LineProfile::share_of(const LineWeights& weights) const {
  std::vector<double> parts = weights.by_process;
  parts.resize(process_weights_.size());
  return share_interval(parts, process_weights_, samples_, kNewestEdition);
}

}  // namespace assay
