#pragma once

// What this process's standard input is. Nothing here reads from it.

#include <chrono>

#include "evidence/base/files.hpp"

namespace assay {

// Whether a read would give data, now or within `patience`. Never for a terminal.
bool standard_input_has_data(std::chrono::milliseconds patience);

// Absent unless it is at the start of a regular file that has a name.
std::optional<fs::path> file_of_standard_input();

// Also if that cannot be told.
bool shares_standard_input_with_parent();

}  // namespace assay
