#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace assay::timeline::detail {

struct ZoneName {
  std::string_view text;     // lives as long as the process
  std::uint32_t number = 0;  // from 1; 0 if the table was full
};

// Every name that a zone has had in this process. Thread-safe.
class ZoneNames {
 public:
  static constexpr std::size_t kMaxNames = 65536;

  ZoneName intern(std::string_view text);

  // Element i is the name with the number i + 1.
  std::vector<std::string_view> all();

  // Held across a fork, so that the child can go on using the table.
  std::mutex& mutex() { return mutex_; }

 private:
  std::mutex mutex_;
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

// One thread's view of the table, which needs no lock. A name's address chooses a slot and its text confirms
// it, so that a literal is found without hashing and a reused buffer is never mistaken.
class NameCache {
 public:
  // 0 if the name is not in its slot.
  std::uint32_t find(std::string_view text) const {
    const ZoneName& slot = slots_[slot_of(text)];
    return slot.text == text ? slot.number : 0;
  }

  std::uint32_t learn(std::string_view text, ZoneNames& names);

 private:
  static constexpr int kSlotBits = 8;

  static std::size_t slot_of(std::string_view text) {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    return reinterpret_cast<std::uintptr_t>(text.data()) * kGoldenRatio >> (64 - kSlotBits);
  }

  std::array<ZoneName, std::size_t{1} << kSlotBits> slots_;
  std::unordered_map<std::string_view, std::uint32_t> known_;
};

}  // namespace assay::timeline::detail
