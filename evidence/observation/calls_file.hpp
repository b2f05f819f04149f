#pragma once

// calls.bin holds the time of each batch of a callable's calls. After the line "assay.calls/1", each process
// that has a batch size, in the order of observations.json, has a count and that many times in nanoseconds,
// all as unsigned LEB128.

#include "evidence/observation/observations.hpp"

namespace assay {

// Absent if no process has a batch size.
std::optional<std::string> write_calls_file(const Observations& observations);

// Fills each process's `batches_ns`. Throws Error if the bytes do not match the processes.
void read_calls_file(std::string_view bytes, Observations& observations);

}  // namespace assay
