#include "harness/profilers/causal/causal_waits.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/profilers/causal/causal_targets.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostChosenWaitTargets = 6;
constexpr double kSmallestWaitShare = 0.02;
constexpr double kLeastOutsidePart = 0.8;
// A wait that spans whole experiments, as of a main thread that sleeps while others work, cannot be tried.
constexpr std::int64_t kFewestWaitsPerProcess = 3;

using PlaceKey = std::pair<std::string, std::optional<std::string>>;

std::optional<CodePlace> place_of_site(const CausalTraces& traces, const CausalNames& names, SiteKey site) {
  const auto stack = traces.site_stacks.find(site);
  return stack == traces.site_stacks.end() ? std::nullopt : std::optional(names.place_of(stack->second));
}

CodePlace place_of_wait(const CausalTraces& traces, const CausalNames& names, const WaitId& wait) {
  CodePlace place = place_of_site(traces, names, wait.site).value_or(CodePlace{"[unknown]"});
  if (!wait.mark.empty()) place.symbol = valid_utf8(wait.mark);
  return place;
}

// Among the samples of one role, at one site or at all.
std::optional<CodePlace> hottest_place(const CausalTraces& traces, const CausalNames& names,
                                       std::uint32_t role, std::optional<SiteKey> site) {
  std::map<std::string, std::int64_t> by_function;
  std::map<PlaceKey, std::int64_t> by_line;
  for (const auto& [key, roles] : traces.sites) {
    if (key != site.value_or(key) || !roles.contains(role)) continue;
    for (const auto& [stack, count] : roles.at(role).by_stack) {
      const CodePlace place = names.place_of(stack);
      by_function[place.symbol] += count;
      by_line[{place.symbol, place.source}] += count;
    }
  }
  const auto hottest = std::max_element(by_line.begin(), by_line.end(), [&](const auto& a, const auto& b) {
    return std::pair(by_function[a.first.first], a.second) < std::pair(by_function[b.first.first], b.second);
  });
  if (hottest == by_line.end()) return std::nullopt;
  return CodePlace{hottest->first.first, hottest->first.second};
}

struct WaitCandidate {
  ChosenTarget target;
  std::map<WaitKind, std::int64_t> outside_ns;
  std::int64_t all_ns = 0;
  std::int64_t count = 0;
};

std::optional<std::string> asked_as(const CausalTraces& traces, const CausalNames& names, const WaitId& wait,
                                    const std::vector<std::string>& asked) {
  const auto stack = traces.site_stacks.find(wait.site);
  for (const std::string& text : asked) {
    if (!wait.mark.empty() && text == wait.mark) return text;
    if (stack == traces.site_stacks.end()) continue;
    for (const ProfileFrame* frame : names.frames(stack->second)) {
      if (names_function(text, frame->function) || names_line(text, *frame)) return text;
    }
  }
  return std::nullopt;
}

std::vector<WaitCandidate> wait_candidates(const CausalTraces& traces, const CausalNames& names,
                                           const std::vector<std::string>& asked) {
  std::map<PlaceKey, WaitCandidate> by_place;
  for (const auto& [wait, sum] : traces.undelayed.waits) {
    const auto asked_text = asked_as(traces, names, wait, asked);
    if (!asked.empty() && !asked_text) continue;
    const CodePlace place = place_of_wait(traces, names, wait);
    WaitCandidate& candidate = by_place[{place.symbol, place.source}];
    candidate.target.facts = {place, TargetKind::wait, std::nullopt, asked_text};
    candidate.target.wait_sites.insert(wait.site);
    if (!is_ended_by_thread(wait.kind)) candidate.outside_ns[wait.kind] += sum.waited_ns;
    candidate.all_ns += sum.waited_ns;
    candidate.count += sum.count;
  }
  std::vector<WaitCandidate> candidates;
  for (auto& entry : by_place) {
    WaitCandidate& candidate = entry.second;
    TargetFacts& facts = candidate.target.facts;
    for (const auto& [kind, waited_ns] : candidate.outside_ns) {
      if (!facts.wait || waited_ns > candidate.outside_ns.at(*facts.wait)) facts.wait = kind;
      facts.waited_ns += waited_ns;
    }
    if (facts.wait && facts.waited_ns >= kLeastOutsidePart * candidate.all_ns)
      candidates.push_back(std::move(candidate));
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const auto& a, const auto& b) { return a.all_ns > b.all_ns; });
  return candidates;
}

}  // namespace

void update_wait_targets(const CausalTraces& traces, const CausalNames& names,
                         const std::vector<std::string>& asked, std::vector<ChosenTarget>& targets) {
  const auto is_wait = [](const ChosenTarget& target) { return target.facts.kind == TargetKind::wait; };
  for (WaitCandidate& candidate : wait_candidates(traces, names, asked)) {
    const CodePlace& place = candidate.target.facts;
    const auto known = std::find_if(targets.begin(), targets.end(), [&](const ChosenTarget& target) {
      return is_wait(target) && static_cast<const CodePlace&>(target.facts) == place;
    });
    const bool is_worthy =
        candidate.all_ns >= kSmallestWaitShare * traces.undelayed.progress_ns &&
        candidate.count >= kFewestWaitsPerProcess * traces.undelayed.processes &&
        std::count_if(targets.begin(), targets.end(), is_wait) < std::ptrdiff_t{kMostChosenWaitTargets};
    if (known != targets.end()) {
      *known = std::move(candidate.target);
    } else if ((is_worthy || !asked.empty()) && targets.size() < probe::kMostTargets) {
      targets.push_back(std::move(candidate.target));
    }
  }
}

std::vector<WaitFacts> name_waits(const CausalTraces& traces, const CausalNames& names) {
  const auto key_of = [](const std::optional<CodePlace>& place) {
    return place ? PlaceKey{place->symbol, place->source} : PlaceKey{};
  };
  std::map<std::pair<std::uint32_t, std::optional<SiteKey>>, std::optional<CodePlace>> hottest;
  std::map<std::tuple<WaitKind, PlaceKey, PlaceKey, PlaceKey>, WaitFacts> merged;
  for (const auto& [wait, sum] : traces.undelayed.waits) {
    WaitFacts facts{wait.kind, place_of_wait(traces, names, wait)};
    if (wait.waker_site != 0) {
      // A lock is held up by its critical section, and a queue by all that its other end does.
      const auto site = wait.kind == WaitKind::lock ? std::optional(wait.waker_before) : std::nullopt;
      const auto [entry, is_new] = hottest.try_emplace({wait.waker_role, site});
      if (is_new) entry->second = hottest_place(traces, names, wait.waker_role, site);
      if (wait.kind != WaitKind::join) facts.released_at = place_of_site(traces, names, wait.waker_site);
      facts.held_up_by = entry->second ? entry->second : facts.released_at;
    }
    const std::tuple key{wait.kind, key_of(facts.place), key_of(facts.held_up_by), key_of(facts.released_at)};
    WaitFacts& total = merged.try_emplace(key, facts).first->second;
    total.count += sum.count;
    total.waited_ns += sum.waited_ns;
  }
  std::vector<WaitFacts> waits;
  waits.reserve(merged.size());
  for (auto& entry : merged) waits.push_back(std::move(entry.second));
  return waits;
}

}  // namespace assay
