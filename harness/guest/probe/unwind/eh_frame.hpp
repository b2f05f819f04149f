// Finds the entry of .eh_frame that describes an address. Safe in a signal handler.
#pragma once

#include <cstdint>

#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/unwind/byte_reader.hpp"

namespace assay::probe {

/// A frame description entry, joined with the common entry that it refers to.
struct FrameDescription {
  uintptr_t function_start = 0;
  uintptr_t function_end = 0;
  uint64_t code_alignment = 0;
  int64_t data_alignment = 0;
  uint64_t return_column = 0;
  uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
  ByteReader initial_instructions;
  ByteReader instructions;
};

/// False if no entry covers `address`. Reads nothing outside the module.
bool find_frame_description(const Module& module, uintptr_t address, FrameDescription& description);

}  // namespace assay::probe
