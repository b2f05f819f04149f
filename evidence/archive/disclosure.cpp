#include "evidence/archive/disclosure.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

struct Topic {
  std::string_view name;
  std::string_view keys;  // of the record's fields, at any depth; separated by spaces
};

constexpr std::array kTopics{
    Topic{"Workloads", "name description label"},
    Topic{"Commands", "command baseline_command profiled_command setup cleanup"},
    Topic{"Folders", "working_directory baseline_working_directory"},
    Topic{"Files, by path and hash", "path executable"},
    Topic{"Environment values", "environment"},
    Topic{"Names of secrets", "secret_environment"},
    Topic{"Issues", "issue"},
    Topic{"Revisions", "source_commit baseline_commit against"},
    Topic{"Build", "compiler flags configure_options"},
    Topic{"Dependencies", "dependencies"},
    Topic{"Machine", "cpu kernel operating_system virtualisation container"},
    Topic{"Functions", "symbol"},
    Topic{"Source lines", "source"},
    Topic{"Differences between arms", "subject"},
    Topic{"Error output", "stderr_tail message"},
};

std::vector<std::string> strings_in(const json::Array& items) {
  std::vector<std::string> strings;
  for (const auto& item : items) {
    const json::Value* text = item.is_object() ? item.find("name") : &item;
    if (text != nullptr && text->is_string()) strings.push_back(text->as_string());
  }
  return strings;
}

// A field's value as lines: an object gives KEY=VALUE, and a command one line.
std::vector<std::string> lines_of(const json::Value& value, std::string_view topic) {
  if (value.is_string()) return {value.as_string()};
  if (value.is_array()) {
    const auto strings = strings_in(value.as_array());
    return topic == "Commands" ? std::vector{quote_shell_words(strings)} : strings;
  }
  std::vector<std::string> lines;
  if (!value.is_object()) return lines;
  for (const auto& [key, item] : value.as_object()) {
    if (item.is_string()) lines.push_back(key + "=" + item.as_string());
  }
  return lines;
}

class DisclosureList {
 public:
  DisclosureList() {
    for (std::size_t i = 0; i < kTopics.size(); ++i) {
      for (auto& key : split(kTopics[i].keys, ' ')) topic_of_key_.emplace(std::move(key), i);
    }
  }

  void search(const json::Value& value) {
    if (value.is_array()) {
      for (const auto& item : value.as_array()) search(item);
    }
    if (!value.is_object()) return;
    for (const auto& [key, item] : value.as_object()) {
      if (const auto topic = topic_of_key_.find(key); topic != topic_of_key_.end()) {
        for (auto& line : lines_of(item, kTopics[topic->second].name))
          values_[topic->second].insert(std::move(line));
      } else if (key != "artifacts") {
        search(item);
      }
    }
  }

  void add(const Survey& survey) {
    for (const auto& text :
         {survey.source.source_commit, survey.source.baseline_commit, survey.source.against})
      add("against", text);
    const auto add_doubts = [&](const std::vector<Doubt>& doubts) {
      for (const Doubt& doubt : doubts) add("subject", doubt.subject);
    };
    for (const CaseReach& each : survey.cases) {
      add("name", each.name);
      add_doubts(each.doubts);
    }
    for (const ComparedImage& image : survey.images) {
      add("path", image.path);
      add_doubts(image.doubts);
    }
    for (const ChangedFunction& function : survey.changed) {
      add("symbol", function.name);
      add("symbol", function.data);
    }
    for (const EditedFunction& edit : survey.edited) {
      add("symbol", edit.name);
      add("source", edit.file);
    }
  }

  std::vector<Disclosure> take() {
    std::vector<Disclosure> disclosures;
    for (std::size_t i = 0; i < kTopics.size(); ++i) {
      values_[i].erase("");
      if (values_[i].empty()) continue;
      disclosures.push_back({std::string(kTopics[i].name), {values_[i].begin(), values_[i].end()}});
    }
    return disclosures;
  }

 private:
  void add(const char* key, const std::optional<std::string>& text) {
    if (text) values_[topic_of_key_.at(key)].insert(*text);
  }

  std::map<std::string, std::size_t> topic_of_key_;
  std::array<std::set<std::string>, kTopics.size()> values_;
};

Disclosure raw_file_disclosure(const Packing& packing) {
  std::set<std::string> names;
  for (const auto& file : packing.content) {
    const std::string name = file_name_of(file.first);
    if (name == kPatchFile) {
      names.insert(name + " (your uncommitted changes, as source code)");
    } else if (is_trace_file(name)) {
      names.insert(name + " (a whole trace, with every name and source line in it)");
      if (name.ends_with("cpu-profile.json") && contains(file.second, R"("text":)"))
        names.insert(name + " (the sampled source files, whole, as source code)");
    }
  }
  return {"Traces and patches", {names.begin(), names.end()}};
}

}  // namespace

std::vector<Disclosure> disclosures_of(const Audit& audit, const Packing& packing) {
  DisclosureList list;
  for (const auto& each : audit.cases) list.search(to_json(*each.record));
  for (const auto& each : audit.suites) {
    if (!each.reach) continue;
    for (const Survey& survey : each.reach->surveys) list.add(survey);
  }
  std::vector<Disclosure> disclosures = list.take();
  if (Disclosure files = raw_file_disclosure(packing); !files.values.empty())
    disclosures.push_back(std::move(files));
  return disclosures;
}

}  // namespace assay
