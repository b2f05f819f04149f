#include "harness/project/changes/code_graph.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

namespace assay {
namespace {

std::size_t any_below(std::size_t end) {
  return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, end));
}

// Functions and data that refer to each other, often in cycles. Contents repeat, so only keys tell them
// apart.
CodeGraph any_graph() {
  CodeGraph graph;
  graph.sections.resize(2 + any_below(14));
  for (std::size_t i = 0; i < graph.sections.size(); ++i) {
    CodeSection& section = graph.sections[i];
    section.key = section.symbol = "s" + std::to_string(i);
    section.content = std::to_string(any_below(2));
    section.is_code = any_below(2) == 0;
    if (section.is_code) section.entries = {0};
  }
  for (CodeSection& section : graph.sections) {
    for (std::size_t count = any_below(3); count > 0; --count) {
      const std::size_t target = any_below(graph.sections.size());
      section.references.push_back({.offset = count,
                                    .target = target,
                                    .is_entry = graph.sections[target].is_function() && any_below(5) > 0});
    }
  }
  return graph;
}

// As another link would order and place it.
CodeGraph relinked(const CodeGraph& graph) {
  std::vector<std::size_t> places(graph.sections.size());
  std::iota(places.begin(), places.end(), 0);
  std::shuffle(places.begin(), places.end(), std::mt19937(any_below(1000)));
  CodeGraph moved = graph;
  for (std::size_t i = 0; i < places.size(); ++i) {
    CodeSection& section = moved.sections[places[i]] = graph.sections[i];
    section.address = 16 * places[i];
    for (SectionReference& reference : section.references) {
      if (reference.target) reference.target = places[*reference.target];
    }
  }
  return moved;
}

std::set<std::string> reported(const CodeGraph& baseline, const CodeGraph& candidate) {
  std::set<std::string> keys;
  for (const auto& difference : differing_functions(Fingerprints(baseline), Fingerprints(candidate)))
    keys.insert(
        (difference.change == CodeChange::removed ? baseline : candidate).sections[difference.section].key);
  return keys;
}

// By spreading the taint until nothing changes.
std::set<std::string> functions_that_depend_on(std::size_t edited, const CodeGraph& graph) {
  std::set<std::size_t> tainted{edited};
  for (std::size_t round = 0; round < graph.sections.size(); ++round) {
    for (std::size_t i = 0; i < graph.sections.size(); ++i) {
      for (const SectionReference& reference : graph.sections[i].references) {
        if (reference.target && !reference.is_entry && tainted.contains(*reference.target)) tainted.insert(i);
      }
    }
  }
  std::set<std::string> keys;
  for (const std::size_t i : tainted) {
    if (graph.sections[i].is_function()) keys.insert(graph.sections[i].key);
  }
  return keys;
}

RC_GTEST_PROP(CodeGraph, OrderAndAddressesAreNoChange, ()) {
  const CodeGraph graph = any_graph();
  RC_ASSERT(reported(graph, relinked(graph)).empty());
}

RC_GTEST_PROP(CodeGraph, AnEditChangesExactlyTheFunctionsThatDependOnIt, ()) {
  const CodeGraph graph = any_graph();
  CodeGraph candidate = graph;
  const std::size_t edited = any_below(graph.sections.size());
  CodeSection& section = candidate.sections[edited];
  SectionReference* reference = section.references.empty() ? nullptr : &section.references.back();
  switch (reference == nullptr ? 0 : any_below(7)) {
    case 1:
      ++reference->addend;
      break;
    case 2:
      ++reference->type;
      break;
    case 3:
      reference->offset += 8;
      break;
    case 4:
      reference->target = (*reference->target + 1) % graph.sections.size();
      break;
    case 5:
      *reference = {.offset = reference->offset, .outside = graph.sections[*reference->target].key};
      break;
    case 6:
      section.references.pop_back();
      break;
    default:
      section.content += "edited";
  }
  RC_ASSERT(reported(graph, relinked(candidate)) == functions_that_depend_on(edited, candidate));
}

RC_GTEST_PROP(CodeGraph, ANewFunctionChangesNoOther, ()) {
  const CodeGraph graph = any_graph();
  CodeGraph larger = graph;
  larger.sections.push_back({.key = "new", .is_code = true, .references = {{.target = 0}}, .entries = {0}});
  for (const auto& [baseline, candidate, change] :
       {std::tuple(graph, larger, CodeChange::added), std::tuple(larger, graph, CodeChange::removed)}) {
    const auto differences = differing_functions(Fingerprints(baseline), Fingerprints(candidate));
    RC_ASSERT(differences.size() == 1U);
    RC_ASSERT(differences[0].change == change && differences[0].section == graph.sections.size());
  }
}

TEST(CodeGraph, NamesTheDataAtTheEndOfAVeryLongList) {
  constexpr std::size_t kLinks = 30'000;
  CodeGraph graph;
  for (std::size_t i = 0; i < kLinks; ++i)
    graph.sections.push_back({.key = std::to_string(i), .references = {{.target = i + 1}}});
  graph.sections[0].is_code = true;
  graph.sections[0].entries = {0};
  graph.sections.push_back({.key = "last", .symbol = "last", .references = {{.target = 1}}});
  CodeGraph candidate = graph;
  candidate.sections.back().content = "edited";
  EXPECT_THAT(differing_functions(Fingerprints(graph), Fingerprints(candidate)),
              testing::ElementsAre(testing::FieldsAre(0, CodeChange::data, "last")));
}

}  // namespace
}  // namespace assay
