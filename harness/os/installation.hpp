#pragma once

#include "evidence/base/files.hpp"

namespace assay {

std::string_view assay_version();

// The running `assay` program.
fs::path own_executable();

// A file in lib/assay/ beside the program's bin/, such as the probe. Throws Error if it is missing.
fs::path companion_file(std::string_view name);

}  // namespace assay
