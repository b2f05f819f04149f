#pragma once

#include "evidence/archive/collection.hpp"

namespace assay {

// Throws Error if `path` is a file of that evidence.
void refuse_evidence_as_output(const fs::path& path, const Collection& source);

// Writes what a command made from `source`: whole or not at all, unless `path` is a pipe or a device. Throws
// Error rather than replace a file of that evidence, or one of `other_inputs`.
void write_output_file(const fs::path& path, std::string_view content, const Collection& source,
                       const std::vector<fs::path>& other_inputs = {});

}  // namespace assay
