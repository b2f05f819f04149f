// Which functions and lines deserve experiments. A target includes what it calls, so `main` would top every
// list. A caller is therefore taken only if the targets inside it leave much of its time uncovered: because
// that is spread thinly, or spent in code that others call too.
#include <algorithm>

#include "harness/profilers/causal_targets.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostChosenCodeTargets = 12;
constexpr double kSmallestCodeShare = 0.02;
constexpr double kFewestTargetSamples = 3;
constexpr double kLeastUncoveredPart = 0.25;
constexpr double kNearlyAll = 0.9;

using StackCounts = std::map<int, std::int64_t>;

struct CodeCandidate {
  ChosenTarget target;
  StackCounts stacks;
  double samples = 0;
  double own_samples = 0;  // with no other frame of the user's below it
  double depths = 0;
};

ChosenTarget code_target_at(const ProfileFrame& frame, TargetKind kind) {
  return {{{frame.function, source_line_of(frame)}, kind}, frame.file};
}

double shared_samples(const StackCounts& one, const StackCounts& other) {
  double shared = 0;
  for (const auto& [stack, count] : one) shared += other.contains(stack) ? count : 0;
  return shared;
}

std::vector<CodeCandidate> candidates_of_kind(const StackCounts& samples, const CausalNames& names,
                                              TargetKind kind) {
  std::map<std::pair<std::string, std::string>, CodeCandidate> by_name;
  for (const auto& [stack, count] : samples) {
    const auto frames = names.own_frames(stack);
    for (std::size_t depth = 0; depth < frames.size(); ++depth) {
      const ProfileFrame& frame = *frames[depth];
      const auto name = kind == TargetKind::line ? source_line_of(frame) : frame.function;
      if (!name) continue;
      CodeCandidate& candidate = by_name[{*name, frame.file.value_or("")}];
      if (candidate.stacks.empty()) candidate.target = code_target_at(frame, kind);
      if (!candidate.stacks.emplace(stack, count).second) continue;
      candidate.samples += count;
      candidate.own_samples += depth == 0 ? count : 0;
      candidate.depths += static_cast<double>(depth) * count;
    }
  }
  std::vector<CodeCandidate> candidates;
  candidates.reserve(by_name.size());
  for (auto& entry : by_name) candidates.push_back(std::move(entry.second));
  return candidates;
}

double uncovered_samples(const CodeCandidate& candidate, const std::vector<CodeCandidate>& taken) {
  StackCounts uncovered = candidate.stacks;
  for (const CodeCandidate& inner : taken) {
    if (shared_samples(inner.stacks, candidate.stacks) < kNearlyAll * inner.samples) continue;
    for (const auto& entry : inner.stacks) uncovered.erase(entry.first);
  }
  return shared_samples(uncovered, uncovered);
}

std::vector<CodeCandidate> without_mere_callers(std::vector<CodeCandidate> candidates, double least) {
  std::erase_if(candidates, [&](const CodeCandidate& each) { return each.samples < least; });
  std::stable_sort(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) {
    return std::pair(a.samples, a.depths) < std::pair(b.samples, b.depths);
  });
  std::vector<CodeCandidate> taken;
  for (CodeCandidate& candidate : candidates) {
    const double needed = std::max(least, kLeastUncoveredPart * candidate.samples);
    if (candidate.own_samples >= needed || uncovered_samples(candidate, taken) >= needed)
      taken.push_back(std::move(candidate));
  }
  return taken;
}

bool is_nearly(const StackCounts& one, const StackCounts& other) {
  return shared_samples(one, other) >=
         kNearlyAll * std::max(shared_samples(one, one), shared_samples(other, other));
}

// A line that is nearly all of its function would only repeat that function's experiments.
std::vector<CodeCandidate> worthy_candidates(const StackCounts& samples, const CausalNames& names) {
  const double least = std::max(kSmallestCodeShare * shared_samples(samples, samples), kFewestTargetSamples);
  auto worthy = without_mere_callers(candidates_of_kind(samples, names, TargetKind::function), least);
  for (CodeCandidate& line :
       without_mere_callers(candidates_of_kind(samples, names, TargetKind::line), least)) {
    const auto is_same = [&](const CodeCandidate& other) { return is_nearly(line.stacks, other.stacks); };
    if (std::none_of(worthy.begin(), worthy.end(), is_same)) worthy.push_back(std::move(line));
  }
  std::stable_sort(worthy.begin(), worthy.end(),
                   [](const auto& a, const auto& b) { return a.samples > b.samples; });
  return worthy;
}

void add_chosen_code(const StackCounts& samples, const CausalNames& names,
                     std::vector<ChosenTarget>& targets) {
  const std::vector<std::uint32_t> bits = target_bits(names, targets);
  std::vector<StackCounts> known;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (targets[i].facts.kind == TargetKind::wait) continue;
    StackCounts& stacks = known.emplace_back(samples);
    std::erase_if(stacks, [&](const auto& entry) { return (bits[entry.first] >> i & 1) == 0; });
  }
  for (CodeCandidate& candidate : worthy_candidates(samples, names)) {
    const auto is_same = [&](const StackCounts& stacks) { return is_nearly(candidate.stacks, stacks); };
    if (known.size() >= kMostChosenCodeTargets || std::any_of(known.begin(), known.end(), is_same)) continue;
    known.push_back(std::move(candidate.stacks));
    targets.push_back(std::move(candidate.target));
  }
}

void add_asked_code(const ProfileFrame& frame, const std::string& asked, std::vector<ChosenTarget>& targets) {
  const bool is_line = names_line(asked, frame);
  if (!is_line && !names_function(asked, frame.function)) return;
  ChosenTarget target = code_target_at(frame, is_line ? TargetKind::line : TargetKind::function);
  target.facts.asked_as = asked;
  const auto is_same = [&](const ChosenTarget& other) {
    return other.facts.kind == target.facts.kind && other.holds(frame);
  };
  if (targets.size() < probe::kMostTargets && std::none_of(targets.begin(), targets.end(), is_same))
    targets.push_back(std::move(target));
}

}  // namespace

void add_code_targets(const CausalTraces& traces, const CausalNames& names,
                      const std::vector<std::string>& asked, std::vector<ChosenTarget>& targets) {
  const StackCounts samples = samples_by_stack(traces);
  if (asked.empty()) return add_chosen_code(samples, names, targets);
  std::set<const ProfileFrame*> seen;
  for (const auto& entry : samples) {
    for (const ProfileFrame* frame : names.frames(entry.first)) {
      if (!seen.insert(frame).second) continue;
      for (const std::string& text : asked) add_asked_code(*frame, text, targets);
    }
  }
}

}  // namespace assay
