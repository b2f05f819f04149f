#pragma once

#include "evidence/base/files.hpp"
#include "evidence/record/record.hpp"

namespace assay {

// A record with the observations behind it.
struct Evidence {
  fs::path folder;
  Record record;
  Observations observations;
  std::vector<std::string_view> corrected_faults;  // of its edition, once an audit has looked
};

// A short name that is safe in any file system, archive and shell.
std::string safe_folder_name(std::string_view name);

// Makes the output folder if need be, so that it ignores itself in git. Throws Error if it is not writable.
void prepare_output_folder(const fs::path& out);

// Derives the record from the observations as they are stored, and writes both to a new folder,
// <out>/<run id>/<case>/. The folder appears whole or not at all, and nothing is overwritten.
Evidence store_evidence(const Observations& observations, const fs::path& out);

}  // namespace assay
