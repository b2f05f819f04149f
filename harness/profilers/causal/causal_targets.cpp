#include "harness/profilers/causal/causal_targets.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

void update_code_facts(const std::map<int, std::int64_t>& samples, const CausalNames& names,
                       ChosenTarget& target) {
  target.facts.samples = 0;
  std::map<std::string, std::int64_t> by_line;
  for (const auto& [stack, count] : samples) {
    const auto frames = names.frames(stack);
    const auto held =
        std::find_if(frames.begin(), frames.end(), [&](const auto* frame) { return target.holds(*frame); });
    if (held == frames.end()) continue;
    target.facts.samples += count;
    if (const auto line = source_line_of(**held)) by_line[*line] += count;
  }
  const auto hottest = std::max_element(by_line.begin(), by_line.end(),
                                        [](const auto& a, const auto& b) { return a.second < b.second; });
  if (hottest != by_line.end()) target.facts.source = hottest->first;
}

}  // namespace

bool ChosenTarget::holds(const ProfileFrame& frame) const {
  if (facts.kind == TargetKind::wait || frame.file != file) return false;
  return facts.kind == TargetKind::line ? source_line_of(frame) == facts.source
                                        : frame.function == facts.symbol;
}

std::map<int, std::int64_t> samples_by_stack(const CausalTraces& traces) {
  std::map<int, std::int64_t> samples;
  for (const auto& site : traces.sites) {
    for (const auto& role : site.second) {
      for (const auto& [stack, count] : role.second.by_stack) samples[stack] += count;
    }
  }
  return samples;
}

void update_targets(const CausalTraces& traces, const CausalNames& names,
                    const std::vector<std::string>& asked, std::vector<ChosenTarget>& targets) {
  update_wait_targets(traces, names, asked, targets);
  add_code_targets(traces, names, asked, targets);
  const auto samples = samples_by_stack(traces);
  for (ChosenTarget& target : targets) {
    if (target.facts.kind != TargetKind::wait) update_code_facts(samples, names, target);
  }
}

std::vector<std::uint32_t> target_bits(const CausalNames& names, const std::vector<ChosenTarget>& targets) {
  std::map<const ProfileFrame*, std::uint32_t> by_frame;
  std::vector<std::uint32_t> bits(names.stack_count());
  for (std::size_t stack = 0; stack < bits.size(); ++stack) {
    for (const ProfileFrame* frame : names.frames(static_cast<int>(stack))) {
      const auto [entry, is_new] = by_frame.try_emplace(frame, 0);
      for (std::size_t i = 0; is_new && i < targets.size(); ++i)
        entry->second |= targets[i].holds(*frame) ? 1U << i : 0;
      bits[stack] |= entry->second;
    }
  }
  return bits;
}

bool names_function(std::string_view asked, std::string_view function) {
  if (asked.empty()) return false;
  for (auto at = function.find(asked); at != std::string_view::npos; at = function.find(asked, at + 1)) {
    const std::string_view before = function.substr(0, at);
    const std::string_view after = function.substr(at + asked.size());
    const bool is_argument =
        std::count(before.begin(), before.end(), '(') + std::count(before.begin(), before.end(), '<') >
        std::count(before.begin(), before.end(), ')') + std::count(before.begin(), before.end(), '>');
    const bool starts_name = before.empty() || before.ends_with("::") || before.ends_with(' ');
    const bool ends_name = after.empty() || contains("(<[ ", after.substr(0, 1));
    const bool is_scope = contains(replace_all(after, "(anonymous namespace)", ""), ")::");
    if (starts_name && ends_name && !is_argument && !is_scope) return true;
  }
  return false;
}

bool names_line(std::string_view asked, const ProfileFrame& frame) {
  const auto line = source_line_of(frame);
  return line && (*line == asked || line->ends_with("/" + std::string(asked)));
}

}  // namespace assay
