#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/workload.hpp"

namespace assay {

// The benchmark library that a program was built with. Absent if it shows none, or is no ELF file.
std::optional<WorkloadKind> benchmark_library_of(const fs::path& program);

}  // namespace assay
