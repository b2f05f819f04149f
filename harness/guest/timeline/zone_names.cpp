#include "harness/guest/timeline/zone_names.hpp"

namespace assay::timeline::detail {

ZoneName ZoneNames::intern(std::string_view text) {
  const std::lock_guard lock(mutex_);
  auto found = numbers_.find(text);
  if (found == numbers_.end()) {
    if (texts_.size() >= kMaxNames) return {};
    const std::string& stored = texts_.emplace_back(text);
    found = numbers_.emplace(stored, texts_.size()).first;
  }
  return {found->first, found->second};
}

std::vector<std::string_view> ZoneNames::all() {
  const std::lock_guard lock(mutex_);
  return {texts_.begin(), texts_.end()};
}

std::uint32_t NameCache::learn(std::string_view text, ZoneNames& names) {
  auto found = known_.find(text);
  if (found == known_.end()) {
    const ZoneName name = names.intern(text);
    if (name.number == 0) return 0;
    found = known_.emplace(name.text, name.number).first;
  }
  slots_[slot_of(text)] = {found->first, found->second};
  return found->second;
}

}  // namespace assay::timeline::detail
