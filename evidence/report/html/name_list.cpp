#include "evidence/report/html/name_list.hpp"

#include "evidence/base/text.hpp"
#include "evidence/report/names.hpp"

namespace assay {

json::Value NameList::listed(const std::string& shown, const std::string& whole) {
  json::Array places;
  for (const std::string& text : {shown, printable(whole)}) {
    const auto [entry, is_new] = places_.emplace(text, texts_.size());
    if (is_new) texts_.emplace_back(text);
    places.emplace_back(entry->second);
  }
  return places;
}

json::Value NameList::name(const std::string& shown, const std::string& whole) {
  return shown == whole ? json::Value(whole) : listed(shown, whole);
}

const json::Value& NameList::function(const std::string& whole) {
  const auto [entry, is_new] = functions_.try_emplace(whole);
  if (is_new) entry->second = listed(short_name(whole, kShownNameWidth), whole);
  return entry->second;
}

}  // namespace assay
