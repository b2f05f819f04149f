#include "harness/project/changes/code_graph.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "evidence/base/sha256.hpp"

namespace assay {
namespace {

bool carries_changes(const SectionReference& reference) { return reference.target && !reference.is_entry; }

void spell(const SectionReference& reference, const CodeGraph& graph, std::string& text) {
  const std::string& name = reference.target ? graph.sections[*reference.target].key : reference.outside;
  fmt::format_to(std::back_inserter(text), "{} {} {} {:d}{:d} {}:{}", reference.offset, reference.type,
                 reference.addend, reference.target.has_value(), reference.is_entry, name.size(), name);
}

// Tarjan's strongly connected components, each after those that it refers to. A list in static data can be
// longer than the stack allows, so it does not recurse.
class CycleFinder {
 public:
  explicit CycleFinder(const CodeGraph& graph) : graph_(graph), marks_(graph.sections.size()) {}

  std::vector<std::vector<std::size_t>> find() {
    for (std::size_t start = 0; start < marks_.size(); ++start) {
      if (marks_[start].order == 0) enter(start);
      while (!path_.empty()) step();
    }
    return std::move(cycles_);
  }

 private:
  struct Mark {
    std::size_t order = 0;  // of its visit, from 1
    std::size_t lowest = 0;
    std::size_t next_reference = 0;
    bool is_open = false;
  };

  void enter(std::size_t section) {
    ++visits_;
    marks_[section] = {visits_, visits_, 0, true};
    path_.push_back(section);
    open_.push_back(section);
  }

  void step() {
    const std::size_t section = path_.back();
    Mark& mark = marks_[section];
    const auto& references = graph_.sections[section].references;
    if (mark.next_reference == references.size()) return leave();
    const SectionReference& reference = references[mark.next_reference++];
    if (!carries_changes(reference)) return;
    const Mark& target = marks_[*reference.target];
    if (target.order == 0) return enter(*reference.target);
    if (target.is_open) mark.lowest = std::min(mark.lowest, target.order);
  }

  void leave() {
    const std::size_t section = path_.back();
    path_.pop_back();
    const Mark mark = marks_[section];
    if (!path_.empty()) marks_[path_.back()].lowest = std::min(marks_[path_.back()].lowest, mark.lowest);
    if (mark.lowest != mark.order) return;
    auto& members = cycles_.emplace_back();
    for (; marks_[section].is_open; open_.pop_back()) {
      members.push_back(open_.back());
      marks_[open_.back()].is_open = false;
    }
  }

  const CodeGraph& graph_;
  std::vector<Mark> marks_;
  std::size_t visits_ = 0;
  std::vector<std::size_t> path_;
  std::vector<std::size_t> open_;
  std::vector<std::vector<std::size_t>> cycles_;
};

class GraphComparison {
 public:
  GraphComparison(const Fingerprints& baseline, const Fingerprints& candidate)
      : baseline_(baseline), candidate_(candidate), sections_(candidate.graph().sections) {
    for (std::size_t i = 0; i < baseline.graph().sections.size(); ++i)
      in_baseline_.emplace(baseline.graph().sections[i].key, i);
  }

  std::optional<FunctionDifference> difference_of(std::size_t function) const {
    if (!in_baseline_.contains(sections_[function].key)) return {{function, CodeChange::added}};
    if (!differs(function)) return std::nullopt;
    const CodeSection& cause = sections_[nearest_cause(function)];
    if (cause.is_code) return {{function, CodeChange::code}};
    return {{function, CodeChange::data, cause.symbol}};
  }

 private:
  bool differs(std::size_t section) const {
    const auto old = in_baseline_.find(sections_[section].key);
    return old == in_baseline_.end() || baseline_.of(old->second) != candidate_.of(section);
  }

  bool differs_itself(std::size_t section) const {
    const auto old = in_baseline_.find(sections_[section].key);
    return old == in_baseline_.end() || baseline_.own(old->second) != candidate_.own(section);
  }

  std::size_t nearest_cause(std::size_t function) const {
    std::vector<std::size_t> queue{function};
    std::unordered_set<std::size_t> seen{function};
    for (std::size_t i = 0; i < queue.size(); ++i) {
      if (differs_itself(queue[i])) return queue[i];
      for (const SectionReference& reference : sections_[queue[i]].references) {
        if (carries_changes(reference) && seen.insert(*reference.target).second && differs(*reference.target))
          queue.push_back(*reference.target);
      }
    }
    return function;
  }

  const Fingerprints& baseline_;
  const Fingerprints& candidate_;
  const std::vector<CodeSection>& sections_;
  std::unordered_map<std::string_view, std::size_t> in_baseline_;
};

}  // namespace

Fingerprint fingerprint_of(std::string_view bytes) {
  return std::stoull(sha256(bytes).substr(0, 2 * sizeof(Fingerprint)), nullptr, 16);
}

Fingerprints::Fingerprints(const CodeGraph& graph) : graph_(&graph), whole_(graph.sections.size()) {
  for (const CodeSection& section : graph.sections) {
    std::string text =
        fmt::format("{} {} {};", section.key, section.content, fmt::join(section.entries, " "));
    for (const SectionReference& reference : section.references) spell(reference, graph, text);
    own_.push_back(fingerprint_of(text));
  }
  for (const auto& members : CycleFinder(graph).find()) add_cycle(members);
}

// Each part holds its own key, so their order says nothing more. The members' are still 0.
void Fingerprints::add_cycle(const std::vector<std::size_t>& members) {
  std::vector<Fingerprint> parts;
  for (const std::size_t member : members) {
    parts.push_back(own_[member]);
    for (const SectionReference& reference : graph_->sections[member].references) {
      if (carries_changes(reference)) parts.push_back(whole_[*reference.target]);
    }
  }
  std::sort(parts.begin(), parts.end());
  const Fingerprint shared =
      fingerprint_of({reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof(Fingerprint)});
  for (const std::size_t member : members)
    whole_[member] = fingerprint_of(fmt::format("{} {}", own_[member], shared));
}

Fingerprint Fingerprints::of(const SectionReference& reference) const {
  std::string text = carries_changes(reference) ? fmt::format("{} ", whole_[*reference.target]) : "";
  spell(reference, *graph_, text);
  return fingerprint_of(text);
}

std::vector<FunctionDifference> differing_functions(const Fingerprints& baseline,
                                                    const Fingerprints& candidate) {
  const GraphComparison comparison(baseline, candidate);
  std::vector<FunctionDifference> differences;
  std::unordered_set<std::string_view> kept;
  for (std::size_t i = 0; i < candidate.graph().sections.size(); ++i) {
    const CodeSection& section = candidate.graph().sections[i];
    kept.insert(section.key);
    if (!section.is_function()) continue;
    if (auto difference = comparison.difference_of(i)) differences.push_back(std::move(*difference));
  }
  for (std::size_t i = 0; i < baseline.graph().sections.size(); ++i) {
    const CodeSection& section = baseline.graph().sections[i];
    if (section.is_function() && !kept.contains(section.key)) differences.push_back({i, CodeChange::removed});
  }
  return differences;
}

}  // namespace assay
