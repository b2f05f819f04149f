#include <set>

#include "evidence/base/json/codec.hpp"
#include "evidence/sections/replay/replay.hpp"

namespace assay {
namespace {

using FlatFacts = std::map<std::string, std::string>;

// These differ between any two runs, or only say where a file lay.
bool is_fleeting(std::string_view key) {
  static const std::set<std::string_view> keys{"available_memory_bytes",
                                               "utilisation_percent",
                                               "other_load_percent",
                                               "steal_percent",
                                               "throttled_ms",
                                               "jobs",
                                               "executable",
                                               "path"};
  return keys.contains(key);
}

// A row is known by its name or its file's name, so that one more library does not shift all the others.
std::string row_label(const json::Value& row, std::size_t index) {
  if (const json::Value* name = row.find("name")) return name->as_string();
  const json::Value* path = row.find("path");
  return path == nullptr ? std::to_string(index) : path->as_string().substr(path->as_string().rfind('/') + 1);
}

void flatten(const std::string& fact, const json::Value& value, FlatFacts& facts) {
  if (value.is_object()) {
    for (const auto& [key, member] : value.as_object()) {
      if (!is_fleeting(key)) flatten(fact.empty() ? key : fmt::format("{}.{}", fact, key), member, facts);
    }
  } else if (value.is_array()) {
    std::map<std::string, int> seen;
    for (std::size_t i = 0; i < value.as_array().size(); ++i) {
      const std::string label = row_label(value.as_array()[i], i);
      const int count = ++seen[label];
      flatten(count == 1 ? fmt::format("{}[{}]", fact, label) : fmt::format("{}[{} #{}]", fact, label, count),
              value.as_array()[i], facts);
    }
  } else {
    facts[fact] = value.is_string() ? value.as_string() : std::string(trim(json::write(value)));
  }
}

FlatFacts flat_facts(const Circumstances& circumstances) {
  FlatFacts facts;
  flatten("", json::encode(circumstances), facts);
  return facts;
}

}  // namespace

std::vector<ChangedFact> changed_facts(const Circumstances& original, const Circumstances& replayed) {
  std::map<std::string, ChangedFact> all;
  for (const auto& [fact, value] : flat_facts(original)) all[fact].original = value;
  for (const auto& [fact, value] : flat_facts(replayed)) all[fact].replayed = value;
  std::vector<ChangedFact> changed;
  for (const auto& [fact, values] : all) {
    if (values.original != values.replayed) changed.push_back({fact, values.original, values.replayed});
  }
  return changed;
}

}  // namespace assay
