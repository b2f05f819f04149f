#include "harness/guest/probe/unwind/eh_frame.hpp"

#include <algorithm>
#include <span>

namespace assay::probe {
namespace {

/// A row of the sorted table in .eh_frame_hdr. Both fields are relative to the start of that section.
struct SearchRow {
  int32_t function;
  int32_t entry;
};

std::span<const SearchRow> search_table(const Module& module) {
  constexpr uint8_t kRelativeInt32 = 0x3b;  // The only encoding that linkers write.
  if (!module.contains(module.eh_frame_hdr)) return {};
  ByteReader header(module.eh_frame_hdr, module.end);
  const auto version = header.fixed<uint8_t>();
  const auto section_encoding = header.fixed<uint8_t>();
  const auto count_encoding = header.fixed<uint8_t>();
  const auto row_encoding = header.fixed<uint8_t>();
  header.number(section_encoding);
  const auto count = static_cast<uint32_t>(header.number(count_encoding));
  const ByteReader rows = header.take(count * sizeof(SearchRow));
  if (version != 1 || row_encoding != kRelativeInt32 || !rows.ok()) return {};
  return {reinterpret_cast<const SearchRow*>(rows.position()), count};
}

ByteReader entry_at(const Module& module, uintptr_t address) {
  if (!module.contains(address)) return {};
  ByteReader entry(address, module.end);
  return entry.take(entry.fixed<uint32_t>());
}

/// Each letter after the leading 'z' announces one field of `data`.
void read_augmentation(ByteReader letters, ByteReader data, FrameDescription& description) {
  while (const auto letter = letters.fixed<uint8_t>()) {
    if (letter == 'R') description.pointer_encoding = data.fixed<uint8_t>();
    if (letter == 'P') data.number(data.fixed<uint8_t>());
    if (letter == 'L') data.fixed<uint8_t>();
    if (letter == 'S') description.is_signal_frame = true;
  }
}

bool read_common_entry(ByteReader entry, FrameDescription& description) {
  if (entry.fixed<uint32_t>() != 0) return false;
  const auto version = entry.fixed<uint8_t>();
  ByteReader letters = entry;
  while (entry.fixed<uint8_t>() != 0) continue;
  description.code_alignment = entry.uleb();
  description.data_alignment = entry.sleb();
  description.return_column = version == 1 ? entry.fixed<uint8_t>() : entry.uleb();

  const auto first_letter = letters.fixed<uint8_t>();
  description.has_augmentation_data = first_letter == 'z';
  if (description.has_augmentation_data) read_augmentation(letters, entry.take(entry.uleb()), description);
  description.initial_instructions = entry;
  return entry.ok() && (first_letter == 0 || description.has_augmentation_data);
}

}  // namespace

bool find_frame_description(const Module& module, uintptr_t address, FrameDescription& description) {
  const std::span<const SearchRow> table = search_table(module);
  const auto wanted = static_cast<int64_t>(address - module.eh_frame_hdr);
  const auto after = std::partition_point(table.begin(), table.end(),
                                          [wanted](const SearchRow& row) { return row.function <= wanted; });
  if (after == table.begin()) return false;

  ByteReader entry = entry_at(module, module.eh_frame_hdr + (after - 1)->entry);
  const uintptr_t link_position = entry.position();
  if (!read_common_entry(entry_at(module, link_position - entry.fixed<uint32_t>()), description))
    return false;
  description.function_start = entry.pointer(description.pointer_encoding);
  const uint64_t function_bytes = entry.number(description.pointer_encoding);
  description.function_end = description.function_start + function_bytes;
  if (description.has_augmentation_data) entry.take(entry.uleb());
  description.instructions = entry;
  return entry.ok() && address - description.function_start < function_bytes;
}

}  // namespace assay::probe
