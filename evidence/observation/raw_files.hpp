#pragma once

#include "evidence/observation/observations.hpp"

namespace assay {

// A record's raw files: their content by name, relative to the record's folder.
using RawFiles = std::map<std::string, std::string>;

inline constexpr std::string_view kObservationsFile = "observations.json";
inline constexpr std::string_view kCallsFile = "calls.bin";
inline constexpr std::string_view kPatchFile = "source.patch";

// The same observations always give the same bytes.
RawFiles to_raw_files(const Observations& observations);

// Throws Error, naming the file and field, if one is malformed or a timing file is missing. A missing trace
// leaves its member absent.
Observations from_raw_files(const RawFiles& files);

// Whether the file is a trace, which may be withheld or pruned. Timing observations never are.
bool is_trace_file(std::string_view name);

}  // namespace assay
