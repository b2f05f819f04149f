#pragma once

#include <unordered_map>

#include "evidence/base/json/value.hpp"

namespace assay {

// The long names of a page, each held once however many tables and graphs show it. A name's value is what
// assets/names.js reads: the text itself, or the places of its short and its whole form in this list.
class NameList {
 public:
  // Just the text, if both forms are the same.
  json::Value name(const std::string& shown, const std::string& whole);

  // For a function whose place tells it from its namesakes, as in a flame graph.
  const json::Value& function(const std::string& whole);

  const json::Array& texts() const { return texts_; }

 private:
  json::Value listed(const std::string& shown, const std::string& whole);

  json::Array texts_;
  std::unordered_map<std::string, std::int64_t> places_;
  std::unordered_map<std::string, json::Value> functions_;
};

// How many characters of a function's name a page shows.
inline constexpr std::size_t kShownNameWidth = 56;

}  // namespace assay
