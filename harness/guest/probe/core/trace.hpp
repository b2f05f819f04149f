// The trace file of this process. All but opening and leaving it is safe in a signal handler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

/// Creates and maps a new file in `folder`. Keeps no descriptor, so the host may close them all.
bool open_trace(const char* folder, uint64_t capacity_bytes);

/// For the child of a fork: stops writing to the parent's trace, and returns its mapping for unmap_trace.
std::span<char> leave_trace();
void unmap_trace(std::span<char> mapping);

/// Null while no trace is open.
TraceHeader* trace_header();

/// Zeroed room for a record of `bytes`, header included, valid for the life of the process. Null when the
/// trace or the disk is full. Readers ignore the record until it is published.
void* reserve_record(size_t bytes);
void publish_record(RecordHeader& header, RecordType type);

/// Records are named by their offset where a pointer would take too much room.
uint32_t offset_of_record(const void* record);
void* record_at(uint32_t offset);

/// Whether the record is among the last few megabytes. Older ones are given back to the file system, which is
/// what bounds the probe's memory; they can still be written, at the price of a page fault.
bool is_record_resident(uint32_t offset);

}  // namespace assay::probe
