// Which functions and lines deserve experiments. A target includes what it calls, so `main` would top every
// list. A caller is therefore taken only if the targets inside it leave much of its time uncovered: because
// that is spread thinly, or spent in code that others call too.
#include <algorithm>

#include "harness/profilers/causal/causal_targets.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostChosenCodeTargets = 12;
constexpr double kSmallestCodeShare = 0.02;
constexpr double kFewestTargetSamples = 4;
constexpr double kLeastUncoveredPart = 0.25;
constexpr double kNearlyAll = 0.9;

using StackCounts = std::map<int, std::int64_t>;

struct CodeCandidate {
  ChosenTarget target;
  StackCounts stacks;
  double samples = 0;
  double own_samples = 0;             // with no other frame of the user's below it
  std::map<int, std::size_t> depths;  // by stack
  double total_depth = 0;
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
      candidate.depths[stack] = depth;
      candidate.total_depth += static_cast<double>(depth) * count;
    }
  }
  std::vector<CodeCandidate> candidates;
  candidates.reserve(by_name.size());
  for (auto& entry : by_name) candidates.push_back(std::move(entry.second));
  return candidates;
}

bool is_nearly(const StackCounts& one, const StackCounts& other) {
  return shared_samples(one, other) >=
         kNearlyAll * std::max(shared_samples(one, one), shared_samples(other, other));
}

double samples_to_matter(const CodeCandidate& candidate, double least) {
  return std::max(least, kLeastUncoveredPart * candidate.samples);
}

StackCounts uncovered_stacks(const CodeCandidate& candidate, const std::vector<CodeCandidate>& taken) {
  StackCounts uncovered = candidate.stacks;
  for (const CodeCandidate& inner : taken) {
    if (shared_samples(inner.stacks, candidate.stacks) < kNearlyAll * inner.samples) continue;
    for (const auto& entry : inner.stacks) uncovered.erase(entry.first);
  }
  return uncovered;
}

// Such as the loop that several threads run. Its callers tell only which thread it was.
bool only_adds_up_others(const CodeCandidate& candidate, const std::vector<CodeCandidate>& hot,
                         double least) {
  const StackCounts uncovered = uncovered_stacks(candidate, hot);
  const auto is_same = [&](const CodeCandidate& other) { return is_nearly(candidate.stacks, other.stacks); };
  return shared_samples(uncovered, uncovered) < samples_to_matter(candidate, least) &&
         std::none_of(hot.begin(), hot.end(), is_same);
}

// The candidates of one kind that have enough samples, smallest and innermost first.
struct SortedCandidates {
  std::vector<CodeCandidate> hot;  // by their own samples
  std::vector<CodeCandidate> callers;
};

SortedCandidates sort_candidates(std::vector<CodeCandidate> candidates, double least) {
  std::stable_sort(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) {
    return std::pair(a.samples, a.total_depth) < std::pair(b.samples, b.total_depth);
  });
  SortedCandidates sorted;
  for (CodeCandidate& each : candidates) {
    if (each.samples < least) continue;
    (each.own_samples >= samples_to_matter(each, least) ? sorted.hot : sorted.callers)
        .push_back(std::move(each));
  }
  return sorted;
}

// By stack, the depth of the innermost function that only adds up others.
std::map<int, std::size_t> depths_of_sums(const SortedCandidates& functions, double least) {
  std::map<int, std::size_t> depths;
  for (const CodeCandidate& caller : functions.callers) {
    if (only_adds_up_others(caller, functions.hot, least))
      depths.insert(caller.depths.begin(), caller.depths.end());
  }
  return depths;
}

std::vector<CodeCandidate> without_mere_callers(SortedCandidates candidates,
                                                const std::map<int, std::size_t>& sums, double least) {
  std::vector<CodeCandidate> taken = std::move(candidates.hot);
  for (CodeCandidate& caller : candidates.callers) {
    StackCounts uncovered = uncovered_stacks(caller, taken);
    std::erase_if(uncovered, [&](const auto& entry) {
      return sums.contains(entry.first) && sums.at(entry.first) < caller.depths.at(entry.first);
    });
    if (shared_samples(uncovered, uncovered) >= samples_to_matter(caller, least))
      taken.push_back(std::move(caller));
  }
  return taken;
}

// A line that is nearly all of its function would only repeat that function's experiments.
std::vector<CodeCandidate> worthy_candidates(const StackCounts& samples, const CausalNames& names) {
  const double least = std::max(kSmallestCodeShare * shared_samples(samples, samples), kFewestTargetSamples);
  SortedCandidates functions =
      sort_candidates(candidates_of_kind(samples, names, TargetKind::function), least);
  SortedCandidates lines = sort_candidates(candidates_of_kind(samples, names, TargetKind::line), least);
  const auto sums = depths_of_sums(functions, least);
  auto worthy = without_mere_callers(std::move(functions), sums, least);
  for (CodeCandidate& line : without_mere_callers(std::move(lines), sums, least)) {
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
